package tests

import (
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestTextReachesTheApplication(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	ways := map[string]string{"browser_fill": "value", "browser_type": "text"}

	for name, advance := range map[string]string{"at once": "next()", "a frame late": "requestAnimationFrame(next)", "by a timer": "setTimeout(next, 80)", "never": ""} {
		v.run("code boxes that advance "+name, func(v visitor) {
			for tool, argument := range ways {
				v.open(`<div id=code>` + strings.Repeat(`<input maxlength=1 size=1>`, 6) + `</div>
					<script>code.oninput = event => { const next = () => event.target.nextElementSibling?.focus(); ` + advance + ` }</script>`)
				v.Call(tool, at("input:first-child", argument, "407193"))
				v.expect(`[...code.children].map(box => box.value).join('')`, "407193")
			}
		})
	}

	v.run("a mask that keeps its own state, from keys", func(v visitor) {
		const mask = `<input id=sort><script>var digits = ''
			sort.onkeydown = event => {
				if (event.ctrlKey || (event.key.length > 1 && event.key != 'Backspace')) return
				event.preventDefault()
				digits = event.key == 'Backspace' ? digits.slice(0, -1) : (digits + event.key.replace(/\D/, '')).slice(0, 6)
				sort.value = digits.replace(/(..)(?=.)/g, '$1-')
			}</script>`
		for tool, argument := range ways {
			v.open(mask)
			v.Call(tool, at("#sort", argument, "204512"))
			v.expect(`digits`, "204512")
		}
		v.Call("browser_fill", at("#sort", "value", "30-96-18"))
		v.expect(`digits`, "309618")
		v.Fails("browser_fill", at("#sort", "value", "1234567"), "no_effect", `holds "12-34-56"`)
	})

	v.run("a page's own formatting is no failure, and another number is", func(v visitor) {
		v.open(`<input id=amount><input id=phone><input id=pence oninput="value = (value.replace(/\D/g, '') / 100).toFixed(2)">
			<script src=/npm/imask/dist/imask.min.js></script><script>
			var sum = IMask(amount, {mask: Number, thousandsSeparator: ',', radix: '.'}), call = IMask(phone, {mask: '(000) 000-0000'})</script>`)
		v.Call("browser_fill", at("#amount", "value", "12500.5"))
		v.Call("browser_fill", at("#phone", "value", "5550104477"))
		v.expect(`[sum.typedValue, call.unmaskedValue].join()`, "12500.5,5550104477")
		v.Fails("browser_fill", at("#pence", "value", "1250"), "no_effect", `holds "12.50"`)
	})

	v.run("no key goes to a field that stole the focus", func(v visitor) {
		for tool, argument := range ways {
			v.open(`<input id=query value=spades><input id=note><script>note.addEventListener('focus', () => setTimeout(() => query.focus()), {once: true})</script>`)
			v.Call(tool, at("#note", argument, "side gate"))
			v.expect(`[query.value, note.value].join()`, "spades,side gate")
			v.open(`<input id=query value=spades><input id=note onfocus="query.focus()">`)
			v.Fails(tool, at("#note", argument, "side gate"), "not_actionable", "focus")
			v.expect(`[query.value, note.value].join()`, "spades,")
		}
	})

	v.run("a narrow neighbour keeps its value", func(v visitor) {
		v.open(`<input id=count size=2 oninput="price.focus()"><input id=price size=2 value=9>`)
		v.Call("browser_type", at("#count", "text", "25"))
		v.expect(`[count.value, price.value].join()`, "25,9")
	})

	v.run("a value that the page uses up is given once", func(v visitor) {
		v.open(`<input id=code oninput="if (value.length == 6) { window.tries = (window.tries ?? 0) + 1; fetch('/received', {method: 'POST'}); value = '' }">`)
		v.Call("browser_fill", at("#code", "value", "123456")).Has("emptied")
		v.expect(`tries`, 1.0)
	})

	v.run("typing that doesn't take sends nothing", func(v visitor) {
		for _, field := range []string{`value=1 onbeforeinput="return false"`, `oninput="value = value.replace(/\D/g, '')"`} {
			v.open(`<form onsubmit="window.sent = true; return false"><input ` + field + `><button>Order</button></form>`)
			v.Fails("browser_type", at("input", "text", "12.50", "submit", true), "no_effect", "did not take")
			v.expect(`window.sent`, nil)
		}
	})

	v.run("a field that sends its keys on", func(v visitor) {
		v.open(`<textarea id=keys></textarea><script>let seen = ''
			const send = () => fetch('/received', { method: 'POST', body: seen })
			keys.onkeydown = event => {
				event.preventDefault()
				if ((seen += event.key).length == 1) send()
				for (const until = performance.now() + 60; performance.now() < until;);
			}</script>`)
		v.Call("browser_evaluate", harness.Args{"expression": `(async () => { for (let i = 0; i < 3; i++) await send(), await new Promise(next => setTimeout(next, 300)) })()`})
		v.Call("browser_type", at("#keys", "text", "hello"))
		v.expect(`seen`, "hello")
	})

	v.run("any character", func(v visitor) {
		const text = "a.b'c#d 👩🏽‍🌾 庭の花 שלום e\u0301"
		v.open(`<textarea id=note></textarea>`)
		v.Call("browser_type", at("#note", "text", text))
		v.expect(`note.value`, text)
	})

	v.run("Playwright's names for keys", func(v visitor) {
		v.open(`<input id=word value=abc>`)
		v.Call("browser_press_key", at("#word", "key", "ControlOrMeta+KeyA"))
		v.Call("browser_press_key", harness.Args{"key": "Digit3"})
		v.expect(`word.value`, "3")
	})

	v.run("a phrase is selected, and then formatted or replaced", func(v visitor) {
		v.open(`<div id=prose contenteditable>Make the <i>mid</i>dle bold.</div><input id=line value="one two two"><p>Plain words</p>`)
		v.Call("browser_select_text", at("#prose", "text", "middle"))
		v.Call("browser_press_key", harness.Args{"key": "Control+b"}).Has(`bold "`)
		v.expect(`[...prose.querySelectorAll('b')].map(part => part.textContent).join('')`, "middle")
		v.Call("browser_select_text", at("#line", "text", "two")).Has("2 times")
		v.Call("browser_type", harness.Args{"text": "2"})
		v.expect(`line.value`, "one 2 two")
		v.Fails("browser_select_text", at("p", "text", "middle", "timeout_ms", 100), "not_found", "Nothing was selected")
	})
}

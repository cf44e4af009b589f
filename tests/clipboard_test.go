package tests

import (
	"fmt"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestTheClipboard(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	press := func(v visitor, selector, key string) harness.Reply {
		v.t.Helper()
		return v.Call("browser_press_key", at(selector, "key", key))
	}

	for name, copying := range map[string]string{
		"writeText":   `navigator.clipboard.writeText('invite-7')`,
		"write":       `navigator.clipboard.write([new ClipboardItem({'text/plain': new Blob(['invite-7'], {type: 'text/plain'})})])`,
		"execCommand": `spare.value = 'invite-7'; spare.select(); document.execCommand('copy')`,
		"a handler":   `document.oncopy = event => { event.clipboardData.setData('text/plain', 'invite-7'); return false }; document.execCommand('copy')`,
	} {
		v.run("a page's own copy by "+name, func(v visitor) {
			v.Call("browser_clipboard", harness.Args{"text": "before"})
			v.open(`<button onclick="` + copying + `">Copy</button><input id=spare><input id=into>`)
			v.Call("browser_click", at("button")).Has("copied")
			v.Call("browser_clipboard", nil).Has("invite-7")
			press(v, "#into", "Control+v")
			v.expect(`into.value`, "invite-7")
		})
	}

	v.run("formatting is cut and pasted, also in another page's frame", func(v visitor) {
		v.open(`<div id=from contenteditable>Very <b>good</b></div>`)
		press(v, "#from", "Control+a")
		press(v, "#from", "Control+x")
		v.expect(`from.textContent`, "")
		v.open(`<iframe id=inner srcdoc="<div id=into contenteditable></div>"></iframe>`)
		press(v, "#into", "Shift+Insert")
		v.expect(`inner.contentWindow.into.querySelector('b').textContent`, "good")
	})

	v.run("an address, a picture and a colour survive a cut", func(v visitor) {
		v.open(`<input id=mail type=email value=a@b.example><input id=plain><div id=from contenteditable><span style="color: red">Red</span><img alt=Rose width=9 height=9></div><div id=into contenteditable></div>`)
		for _, pair := range [][2]string{{"#mail", "#plain"}, {"#from", "#into"}} {
			press(v, pair[0], "Control+a")
			press(v, pair[0], "Control+x")
			press(v, pair[1], "Control+v")
		}
		v.expect(`[plain.value, into.querySelector('img').alt, into.querySelector('span').style.color].join()`, "a@b.example,Rose,red")
	})

	v.run("what is set reaches a page's handler, and no markup runs", func(v visitor) {
		v.open(`<div id=into contenteditable onpaste="window.got = event.clipboardData.getData('text/plain')"></div>
			<button onclick="navigator.clipboard.write([new ClipboardItem({'text/html': '<img src=x onerror=window.ran=1><b>safe</b>'})])">Copy</button>`)
		v.Call("browser_clipboard", harness.Args{"text": "<i>a\tb"})
		press(v, "#into", "Control+v")
		v.expect(`got`, "<i>a\tb")
		v.Call("browser_click", at("button"))
		press(v, "#into", "Control+v")
		v.expect(`into.innerHTML.includes('onerror') + ' ' + into.textContent.endsWith('safe')`, "false true")
	})

	v.run("no session sees another's, by any way of pasting", func(v visitor) {
		page := v.site.Page(`<script>var seen = ''; addEventListener('paste', event => seen += event.clipboardData.getData('text/plain'), true)</script><input id=box>`)
		first, second := v.in("first"), v.in("second")
		first.goTo(page)
		first.do("browser_fill", at("#box", "value", "private"))
		for _, key := range []string{"Control+a", "Control+c"} {
			first.do("browser_press_key", at("#box", "key", key))
		}
		second.goTo(page)
		second.do("browser_press_key", at("#box", "key", "Control+v")).Has("clipboard is empty")
		second.do("browser_click", at("#box", "button", "middle"))
		second.do("browser_evaluate", harness.Args{"expression": "'[' + seen + box.value + ']'"}).Has("[]")
		second.do("browser_clipboard", nil).Lacks("private")
		first.do("browser_clipboard", nil).Has("private")
	})

	v.run("sessions that cut and paste at once", func(v visitor) {
		page := v.site.Page(`<input id=from><input id=into>`)
		for n := range 4 {
			v.t.Run(fmt.Sprint(n), func(t *testing.T) {
				t.Parallel()
				text := strings.Repeat(fmt.Sprint(n), 5)
				wantScriptOutput(t, v.For(t).Call("script_trial", trial(`await browser.goto('`+page+`'); await browser.fill('#from', '`+text+`');
					for (const key of ['Control+a', 'Control+x']) await browser.press(key, '#from');
					await browser.press('Control+v', '#into'); return browser.text('#into');`)), `"`+text+`"`)
			})
		}
	})
}

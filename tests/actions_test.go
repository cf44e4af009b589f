package tests

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestFields(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("an empty value clears React's state too", func(v visitor) {
		page := v.open(`<div id=app></div><script src="/npm/react/umd/react.production.min.js"></script>
			<script src="/npm/react-dom/umd/react-dom.production.min.js"></script><script>
			const h = React.createElement
			function App() {
				const [name, setName] = React.useState('Guest')
				return h('div', null, h('input', {'aria-label': 'Name', value: name, onChange: e => setName(e.target.value)}), h('p', null, 'State is [' + name + ']'))
			}
			ReactDOM.createRoot(app).render(h(App))</script>`)
		v.Call("browser_fill", v.on(page, "Name", "value", "")).Has("State is []").Lacks("Guest")
	})

	v.run("a page that reads its field when a key comes up", func(v visitor) {
		v.open(`<input id=filter onkeyup="window.read = this.value"><pre id=code contenteditable onkeyup="window.read = this.innerText">old</pre>`)
		for _, id := range []string{"filter", "code"} {
			v.Call("browser_fill", at("#"+id, "value", "new "+id))
			v.expect(`read`, "new "+id)
		}
	})

	v.run("dates", func(v visitor) {
		v.open(`<input id=day type=date aria-label=Day>`)
		for _, value := range []string{"2026-03-04", "4 March 2026"} {
			v.evaluate(`day.value = ''`)
			v.Call("browser_fill", at("#day", "value", value))
			v.expect(`day.value`, "2026-03-04")
		}
		v.Fails("browser_fill", at("#day", "value", "03/04/2026"), "invalid_argument", "YYYY-MM-DD")
	})

	v.run("values that don't fit", func(v visitor) {
		v.open(`<input id=volume type=range step=10><input id=zip maxlength=4><input id=fixed readonly value=x>
			<input id=stubborn oninput="this.value = ''"><input id=tint type=color><input id=off disabled>`)
		v.Fails("browser_fill", at("#volume", "value", "loud"), "invalid_argument", "a number")
		v.Fails("browser_fill", at("#volume", "value", "73"), "no_effect", `holds "70"`)
		v.Fails("browser_fill", at("#zip", "value", "0123456789"), "no_effect", `holds "0123"`, "at most 4")
		v.Call("browser_fill", at("#zip", "value", "56789", "allow", []string{"altered_value"})).Has(`holds "5678"`)
		v.Fails("browser_fill", at("#fixed", "value", "y"), "not_actionable", "read-only")
		v.Fails("browser_fill", at("#stubborn", "value", "y"), "no_effect", "holds nothing")
		v.Fails("browser_fill", at("#off", "value", "y", "timeout_ms", 100), "not_actionable", "disabled")
		v.Call("browser_fill", at("#tint", "value", "#F80")).Has("#ff8800")
	})

	v.run("boxes and lists", func(v visitor) {
		v.open(`<input id=locked type=checkbox onclick="return false"><input id=free type=checkbox checked>
			<select id=size><option value=s>Small<option disabled>Large</select><select id=many multiple><option>A<option>B<option>C</select>`)
		v.Fails("browser_check", at("#locked"), "no_effect", "did not become checked")
		v.Call("browser_check", at("#free")).Has("checked already")
		v.Call("browser_check", at("#free", "checked", false)).Has("unchecked")
		v.Fails("browser_select_option", at("#size", "values", []string{"Huge"}), "not_found", "Small | Large")
		v.Fails("browser_select_option", at("#size", "values", []string{"Large"}), "not_actionable", "disabled")
		v.Call("browser_select_option", at("#many", "values", []string{"A", "c"})).Has(`= "A, C"`)
		v.Fails("browser_click", at("#size"), "not_actionable", "browser_select_option")
	})

	v.run("a list that the page draws", func(v visitor) {
		page := v.goTo(v.site.URL + "/task/custom-select")
		v.Call("browser_select_option", v.on(page, "Choose a finish", "values", []string{"brushed steel"})).Has("Finish set to steel")
		v.Fails("browser_select_option", at("role=combobox", "values", []string{"Gold"}), "not_found", "Antique brass")
	})

	v.run("keys", func(v visitor) {
		v.open(`<textarea id=note onkeydown="window.keys = (window.keys ?? '') + (event.isTrusted ? event.code : '?') + ' '">ab</textarea>`)
		v.Call("browser_type", at("#note", "text", "C!\né😀"))
		v.expect(`note.value`, "abC!\né😀")
		v.expect(`keys.startsWith('KeyC Digit1 Enter')`, true)
		v.Call("browser_press_key", harness.Args{"key": "Control+a"})
		v.Call("browser_press_key", harness.Args{"key": "Backspace"})
		v.expect(`note.value`, "")
		v.Fails("browser_press_key", harness.Args{"key": "Hello"}, "invalid_argument", "browser_type")
		v.open(`<p>No field`)
		v.Fails("browser_type", harness.Args{"text": "lost"}, "not_actionable", "no field has the focus")
	})

	v.run("a form that the browser won't send", func(v visitor) {
		v.open(`<form action=/received><input name=mail aria-label=Mail required><button>Send</button></form>`)
		v.Call("browser_click", at("text=Send")).Has(`The form was not sent: textbox "Mail"`)
		v.Call("browser_fill", at("input", "value", "zoe", "submit", true)).Has("pressed Enter", "Received zoe")
	})

	v.run("a whole form", func(v visitor) {
		page := v.goTo(v.site.URL + "/task/form")
		v.Call("browser_detect_forms", nil).Has("GET "+v.site.URL+"/received", `textbox "Email"`, `button "Place order"`)
		v.Fails("browser_fill_form", harness.Args{"fields": []any{v.on(page, "Full name", "value", "Al"), v.on(page, "Delivery", "value", "Drone")}},
			"not_found", "Field 2 of 2", "Collect in store")
		v.Call("browser_fill_form", harness.Args{"submit": true, "fields": []any{
			v.on(page, "Email", "value", "al@example.com"), v.on(page, "Delivery", "value", "store"), v.on(page, "Text me updates", "value", true),
		}}).Has("Received Al / al@example.com / store / on")
	})
}

func TestPasswordsNeverShow(t *testing.T) {
	t.Parallel()
	const ours, theirs = "typed-Hunter2!", "preset-Swordfish9"
	v := newVisitor(t, nil)
	page := v.open(`<form action=/received><input id=a name=first type=password aria-label=Old value=` + theirs + `>
		<input id=b name=second type=password aria-label=New oninput="this.setAttribute('value', this.value); console.log(this.value)">
		<button type=button onclick="a.type = b.type = 'text'">Show</button><button>Save</button></form>`)
	for _, reply := range []harness.Reply{
		page.Has("(hidden)"),
		v.Call("browser_fill", v.on(page, "New", "value", ours)),
		v.Call("browser_click", v.on(page, "Show")),
		v.Call("browser_snapshot", nil).Has("(hidden)"),
		v.Call("browser_get_html", nil),
		v.Call("browser_get_text", at("#a")),
		v.Call("browser_get_attribute", at("#a", "name", "value")),
		v.Call("browser_inspect", at("#b")),
		v.Call("browser_extract", harness.Args{"fields": harness.Args{"all[]": "input"}}),
		v.Call("browser_evaluate", harness.Args{"expression": "[a.value, b.value]"}),
		v.Call("browser_detect_forms", nil),
		v.Call("browser_console_messages", nil),
		v.Call("browser_click", v.on(page, "Save")).Has("Received"),
		v.Call("browser_network_requests", nil),
		v.Call("browser_tab_list", nil),
	} {
		reply.Lacks("Hunter2", "Swordfish")
	}
	v.Stop()
	log, err := os.ReadFile(filepath.Join(v.DataDir, "logs", "current.log"))
	if err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, string(log), "Input.insertText")
	harness.Lacks(t, string(log)+v.Output(), "Hunter2", "Swordfish")
}

func TestPointer(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("a banner over the button", func(v visitor) {
		page := v.open(`<button onclick="window.bought = true">Buy</button>
			<div id=banner style="position:fixed;inset:0;background:#fff8">We use cookies <button onclick="banner.remove()">Accept all</button></div>`)
		v.Fails("browser_click", v.on(page, "Buy", "timeout_ms", 200), "covered", "We use cookies", `button "Accept all" `+v.ref(page.Text, "Accept all"))
		v.expect(`window.bought`, nil)
		v.Call("browser_click", v.on(page, "Accept all"))
		v.Call("browser_click", v.on(page, "Buy"))
		v.expect(`window.bought`, true)
	})

	v.run("a press that the page diverts is swallowed", func(v visitor) {
		v.open(`<button id=buy onpointermove="trap.hidden = false">Buy</button>
			<button id=trap hidden style="position:fixed;inset:0" onclick="window.trapped = true">Trap</button>`)
		v.Fails("browser_click", at("#buy", "timeout_ms", 500), "covered", "Trap")
		v.expect(`window.trapped`, nil)
	})

	v.run("a wrapped link", func(v visitor) {
		v.open(`<p style="width:300px;font:20px monospace;line-height:3">xxxxxxxxxxxxxxxxxxx <a href="#hit">two words</a> xxxxxxxxxxxx</p>`)
		v.Call("browser_click", at("a")).Has("#hit")
	})

	v.run("buttons, counts, modifiers and points", func(v visitor) {
		v.open(`<div id=pad style="height:200px" oncontextmenu="pad.textContent = 'menu'; return false" ondblclick="pad.textContent = 'double'"
			onclick="pad.textContent = event.shiftKey ? 'shifted' : 'at ' + event.clientX">Pad</div>`)
		v.Call("browser_click", at("#pad", "button", "right")).Has("menu")
		v.Call("browser_click", at("#pad", "count", 2)).Has("double")
		v.Call("browser_click", at("#pad", "modifiers", []string{"Shift"})).Has("shifted")
		v.Call("browser_click", harness.Args{"x": 40, "y": 50}).Has("at 40")
		v.Fails("browser_click", harness.Args{"x": 40, "y": 50000}, "invalid_argument", "outside the window")
	})

	v.run("an HTML5 drag", func(v visitor) {
		v.open(`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'the card')">Card</p>
			<div id=bin style="height:90px" ondragover="return false" ondrop="bin.textContent = 'Got ' + event.dataTransfer.getData('text')">Bin</div>`)
		v.Call("browser_drag", at("#card", "to_selector", "#bin")).Has("Got the card")
	})

	v.run("scrolling shows what came into view, and follows an endless list", func(v visitor) {
		v.open(`<div id=feed></div><script>
			let n = 0
			const more = () => { for (let i = 0; i < 20 && n < 80; i++) feed.insertAdjacentHTML('beforeend', '<p style="height:90px">Item ' + ++n + '.') }
			more()
			onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && fetch('/echo?delay=30&text=' + n).then(more)</script>`)
		v.Call("browser_scroll", harness.Args{"direction": "up"}).Has("no further")
		v.Call("browser_scroll", nil).Has("Item 10.").Lacks("Item 1.", "Item 20.")
		v.Call("browser_scroll", harness.Args{"direction": "bottom"}).Has("to the bottom", "Item 80.")
	})

	v.run("uploads stay inside the roots", func(v visitor) {
		v.open(`<input id=file type=file onchange="document.body.append('Got ' + this.files[0].size)"><button id=plain>Plain</button>`)
		inside := filepath.Join(v.DataDir, "files")
		if os.MkdirAll(inside, 0o700) != nil || os.WriteFile(filepath.Join(inside, "a.txt"), []byte("four"), 0o600) != nil {
			v.t.Fatal("can't write the file")
		}
		v.Call("browser_upload", at("#file", "paths", []string{"a.txt"})).Has("Got 4")
		v.Fails("browser_upload", at("#plain", "paths", []string{"a.txt"}), "no_effect", "no file chooser")
		if _, err := v.Try("browser_upload", at("#file", "paths", []string{filepath.Join(v.DataDir, "logs", "current.log")})); err == nil ||
			!strings.Contains(err.Error(), "SPYGLASS_ALLOWED_FILE_ROOTS") {
			v.t.Fatalf("a file outside the roots: %v", err)
		}
	})
}

func TestSettling(t *testing.T) {
	v := newVisitor(t, nil)
	release := make(chan struct{})
	v.site.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	v.site.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Out of order", http.StatusInternalServerError)
	})

	v.run("what is still pending is named, and its result is in the next reply", func(v visitor) {
		v.open(`<button onclick="fetch('/held').then(() => document.body.append('Answered'))">Ask</button>`)
		v.Call("browser_click", at("button")).Has("Still loading: GET " + v.site.URL + "/held")
		v.Fails("browser_wait_for_text", harness.Args{"text": "Answered", "timeout_ms": 100}, "timeout")
		close(release)
		v.Call("browser_wait_for_text", harness.Args{"text": "answered"}).Has("Answered")
	})

	v.run("a slow answer is waited for beside a poll of the same path", func(v visitor) {
		v.open(`<p>Report</p><script>setInterval(fetch, 110, '/echo')
			fetch('/echo?delay=700&text=Late').then(r => r.text()).then(text => document.body.append(text))</script>`).Has("Late")
	})

	v.run("a link within the page shows where it leads", func(v visitor) {
		v.open(`<a href=#care>Care</a><div style="height: 3000px"></div><h2 id=care>Oiling</h2><p style="height: 3000px">Twice a year</p><p>Far below`)
		v.Call("browser_click", at("a")).Has("In view:", "## Oiling\nTwice a year").Lacks("Far below")
	})

	v.run("a burst of requests to one address is no poll", func(v visitor) {
		v.site.HandleFunc("POST /query", func(w http.ResponseWriter, r *http.Request) {
			question, _ := io.ReadAll(r.Body)
			http.Redirect(w, r, "/echo?"+string(question), http.StatusSeeOther)
		})
		v.open(`<p>Shop</p><script>for (const body of ['text=a', 'text=b', 'text=c', 'delay=400&text=Last'])
			fetch('/query', {method: 'POST', body}).then(r => r.text()).then(text => document.body.append(text))</script>`).Has("Last")
	})

	v.run("a reaction in steps is waited for, whatever it steps by", func(v visitor) {
		for _, later := range []string{
			`setTimeout(done, 10)`,
			`requestAnimationFrame(done)`,
			`new ResizeObserver(done).observe(out)`,
			`const {port1, port2} = new MessageChannel(); port1.onmessage = e => e.data < 5 ? port2.postMessage(e.data + 1) : done(); port2.postMessage(0)`,
		} {
			v.open(`<button>Go</button><p id=out></p><script>const done = () => out.textContent = 'Second step'
				document.querySelector('button').onclick = () => { out.textContent = 'First step'; ` + later + ` }</script>`)
			v.Call("browser_click", at("button")).Has("Second step")
		}
	})

	v.run("what follows an animation is waited for, however the page learns of its end", func(v visitor) {
		for _, later := range []string{
			`box.ontransitionend = done`,
			`setTimeout(() => box.ontransitionend = done, 200)`,
			`box.getAnimations()[0].finished.then(done)`,
			`box.ontransitionend = () => { box.ontransitionend = done; box.className = '' }`,
		} {
			v.open(`<style>#box {transition: opacity .4s} .gone {opacity: 0}</style><button>Go</button><p id=box>First step<p id=out></p>
				<script>const done = () => out.textContent = 'Second step'
				document.querySelector('button').onclick = () => { box.className = 'gone'; ` + later + ` }</script>`)
			v.Call("browser_click", at("button")).Has("Second step")
		}
	})

	v.run("a pane that a timer will fade in is waited for", func(v visitor) {
		v.open(`<style>p {display: none; opacity: 0; transition: opacity .4s} .active {display: block} .shown {opacity: 1}</style>
			<button onclick="first.className = ''; second.className = 'active'; setTimeout(() => second.classList.add('shown'), 200)">Go</button>
			<p id=first class="active shown">Profile<p id=second>Addresses`)
		v.Call("browser_click", at("button")).Has("Addresses")
	})

	v.run("a page that locks its button while it saves may move on after the answer", func(v visitor) {
		v.open(`<button onclick="this.disabled = true; fetch('/echo?delay=700', {method: 'POST'}).then(() => setTimeout(() => this.after('Next page'), 200))">Save</button>`)
		v.Call("browser_click", at("button")).Has("Next page")
	})

	v.run("failures are told", func(v visitor) {
		v.open(`<button id=a onclick="fetch('/broken')">Save</button><button id=b onclick="fetch('` + v.URL + `').catch(() => {})">Out</button>`)
		v.Call("browser_click", at("#a")).Has("/broken got HTTP 500")
		v.Call("browser_click", at("#b")).Has("A request of the page's was refused")
		v.goTo(v.site.URL+"/broken").Has("HTTP 500", "Out of order")
	})

	v.run("a page that says it is busy is waited for", func(v visitor) {
		v.open(`<button onclick="out.textContent = 'Saving…'; setTimeout(() => out.textContent = 'Saved', 400)">Save</button><p id=out></p>`)
		v.Call("browser_click", at("button")).Has("Saved").Lacks("Saving")
	})

	v.run("waits", func(v visitor) {
		page := v.open(`<p id=late hidden>Late</p><button id=go>Go</button>`)
		v.evaluate(`setTimeout(() => { late.hidden = false; go.remove(); history.pushState(0, '', '/orders/7') }, 200)`)
		v.Call("browser_wait_for", at("#late")).Has("Late")
		v.Call("browser_wait_for", v.on(page, "Go", "state", "hidden")).Has("is hidden")
		v.Call("browser_wait_for", harness.Args{"url": "/orders/*"})
		v.Call("browser_wait_for", harness.Args{"network_idle": true})
		v.Call("browser_wait", harness.Args{"seconds": 0.01}).Has("Nothing on the page changed")
		v.Fails("browser_wait_for", harness.Args{}, "invalid_argument", "exactly one")
	})
}

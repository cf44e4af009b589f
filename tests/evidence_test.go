package tests

import (
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"spyglass/tests/harness"
)

// exchange shows the latest request whose line has some text.
func (v visitor) exchange(contains string) harness.Reply {
	v.t.Helper()
	var list struct{ Requests []struct{ ID int } }
	if v.do("browser_network_requests", harness.Args{"contains": contains}).Decode(&list); len(list.Requests) == 0 {
		v.t.Fatalf("no request has %q", contains)
	}
	return v.do("browser_network_requests", harness.Args{"id": list.Requests[len(list.Requests)-1].ID})
}

const loggingPage = `<script>
	console.log('cart', {items: [{id: 7, tags: ['red']}], total: 9.5}, [1, [2]], new Map([['a', 1]]), null, undefined)
	console.warn('%s has %d%c items', 'Ada', 3, 'color: red', {password: 'plum-tree-71'})
	const loop = {get trap() { document.title = 'read'; return 1 }}; loop.self = loop; console.info(loop)
	null.total</script>`

var loggedLines = []string{
	`cart {"items": [{"id": 7, "tags": ["red"]}], "total": 9.5} [1, [2]] Map {"a": 1} null undefined`, `Ada has 3 items {"password": "(hidden)"}`,
	`{"trap": (getter), "self": (circular)}`, "Uncaught TypeError",
}

func TestTheConsoleKeepsItsEvidence(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.in("local").run("local", func(v visitor) {
		v.open(loggingPage)
		v.expect(`document.title`, "Case")
		v.open(`<script>const count = {n: 1, list: []}; console.log(count); count.n++; count.list.push(1)
			setTimeout(() => { location = '/echo?text=Arrived'; lastWords() })</script>`)
		v.do("browser_wait_for_text", harness.Args{"text": "Arrived"})
		v.open(`<iframe src="` + strings.Replace(v.site.Page(`<script>inFrame()</script>`), v.site.URL, v.site.Other, 1) + `"></iframe>
			<script>new BroadcastChannel('go').onmessage = () => Promise.reject(new Error('in the background'))</script>`)
		v.do("browser_tab_new", harness.Args{"url": v.site.URL + "/echo"})
		v.evaluate(`new BroadcastChannel('go').postMessage(1)`)
		harness.Eventually(v.t, "the other tab's error", func() bool { return strings.Contains(v.do("browser_console_messages", nil).Text, "in the background") })
		text := v.do("browser_console_messages", nil).Has(loggedLines...).Has(`{"n": 1, "list": Array(0)}`, "lastWords is not defined", "inFrame is not defined").Lacks("[object").Text
		if strings.Count(text, "cart {") != 1 || strings.Count(text, "Uncaught TypeError") != 1 {
			v.t.Errorf("a line is there twice:\n%s", text)
		}
	})
	v.in("workers").run("workers", func(v visitor) {
		v.goTo(v.serveScopes())
		v.everyScopeSays(`console.log('from', {scope: [1]}), setTimeout(() => { throw {code: 42} }), 'done'`, "done")
		harness.Eventually(v.t, "each scope's line and error, once", func() bool {
			text := v.do("browser_console_messages", nil).Text
			return strings.Count(text, `from {"scope": [1]}`) == 7 && strings.Count(text, `Uncaught {"code": 42}`) == 7 && !strings.Contains(text, "[object")
		})
	})
	// A blank page is treated as a public one is.
	v.in("public").run("public", func(v visitor) {
		v.goTo("about:blank")
		v.evaluate("document.write(" + strconv.Quote(loggingPage+`<script>console.debug(Object.create(new Proxy({}, {ownKeys() { window.watched = true; return [] }})))</script>`) + "), document.close()")
		v.expect(`window.watched`, nil)
		v.do("browser_tab_new", nil)
		for range 2 {
			if text := v.do("browser_console_messages", nil).Has(loggedLines...).Text; strings.Count(text, "Uncaught") != 1 {
				v.t.Errorf("the error is there twice:\n%s", text)
			}
		}
	})
}

func TestTheRequestListKeepsItsEvidence(t *testing.T) {
	t.Parallel()
	inBothBrowsers(t, harness.Start(t, onLoopback(nil)), func(_ *testing.T, v visitor) {
		v.site.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
			conn, err := websocket.Accept(w, r, nil)
			for err == nil {
				var message []byte
				if _, message, err = conn.Read(r.Context()); err == nil {
					err = conn.Write(r.Context(), websocket.MessageText, append([]byte("heard "), message...))
				}
			}
		})
		v.open(`<button onclick="fetch('/received?delay=50', {method: 'POST', body: 'item=mallet'}).then(reply => reply.text()).then(() => location = '{{other}}/echo?text=Thanks')">Order</button>`)
		v.click("button").Has("Thanks")
		v.open(`<input type=password oninput="socket.send('typed ' + value)"><script>const socket = new WebSocket('/socket')
			const heard = new Promise(done => socket.onmessage = done); socket.onopen = () => socket.send('{"join": "room 4", "token": "tok-socket-1"}')</script>`)
		v.exchange("POST").Has("item=mallet", "Received mallet", " ms")

		v.evaluate(`heard.then(() => 0)`)
		v.do("browser_network_requests", nil).Has("websocket GET ws://", "101, 2 messages")
		v.do("browser_type", at("input", "text", "zq-horse&77"))
		v.exchange("websocket").Has(`sent: {"join": "room 4"`, `received: heard {"join"`).Lacks("tok-socket-1", "typed zq")

		v.open(`<script src=/missing.js></script>`).Has("/missing.js got HTTP 404")
	})
}

func TestResultsGoToFiles(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	v := newVisitor(t, harness.Settings{"ALLOWED_FILE_ROOTS": folder})
	in := func(name string) string { return filepath.Join(folder, name) }
	v.open(`<input type=password aria-label=Word oninput="echo.textContent = value"><p id=echo></p>` + strings.Repeat("<p>A line of the page, which is long.</p>", 1000) + `<button>Last</button>`)
	v.do("browser_fill", at("input", "value", "zq-horse&77"))

	v.do("browser_snapshot", harness.Args{"path": "pages/long.txt"}).Has(in("pages/long.txt")).Lacks("A line")
	harness.Lacks(t, v.fileText(in("pages/long.txt")), "zq-horse")
	v.do("browser_click", harness.Args{"ref": v.ref(v.fileText(in("pages/long.txt")), "Last")})

	for range 2 {
		harness.Contains(t, v.MCP(harness.Revision2025, "").Call("browser_screenshot", harness.Args{"path": "shot.jpg"}), in("shot.jpg"))
	}
	if _, err := jpeg.Decode(strings.NewReader(v.fileText(in("shot.jpg")))); err != nil {
		t.Error(err)
	}
	v.fails("browser_screenshot", harness.Args{"path": "shot.gif"}, "invalid_argument", ".png")

	for name, c := range map[string][2]string{"a.csv": {`'a,b\n' + echo.textContent`, "a,b\n(hidden)"}, "a.json": {`'text'`, "\"text\"\n"}, "b.txt": {`({n: [1]})`, "{\"n\":[1]}\n"}} {
		if v.do("browser_evaluate", harness.Args{"expression": c[0], "path": name}); v.fileText(in(name)) != c[1] {
			t.Errorf("%s has %q", name, v.fileText(in(name)))
		}
	}

	if err := os.WriteFile(in("README.md"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	v.fails("browser_evaluate", harness.Args{"expression": `document.title = 'ran'`, "path": "README.md"}, "invalid_argument", "there already")
	v.fails("browser_snapshot", harness.Args{"path": "../out.txt"}, "blocked")
	for path, code := range map[string]string{".claude/commands/x.md": "blocked", "docs/CLAUDE.md": "blocked", "conftest.py": "invalid_argument"} {
		v.fails("browser_snapshot", harness.Args{"path": path}, code)
	}
	v.expect(`document.title`, "Case")
	v.Fails("script_trial", harness.Args{"source": `async function run() { await browser.call('browser_snapshot', {path: 'x.txt'}) }`}, "script_failed", "may not write to a path")
	if v.fileText(in("README.md")) != "mine" {
		t.Error("the user's file was replaced")
	}
}

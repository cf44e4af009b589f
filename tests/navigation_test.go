package tests

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestNavigation(t *testing.T) {
	// The label is too long for DNS, so the lookup fails without asking any server.
	unknownHost := strings.Repeat("x", 64) + ".invalid"
	v := newVisitor(t, harness.Settings{"ALLOWED_DOMAINS": "127.0.0.1,localhost,*.invalid"})

	v.run("nothing is open at first", func(v visitor) {
		v.Fails("browser_snapshot", nil, "not_found", "browser_navigate")
		v.Call("browser_session_list", nil).Has("No session is open")
	})

	v.run("history", func(v visitor) {
		v.open(`<h1>First</h1>`)
		v.Fails("browser_back", nil, "not_found", "no earlier page")
		v.goTo(strings.TrimPrefix(v.site.Page(`<h1>Second</h1><script>document.write(sessionStorage.n = +(sessionStorage.n ?? 0) + 1)</script>`), "http://"))
		v.Call("browser_back", nil).Has("# First")
		v.Call("browser_forward", nil).Has("# Second\n2")
		v.Call("browser_reload", nil).Has("# Second\n3")
		v.Fails("browser_forward", nil, "not_found", "no later page")
	})

	v.run("bad addresses", func(v visitor) {
		v.Fails("browser_navigate", harness.Args{"url": "two words"}, "invalid_argument", "not a web address")
		for _, address := range []string{"file:///etc/hostname", "javascript:alert(1)", "chrome://version", "http://user:pass@localhost/", "elsewhere.test", v.URL} {
			v.Fails("browser_navigate", harness.Args{"url": address}, "blocked")
		}
	})

	v.run("failures are put in words", func(v visitor) {
		untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		defer untrusted.Close()
		closed, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil || closed.Close() != nil {
			v.t.Fatal(err)
		}
		v.site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
		v.site.HandleFunc("/nothing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		for address, words := range map[string]string{
			"http://" + unknownHost: "host",
			untrusted.URL:           "certificate", "http://" + closed.Addr().String(): "refused", v.site.URL + "/loop": "in a loop", v.site.URL + "/nothing": "no page to show",
		} {
			v.Fails("browser_navigate", harness.Args{"url": address}, "navigation_failed", words)
		}
		v.open(`<a href=/loop>Round</a>`)
		v.Fails("browser_click", at("a"), "navigation_failed", `Clicked link "Round"`, "in a loop")
		v.Fails("browser_navigate", harness.Args{"url": v.site.URL + "/echo?delay=60000", "timeout_ms": 200}, "timeout", "did not answer")
		v.open(`<h1>Fine</h1>`).Has("# Fine")
	})

	v.run("a script's redirect is followed", func(v visitor) {
		v.open(`<script>location.replace('/received?to=there')</script>`).Has("Received there")
	})

	v.run("tabs", func(v visitor) {
		v.open(`<h1>Opener</h1><button onclick="window.open('` + v.site.Page(`<title>Popup</title><button onclick="window.close()">Finish</button>`) + `')">Pop</button>`)
		popup := v.Call("browser_click", at("button")).Has("is now the active one", "Finish")
		v.Call("browser_tab_list", nil).Has("Case", "Popup", "(active)")
		v.Call("browser_click", v.on(popup, "Finish")).Has("closed itself", "# Opener")
		second := v.Call("browser_tab_new", nil).Has("blank").Field("tab")
		v.Call("browser_snapshot", harness.Args{"tab": "t1"}).Has("# Opener")
		v.Call("browser_tab_switch", harness.Args{"tab": "t1"}).Has("# Opener")
		v.Call("browser_tab_close", harness.Args{"tab": second}).Has("The active tab is t1")
		v.Fails("browser_tab_switch", harness.Args{"tab": second}, "not_found", "t1")
	})
}

func TestDialogs(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	accept := harness.Args{"accept": true}

	v.run("an alert during load", func(v visitor) {
		v.open(`<script>alert('Welcome')</script><h1>After</h1>`).Has(`A dialog (alert) is open`, `"Welcome"`)
		v.Fails("browser_snapshot", nil, "dialog_open", "Welcome")
		v.Call("browser_tab_list", nil).Has("dialog open")
		v.Call("browser_dialog", accept).Has("# After")
		v.Fails("browser_dialog", accept, "not_found", "No dialog")
	})

	v.run("a prompt", func(v visitor) {
		v.open(`<button onclick="document.body.append('Hello ' + prompt('Name?', 'Guest'))">Ask</button>`)
		v.Call("browser_click", at("button")).Has("Name?")
		v.Call("browser_dialog", harness.Args{"accept": true, "text": "Zoë"}).Has("Hello Zoë")
	})

	v.run("beforeunload", func(v visitor) {
		v.open(`<button onclick="onbeforeunload = e => e.preventDefault()">Edit</button>`)
		v.Call("browser_click", at("button"))
		v.goTo(v.site.URL + "/received?at=next").Has("beforeunload")
		v.Call("browser_dialog", harness.Args{"accept": false}).Lacks("Received")
		v.goTo(v.site.URL + "/received?at=next").Has("beforeunload")
		v.Call("browser_dialog", accept).Has("Received next")
	})

	v.run("in a background tab", func(v visitor) {
		v.open(`<script>new BroadcastChannel('c').onmessage = () => alert('Psst')</script>`)
		v.Call("browser_tab_new", harness.Args{"url": v.site.Page(`<h1>Front</h1>`)})
		_, _ = v.Try("browser_evaluate", harness.Args{"expression": `new BroadcastChannel('c').postMessage(1)`}) // The dialog may cut it short.
		v.Fails("browser_wait_for_text", harness.Args{"text": "never", "timeout_ms": 60000}, "dialog_open", "tab t1", "Psst")
		v.Call("browser_dialog", accept)
		v.Call("browser_snapshot", nil).Has("# Front")
	})
}

func TestDialogsDoNotBlockNavigation(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	accept := harness.Args{"accept": true}

	for name, loop := range map[string]string{
		"an endless loop of alerts":        `for (;;) alert('Again')`,
		"an endless loop of confirmations": `while (!confirm('Again'));`,
		"a loop that starts late":          `alert('Again'); setTimeout(() => { for (;;) alert('Again') }, 8)`,
		"alerts on a timer":                `setInterval(() => alert('Again'))`,
		"a loop that starts again":         `setInterval(() => { for (;;) alert('Again') })`,
	} {
		v.run(name, func(v visitor) {
			stuck := `<script>` + loop + `</script>`
			for _, origin := range []string{v.site.URL, v.site.Other} {
				v.open(stuck).Has("A dialog")
				v.goTo(origin+"/received?at=next").Has("dismissed", "Again", "Received next").Lacks("is open")
			}
		})
	}

	v.run("leaving dismisses the old page's dialogs, and not the new one's", func(v visitor) {
		v.open(`<h1>Before</h1>`)
		v.open(`<script>for (let n = 0; n < 5; n++) alert('Old')</script>`)
		v.Call("browser_dialog", accept)
		v.Call("browser_dialog", accept).Has("navigate away")
		v.Call("browser_back", nil).Has("dismissed", "# Before")
		v.Call("browser_forward", nil).Has("is open")
		v.open(`<script>alert('New')</script>`).Has(`navigate: "Old"`, `"New". Answer it`)
		v.Call("browser_dialog", accept)
	})
}

func TestPagesThatMisbehave(t *testing.T) {
	v := newVisitor(t, nil)
	recovers := func(v visitor) { v.open(`<h1>Fine</h1>`).Has("# Fine") }

	v.run("an endless loop on a click", func(v visitor) {
		v.open(`<button onclick="while (true) {}">Spin</button>`)
		v.Fails("browser_click", at("button"), "timeout", "stopped answering")
		recovers(v)
	})

	v.run("an endless loop that starts again", func(v visitor) {
		v.Fails("browser_navigate", harness.Args{"url": v.site.Page(`<script>setInterval(() => { while (true) {} })</script>`)}, "timeout", "stopped answering")
		recovers(v)
	})

	v.run("a renderer that runs out of memory", func(v visitor) {
		v.open(`<button onclick="const all = []; for (;;) all.push(new Array(2 ** 24).fill(0.5))">Eat</button>`)
		if _, err := v.Try("browser_click", at("button")); err == nil {
			v.t.Fatal("the click was reported as done")
		}
		recovers(v)
	})

	v.run("the only tab closes itself", func(v visitor) {
		v.Call("browser_navigate", harness.Args{"session": "closing", "url": v.site.Page(`<button onclick="window.open('/received'); window.close()">Pop</button>`)})
		v.Call("browser_click", at("button", "session", "closing"))
		v.Call("browser_tab_close", harness.Args{"session": "closing", "tab": "t1"})
		_, _ = v.Try("browser_evaluate", harness.Args{"session": "closing", "expression": "window.close()"}) // Closing may cut it short.
		v.Fails("browser_wait_for_text", harness.Args{"session": "closing", "text": "never", "timeout_ms": 60000}, "not_found")
		v.Call("browser_navigate", harness.Args{"session": "closing", "url": v.site.URL + "/received"}).Has("Received")
	})
}

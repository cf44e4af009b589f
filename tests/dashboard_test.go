package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func TestTheLogsPaneOpensWithoutDebugEntries(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	s.Call("script_list", nil)
	const debugEntry = "script_list started"
	harness.Eventually(t, "a debug entry at any level", func() bool {
		return strings.Contains(s.HTTP(http.MethodGet, "/ui/panes/logs?level=debug", "").Body, debugEntry)
	})
	opened := s.HTTP(http.MethodGet, "/ui/panes/logs", "").Body
	harness.Contains(t, opened, "selected>All but debug", "listening on")
	harness.Lacks(t, opened, debugEntry)
}

func TestTheDashboardShowsHostileTextAsText(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x id=injected><b data-load=/v1/log>`
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	s := startWatched(t, harness.Settings{"AGENT_LLM_URL": model.URL})
	p := openDashboard(t, s)
	showsAsText := func(pane string) {
		t.Helper()
		p.clicks(`.rail a[href="#` + pane + `"]`)
		harness.Eventually(t, "the text in "+pane, func() bool {
			return strings.Contains(p.evaluates(`document.querySelector('#pane h1').textContent.toLowerCase() == '`+pane+`' ? content.textContent : ''`).(string), hostile)
		})
		if p.evaluates(`document.querySelector('#injected, b') != null`) == true {
			t.Errorf("%s made elements of a page's text", pane)
		}
	}

	s.Call("browser_navigate", harness.Args{"url": site.Start(t).Page(`<title>` + hostile + `</title><script>console.error(` + quoted(hostile) + `)</script>`)})
	showsAsText("activity")
	showsAsText("console")

	hold := scripted.NewHold()
	thinking := scripted.Finish("done")
	thinking.Reasoning = "I wonder " + hostile + " aloud"
	model.Play("Ponder", thinking.Held(hold))
	s.Call("agent_run", harness.Args{"task": "Ponder", "wait_seconds": 0})
	showsAsText("agents")
	p.clicks("#content a.row")
	p.clicks("#cancel")
	p.sees("cancelled")

	s.Call("script_save", harness.Args{
		"name": "echo", "description": hostile, "source": "async function run({ times }) { return 'ha'.repeat(times) }",
		"parameters": []harness.Args{{"name": "times", "type": "integer"}},
	})
	showsAsText("scripts")
	p.clicks("#content a.row")
	p.fills(`[name="param.times"]`, "3")
	p.presses("Enter")
	p.sees("hahaha")
	harness.Lacks(t, p.browser().Call("browser_console_messages", harness.Args{"level": "error"}).Text, "Uncaught", "Content Security Policy")
}

func TestTheDashboardShowsNothingOfAnotherSession(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	a := visit(t, s, "a")
	b, answer := a.in("b"), make(chan struct{})
	a.site.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
			fmt.Fprint(w, "at long last")
		case <-r.Context().Done():
		}
	})
	pageOfA, pageOfB, typed := a.site.Page(`<body style="background: #00f">apples`), a.site.Page(`<body style="background: #f00">beans`), a.site.Page("<title>Typed</title>")
	a.goTo(pageOfA)
	p := openDashboard(t, s)
	p.seesAddress(pageOfA)

	p.fills("#url", typed)
	b.goTo(pageOfB)
	p.seesIn("#content", "b\n")
	p.presses("Enter")
	p.seesIn("#tabs", "Typed")
	a.do("browser_tab_list", nil).Has(typed)
	b.do("browser_tab_list", nil).Has(pageOfB)

	p.sets("#sessions", "a")
	p.goes("network")
	p.clicks("#content .row:last-of-type summary")
	p.seesIn("#content", "apples")
	p.clicks("#pause")
	p.sets("#sessions", "b")
	p.seesColour("red")
	p.seesNo("apples")
	p.clicks("#content .row:last-of-type summary")
	p.seesIn("#content", "beans")
	p.clicks("#content [open] summary")

	b.do("browser_evaluate", harness.Args{"expression": "void fetch('/slow').then(reply => reply.text())"})
	p.seesIn("#content", "/slow")
	p.clicks("#content summary")
	p.seesIn("#content", "pending")
	close(answer)
	p.seesIn("#content", "at long last")

	p.goes("activity?session=a")
	p.waitsFor(`content.innerText.includes('Typed') && !content.innerText.includes('browser_evaluate')`)
}

func TestTheDashboardTellsOfAnOutageAndIsRightAfterIt(t *testing.T) {
	s := startWatched(t, harness.Settings{})
	p := openDashboard(t, s)
	s.Call("script_save", harness.Args{"name": "echo", "source": "async function run({ word }) { return word + '!' }", "parameters": []harness.Args{{"name": "word", "type": "string"}}})
	p.goes("scripts/echo")
	p.fills(`[name="param.word"]`, "first")
	p.presses("Enter")
	p.sees("first!")

	address, _ := url.Parse(s.URL)
	s.Settings["HTTP_PORT"] = address.Port()
	s.Stop()
	p.sees("Reconnecting", "What you see may be old")
	p.fills(`[name="param.word"]`, "second")
	p.presses("Enter")
	p.seesIn("#run", "may not have been done")
	p.seesNo("first!")
	p.entersAddress("http://127.0.0.1:1/")
	p.seesIn("#messages", "may not have been done")
	p.clicks(`.rail a[href="#batches"]`)
	p.seesIn("#pane", "This can't be shown yet")

	s = harness.Start(t, s.Settings)
	s.Call("browser_navigate", harness.Args{"url": startSignIn(t, "")})
	p.sees("Connected", "No batches yet")
	p.seesNo("What you see may be old")
	p.seesColour("blue")
	p.goes("batches/batch-gone")
	p.clicks("#back")
	p.sees("No batches yet")
}

func TestTheDashboardAsksForItsTokenAndServesFiveWindows(t *testing.T) {
	t.Parallel()
	const token = "a+token/with+plus=signs"
	s := startWatched(t, harness.Settings{"AUTH_TOKEN": token})
	s.Call("browser_navigate", harness.Args{"url": startSignIn(t, "")})
	p := inChromium(t)
	p.open(s.URL)
	p.fills("[name=token]", "a-guess")
	p.presses("Enter")
	p.sees("That is not this server's token")
	p.fills("[name=token]", token)
	p.presses("Enter")
	p.seesColour("blue")

	p.evaluates(`localStorage.clear()`)
	p.sees("no longer knows this page")
	p.clicks(`"Sign in"`)
	p.sees("Sign in to Spyglass")
	p.visits(s)

	// Each tab of the driven browser counts as visible.
	for range 4 {
		p.browser().Call("browser_tab_new", harness.Args{"url": s.URL + "/#scripts"})
		p.seesColour("blue")
		p.sees("No scripts yet")
	}
}

func TestAClientThatDropsItsStreamIsUnlisted(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	accept := []string{"Accept: application/json, text/event-stream", "Content-Type: application/json"}
	id := s.HTTP(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"dropper","version":"1"}}}`,
		accept...).Header.Get("Mcp-Session-Id")
	accept = append(accept, "Mcp-Session-Id: "+id)
	s.HTTP(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, accept...)
	listed := func() bool { return strings.Contains(s.HTTP(http.MethodGet, "/ui/panes/clients", "").Body, "dropper") }
	harness.Eventually(t, "the client", listed)
	_ = s.Open(t.Context(), http.MethodGet, "/mcp", "", accept...).Body.Close()
	harness.Eventually(t, "the client to go", func() bool { return !listed() })
	s.HTTP(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, accept...)
	harness.Eventually(t, "the client, once it calls again", listed)
}

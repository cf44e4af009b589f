package tests

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func TestEffectsThatNoLineShows(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const nothing = "Nothing on the page changed"

	for name, test := range map[string][2]string{
		"a tick":       {`<style>svg {visibility: hidden} .on svg {visibility: visible}</style><a href=# id=it onclick="classList.add('on'); return false"><svg class=octicon-check width=16 height=16></svg>bug</a>`, "ticked"},
		"a highlight":  {`<style>.picked {background: gold}</style><button id=it onclick="classList.add('picked')">Small</button>`, "highlighted"},
		"a colour":     {`<button id=it onclick="words.style.color = 'red'">Paint</button><p id=words>Words`, "has changed its looks"},
		"a move":       {`<button id=it onclick="pawn.style.left = '200px'">Go</button><p id=pawn style="position: absolute">Pawn`, "has moved to 200"},
		"a selection":  {`<button id=it onclick="getSelection().selectAllChildren(words)">All</button><p id=words>Some words`, `The selection is "Some words"`},
		"printing":     {`<button id=it onclick="print()">Get a copy</button>`, "tried to print"},
		"an error":     {`<button id=it onclick="null.total">Add up</button>`, "TypeError"},
		"a rejection":  {`<button id=it onclick="Promise.reject(new RangeError('too far'))">Add up</button>`, "too far"},
		"none, truly":  {`<button id=it>Idle</button>`, nothing},
		"only a focus": {`<button id=it onfocus="classList.add('is-focused')">Idle</button><script>null.earlier</script>`, nothing},
	} {
		v.run(name, func(v visitor) {
			v.open(test[0])
			if reply := v.Call("browser_click", at("#it")).Has(test[1]); test[1] != nothing {
				reply.Lacks(nothing)
			}
		})
	}

	v.run("a panel that a script slides open", func(v visitor) {
		v.open(jQueryUI + `<div id=panels><h3>First</h3><div>Apples</div><h3>Second</h3><div>Bolts</div></div>
			<script>$(panels).accordion({collapsible: true, active: false, heightStyle: 'content'})</script>`)
		v.Call("browser_click", at("text=First")).Has("Apples")
		v.Call("browser_click", at("text=Second")).Has("Bolts")
	})

	v.run("a reply waits for what a page has promised", func(v visitor) {
		v.open(`<button id=save onclick="textContent = 'loading'; setTimeout(() => textContent = 'Saved', 400)">Save</button>
			<search><input id=query oninput="setTimeout(() => this.after('Three found'), 250)"></search>`)
		v.Call("browser_click", at("#save")).Has("Saved")
		v.Call("browser_fill", at("#query", "value", "report")).Has("Three found")
	})

	v.run("an upload under its own input, sent after a pause", func(v visitor) {
		file := filepath.Join(v.DataDir, "files", "plan.txt")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("beans"), 0o600)); err != nil {
			v.t.Fatal(err)
		}
		v.open(`<div style="position: relative"><button>Choose</button><input type=file style="position: absolute; inset: 0; opacity: 0" onchange="const [file] = files
			value = ''; this.after('Waiting'); setTimeout(() => fetch('/received?delay=100', {method: 'POST', body: file}).then(() => this.after('Stored')), 100)"></div>`)
		v.Call("browser_upload", at("button", "paths", []string{file})).Has("Stored")
	})

	v.run("what a scroll changes elsewhere", func(v visitor) {
		v.open(`<div id=terms style="height: 60px; overflow: auto" onscroll="who.disabled = false"><p style="height: 300px; margin: 0">Top<p style="height: 300px; margin: 0">Small print</div>
			<input id=who aria-label=Name disabled>`)
		v.Call("browser_scroll", at("#terms", "pixels", 300)).Has("Small print", `textbox "Name"`).Lacks("Top")
	})
}

func TestAScriptIsToldWhatAModelIs(t *testing.T) {
	t.Parallel()
	server, web := startForScripts(t), site.Start(t)
	web.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Down", http.StatusInternalServerError) })
	opening := "await browser.goto('" + web.Page(`<form action=/received><input id=zip maxlength=5><input required aria-label=Mail><button>Send</button></form>
		<button id=save onclick="fetch('/down', {method: 'POST'})">Save</button><button id=look onclick="fetch('/down')">Look</button><a href=/down>Away</a>`) + "');\n"

	for _, test := range []struct{ call, problem, says string }{
		{`browser.fill('#zip', '1234567', OPTIONS)`, "altered_value", "at most 5"},
		{`browser.click('text=Send', OPTIONS)`, "invalid_form", "Mail"},
		{`browser.click('a', OPTIONS)`, "http_error", "500"},
		{`browser.goto('` + web.URL + `/down', OPTIONS)`, "http_error", "500"},
		{`browser.click('#save', OPTIONS)`, "failed_write", "500"},
	} {
		t.Run(test.problem, func(t *testing.T) {
			server, allowing := server.For(t), "{ allow: ['"+test.problem+"'] }"
			run := func(options string) harness.Args {
				return trial(opening + "await " + strings.Replace(test.call, "OPTIONS", options, 1))
			}
			server.Fails("script_trial", run("{}"), "script_failed", test.says, allowing)
			server.Call("script_trial", run(allowing)).Has("Warnings:", test.says)
		})
	}

	var result struct{ Warnings []string }
	server.Call("script_trial", trial(opening+"await browser.click('#look')")).Decode(&result)
	harness.Contains(t, strings.Join(result.Warnings, "\n"), "line 3", "GET", "500")
}

func TestAnActionsStepIsOnTheStream(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.open(`<form onsubmit="print(); return false"><input id=town aria-label=Town><button>Save</button></form>`)
	v.Call("browser_fill_form", form("#town", "Ayr"))
	logs := allLogs(t, v.Server)
	harness.Contains(t, logs, `{"use":"keyed","ref":"e1","role":"textbox","name":"Town"},{"use":"clicked","ref":"e2","role":"button","name":"Save"}`, `"code":"printed"`)
}

package tests

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

func TestExpectWaitsAndSaysWhatIsUntrue(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{}), "expect", func(s *studio) {
		page := s.site.Page(`<button onclick="setTimeout(() => { out.innerHTML = '<li>One<li>Two'; history.pushState(0, '', '/done/7') }, 400)">Go</button><ul id=out></ul>`)
		try := func(statements string) harness.Args {
			return harness.Args{"source": "async function run() { await browser.goto('" + page + "'); " + statements + " }"}
		}
		s.Call("script_trial", try(`await browser.click('button'); await browser.expect('Two'); await browser.expect({selector: 'li', count: 2}); return browser.text('ul')`)).Has("One")
		s.Call("script_trial", try(`return browser.click('button', {expect: {url: '/done/*', selector: 'ul', text: 'One'}})`)).Has("/done/7")
		for statements, want := range map[string]string{
			`browser.expect({text: 'Go', gone: true}, {timeout_ms: 1})`:                `still shows "Go"`,
			`browser.expect({selector: 'li'}, {timeout_ms: 1})`:                        "number 0",
			`browser.hover('button', {expect: {url: '/page/*'}, timeout_ms: 500})`:     "not a new one",
			`browser.click('button', {expect: {request: 'POST'}, timeout_ms: 500})`:    "no POST request",
			`browser.click('button', {expect: {count: 1, text: 'x'}, timeout_ms: 50})`: "count goes with a selector",
		} {
			s.Fails("script_trial", try("await "+statements), "script_failed", want)
		}
	})
}

func TestAWriteThatThePagePutOffIsNotTheNextStepsCheck(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{}), "put-off", func(s *studio) {
		// Its timer has the bad luck to fire as Preview is pressed, but only while the job is recorded.
		s.site.HandleFunc("/api", func(http.ResponseWriter, *http.Request) {})
		var visits atomic.Int32
		s.site.HandleFunc("/editor", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html>%s<button onclick="if (%t) sync(); this.after('Shown')">Preview</button>
				<button onclick="fetch('/api', {method: 'POST', body: 'save the draft'}); tell('saved')">Save</button><button onclick="this.remove()">Close</button>
				<script>const sync = () => fetch('/api', {method: 'POST', body: 'keep my settings'}); setTimeout(() => sync().then(() => document.body.append('Synced')), 300)</script>`,
				tell, visits.Add(1) == 1)
		})
		s.do("navigate", "url", s.site.URL+"/editor", "expect", harness.Args{"text": "Synced"})
		s.do("batch", "steps", []harness.Args{
			{"tool": "browser_hover", "arguments": harness.Args{"selector": "text=Save"}},
			{"tool": "browser_click", "arguments": harness.Args{"selector": "text=Preview"}},
			{"tool": "browser_click", "arguments": harness.Args{"selector": "text=Save"}},
			{"tool": "browser_click", "arguments": harness.Args{"selector": "text=Close"}},
		})
		s.record().Has("Step 3 has no check")
		s.Call("script_get", harness.Args{"name": s.session}).Has(`"Preview"s]');`, `"Save"s]', { expect: { request: 'POST' } });`)
		s.takeHeard()
		if s.Call("script_run", harness.Args{"name": s.session}); s.takeHeard() != "saved" {
			t.Fatal("the replay did not save")
		}
	})
}

func TestAnAutosaveDoesNotPassForADeadSaveButton(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{"NAVIGATION_TIMEOUT_MS": "15000"}), "autosave", func(s *studio) {
		var dead atomic.Bool
		s.site.HandleFunc("/api", func(http.ResponseWriter, *http.Request) {})
		s.site.HandleFunc("/editor", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html>%s<input aria-label=Title oninput="clearTimeout(timer); timer = setTimeout(draft, 500, this.value)">
				<button onclick="if (!%t) { send('publish'); tell('published') }">Save</button>
				<script>let timer; const send = body => fetch('/api', {method: 'POST', body}), draft = title => send(JSON.stringify({title})).then(() => tell('draft'))</script>`,
				tell, dead.Load())
		})
		s.do("navigate", "url", s.site.URL+"/editor")
		s.do("fill", "selector", "input", "value", "Loose tile")
		harness.Eventually(t, "the draft", func() bool { return s.takeHeard() == "draft" })
		s.do("click", "selector", "button")
		s.record()
		s.takeHeard()
		if s.Call("script_run", harness.Args{"name": s.session}); !strings.Contains(s.takeHeard(), "published") {
			t.Fatal("the replay did not publish")
		}
		dead.Store(true)
		s.Fails("script_run", harness.Args{"name": s.session}, "script_failed", "no POST request")
	})
}

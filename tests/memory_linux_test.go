package tests

import (
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/process"
	"spyglass/tests/site"
)

func TestAPageThatHoldsTooMuchMemoryIsClosed(t *testing.T) {
	server, web := harness.Start(t, onLoopback(harness.Settings{"MAX_PAGE_MEMORY_MB": "200"})), site.Start(t)
	// Buffers are outside V8's heap, and so outside its limit.
	greedy := web.Page(`<script>onmessage = () => window.held = new Uint8Array(300e6).fill(1)</script><button onclick="setTimeout(onmessage, 500)">Eat</button>`)
	untilTold := func(v visitor, name string, args harness.Args, wanted string) {
		harness.Eventually(t, wanted, func() bool {
			reply, err := v.Try(name, v.with(args))
			name, args = "browser_wait", harness.Args{"seconds": 0.1}
			if err != nil {
				return strings.Contains(err.Error(), wanted)
			}
			return strings.Contains(reply.Text, wanted)
		})
	}
	bystander := visit(t, server, "bystander")
	bystander.goTo(web.Page("<h1>Still here</h1>"))
	inBothBrowsers(t, server, func(_ *testing.T, v visitor) {
		v.goTo(greedy)
		untilTold(v, "browser_click", at("button"), "held more memory than SPYGLASS_MAX_PAGE_MEMORY_MB (200), and the tab was closed")
		v.goTo(web.Page(`<iframe src="` + strings.Replace(greedy, web.URL, web.Other, 1) + `"></iframe><button id=feed onclick="frames[0].postMessage(1, '*')">Feed</button>`))
		untilTold(v, "browser_click", at("#feed"), "A frame in tab t2 held more memory")
		v.do("browser_snapshot", nil).Has("Feed")
	})
	bystander.do("browser_snapshot", nil).Has("Still here").Lacks("memory")
}

func TestAHugeValueIsRefusedCheaply(t *testing.T) {
	v := visit(t, harness.Start(t, onLoopback(nil)), "private")
	v.goTo(site.Start(t).Page("<p>Text"))
	server, browser := process.ID(v.Process.Pid), v.browser(t)
	serverBefore, browserBefore := server.PeakMB(), browser.PeakMB()
	refuse := func(args harness.Args) {
		args["timeout_ms"] = 60_000
		v.fails("browser_evaluate", args, "too_large", "8000000", "Ask for less")
	}
	for _, expression := range []string{`'x'.repeat(1e8)`, `() => 'x'.repeat(1e8)`, `({ text: 'x'.repeat(1e8) })`, `Array(1e5).fill('x'.repeat(1000))`} {
		refuse(harness.Args{"expression": expression})
	}
	refuse(harness.Args{"expression": `element.textContent.repeat(25e6)`, "selector": "p"})
	t.Logf("the server grew by %.0f MB, and the browser by %.0f", server.PeakMB()-serverBefore, browser.PeakMB()-browserBefore)
	if grown := browser.PeakMB() - browserBefore; grown > 100 {
		t.Errorf("the browser grew by %.0f MB", grown)
	}
	// What a statement leaves, or a script throws, is sent before it can be measured.
	refuse(harness.Args{"expression": `let text = 'x'.repeat(1e8); text`})
	refuse(harness.Args{"expression": `throw 'x'.repeat(1e8)`})
	if grown := server.PeakMB() - serverBefore; grown > 100 {
		t.Errorf("the server grew by %.0f MB", grown)
	}

	// The protocol spells each of these in six bytes.
	var text string
	if v.evaluateInto(`'é'.repeat(3_999_990)`, &text); len(text) != 7_999_980 {
		t.Errorf("a value within the limit came with %d bytes", len(text))
	}
}

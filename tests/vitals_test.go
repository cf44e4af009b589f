package tests

import (
	"math"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

const withWebVitals = `<script src=/npm/web-vitals/dist/web-vitals.iife.js></script><script>theirs = {}
	for (const name of ['LCP', 'CLS', 'INP', 'FCP', 'TTFB']) webVitals['on' + name](({value}) => theirs[name.toLowerCase()] = value, {reportAllChanges: true})
	const busy = ms => { for (const end = performance.now() + ms; performance.now() < end;); }
	const painted = new Promise(done => new PerformanceObserver(done).observe({type: 'paint', buffered: true}))</script>`

func TestVitalsAgreeWithTheLibrary(t *testing.T) {
	v := newVisitor(t, nil)
	v.serve("/hero.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300"><circle r="150" cx="150" cy="150" fill="teal"/><!--`+strings.Repeat("x", 4000)+`--></svg>`)
	v.serve("/slow.css", "text/css", `body { color: navy }`)
	for name, c := range map[string]struct {
		page   string
		blamed []string
	}{
		"a late picture": {
			`<h1>Shop</h1><img id=hero width=300 height=300 src="/hero.svg?delay=400" onload="requestAnimationFrame(() => setTimeout(() => document.body.append('Ready'), 100))"><button onclick="busy(70)">Go</button>`,
			[]string{"img#hero /hero.svg", "Largest: "},
		},
		"two shifts": {
			`<div id=banner></div><main style="height: 600px; background: wheat">Articles <button onclick="(function sortAll() { busy(250) })()">Go</button></main>
			<script>painted.then(() => { banner.style.height = '200px'; setTimeout(() => { banner.style.height = '260px'; document.body.append('Ready') }, 200) })</script>`,
			[]string{"main", "moved 200 px down", "probably for div#banner", `button "Go"`},
		},
		"a slow style and a long task": {
			`<link rel=stylesheet href="/slow.css?delay=300"><p>Some words to draw</p><button onclick="busy(120)">Go</button>
			<script>painted.then(() => setTimeout(function warmUp() { busy(400); document.body.append('Ready') }))</script>`,
			[]string{"/slow.css held it", "warmUp", "Slowest: "},
		},
	} {
		v.run(name, func(v visitor) {
			v.goTo(v.site.Page("<!doctype html>"+withWebVitals+c.page) + "?delay=100")
			v.do("browser_wait_for_text", harness.Args{"text": "Ready"})
			v.do("browser_performance", nil).Has("INP is not known")
			v.click("button")
			var theirs map[string]float64
			harness.Eventually(v.t, "the library has all five", func() bool {
				v.evaluateInto(`theirs`, &theirs)
				return len(theirs) == 5 && theirs["inp"] > 60
			})
			reply := v.do("browser_performance", nil).Has(c.blamed...)
			v.t.Logf("%v\n%s", theirs, reply.Text)
			for vital, wanted := range theirs {
				if got := reply.Field(vital).(map[string]any)["value"].(float64); math.Abs(got-wanted) > wanted/10 {
					v.t.Errorf("%s is %g, and the library's %g", vital, got, wanted)
				}
			}
		})
	}
}

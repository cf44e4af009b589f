package tests

import (
	"strings"
	"testing"

	"spyglass/tests/harness"
)

// A large page's last walk is reused until the page changes. None of these changes touches the DOM.
func TestALargePageIsNeverReadStale(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	page := `<style></style>
		<input id=field aria-label=Name><input id=box type=checkbox aria-label=Gift>
		<select id=list aria-label=Size><option>Small<option>Large</select>
		<div id=region style="height: 40px; overflow: auto"><p style="height: 400px">Inside</div>
		<p id=fading>Fading</p><div id=card>Card</div><div id=host></div>
		<x-open id=opened></x-open><script>opened.attachShadow({mode: 'open'}).innerHTML = '<p>Shaded</p>'</script>` + strings.Repeat("<p>Filler", 1000)

	for _, c := range []struct{ change, gained, lost string }{
		{change: `field.value = 'Ada'`, gained: `= "Ada"`},
		{change: `box.checked = true`, lost: "unchecked"},
		{change: `box.indeterminate = true`, gained: "mixed"},
		{change: `list.selectedIndex = 1`, gained: `= "Large"`},
		{change: `region.scrollTop = 1000`, gained: "at the bottom"},
		{change: `scrollTo(0, 20000)`, gained: "characters are above"},
		{change: `document.styleSheets[0].insertRule('#fading { opacity: 0 }')`, lost: "Fading"},
		{change: `const sheet = new CSSStyleSheet(); sheet.replaceSync('p { color: transparent }'); opened.shadowRoot.adoptedStyleSheets = [sheet]`, lost: "Shaded"},
		{change: `fading.animate({opacity: 0}, {duration: 1, fill: 'forwards'}).finish()`, lost: "Fading"},
		{change: `card.addEventListener('click', () => {})`, gained: `clickable "Card"`},
		{change: `host.attachShadow({mode: 'closed'}).innerHTML = 'Closed'`, gained: "Closed"},
	} {
		v.run(c.change, func(v visitor) {
			v.open(page)
			brief := harness.Args{"max_chars": 2000}
			// By the second, every root and listener has been found, and the walk is kept.
			v.Call("browser_snapshot", brief)
			before := v.Call("browser_snapshot", brief)
			v.evaluate(`() => { ` + c.change + ` }`)
			after := v.Call("browser_snapshot", brief)
			if c.gained == "" {
				before, after = after, before
			}
			before.Lacks(c.gained + c.lost)
			after.Has(c.gained + c.lost)
		})
	}
}

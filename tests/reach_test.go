package tests

import (
	"testing"

	"spyglass/tests/harness"
)

func TestOddTargetsAreReached(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	for name, markup := range map[string]string{
		"a control that its row reveals": `<style>.tools {position: relative; left: -9999em} tr:hover .tools {position: static}</style>
			<table><tr><td>Hello<div class=tools><button id=it onclick="hit()">Quick edit</button></div></table>`,
		"an item two menus deep": `<style>li ul {display: none} li:hover > ul {display: block}</style>
			<ul><li>File<ul><li>Export<ul><li><button id=it onclick="hit()">CSV</button></ul></ul></ul>`,
		"text inside a link":        `<a href=# onclick="hit()"><div id=it style="pointer-events: none">Inner</div></a>`,
		"a control with no box":     `<div style="height: 2000px"></div><button id=it style="display: contents" onclick="hit()">Far</button>`,
		"a flat stroke":             `<svg width=400 height=300><path id=it d="M20 20H380" stroke=black stroke-width=8 onclick="hit()" /></svg>`,
		"a stroke round its middle": `<svg width=400 height=300><path id=it d="M20 60V280H380" fill=none stroke=black stroke-width=8 onclick="hit()" /></svg>`,
	} {
		v.run(name, func(v visitor) {
			v.open(markup + `<script>var hits = 0; const hit = () => hits++</script>`)
			v.Call("browser_click", at("#it"))
			v.expect(`hits`, 1.0)
		})
	}

	v.run("an image map", func(v visitor) {
		page := v.open(`<img usemap=#plan alt="Site plan" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='300' height='100'/>">
			<map name=plan><area coords=0,0,60,100 href=/received?field=north alt=North><area shape=poly coords=240,0,300,0,300,100 href=/received?field=south alt=South></map>`)
		v.Call("browser_click", v.on(page, "South")).Has("Received south")
	})

	for _, style := range []string{"transform: scale(.45); padding: 50px; border: 9px solid", "zoom: .6; margin: 120px", "transform: rotate(20deg); margin: 90px"} {
		v.run("a cross-site frame with "+style, func(v visitor) {
			keys := v.site.Page(`<script>for (let n = 10; n < 40; n++) document.write('<button onclick="parent.postMessage(' + n + ', \'*\')">Bay ' + n + '</button>')</script>`)
			page := v.open(`<iframe width=500 height=300 style="` + style + `" src="` + v.site.Other + keys[len(v.site.URL):] + `"></iframe>
				<script>var bay = new Promise(resolve => onmessage = event => resolve(event.data))</script>`)
			v.Call("browser_click", v.on(page, "Bay 27"))
			v.expect(`bay`, 27.0)
		})
	}

	v.run("an option that is checked", func(v visitor) {
		v.open(`<div id=ripe role=option aria-checked=false onclick="ariaChecked = true">Ripe</div>`)
		v.Call("browser_check", at("#ripe"))
		v.expect(`ripe.ariaChecked`, "true")
	})

	v.run("a name that ticks", func(v visitor) {
		page := v.open(`<a href=# onclick="window.hit = true">Crash on save, opened <span id=age>now</span></a> <button id=slot>Book 10:30</button>`)
		v.evaluate(`age.textContent = '1 minute ago'; slot.textContent = 'Book 11:30'`)
		v.Call("browser_click", v.on(page, "opened now"))
		v.expect(`hit`, true)
		page = v.Call("browser_snapshot", nil)
		v.evaluate(`slot.textContent = 'Book 12:30'`)
		v.Fails("browser_click", v.on(page, "Book 11:30"), "stale_ref", "Book 12:30")
	})

	v.run("the selector of one twin in a shadow root", func(v visitor) {
		v.open(`<x-item></x-item><x-item></x-item><script>customElements.define('x-item', class extends HTMLElement {
			connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = '<button>Add</button>'; this.onclick = () => window.hit = this } })</script>`)
		selector := v.Call("browser_inspect", at("button >> nth=1")).Field("selector")
		v.Call("browser_click", harness.Args{"selector": selector})
		v.expect(`hit === document.querySelectorAll('x-item')[1]`, true)
	})
}

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/harness"
)

func TestFeaturesOfTheWebPlatform(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("a permission is refused, so the page goes on", func(v visitor) {
		v.open(`<button onclick="navigator.geolocation.getCurrentPosition(() => this.after('Found'), e => this.after('Code ' + e.code))">Shops near me</button>`)
		v.Call("browser_click", at("button"))
		v.Call("browser_wait_for_text", harness.Args{"text": "Code 1"})
	})

	v.run("an upload to showOpenFilePicker is an error that says why", func(v visitor) {
		folder := filepath.Join(v.DataDir, "files")
		if os.MkdirAll(folder, 0o700) != nil || os.WriteFile(filepath.Join(folder, "plan.txt"), []byte("beans"), 0o600) != nil {
			v.t.Fatal("can't write the file")
		}
		v.open(`<button onclick="showOpenFilePicker().catch(e => this.after(e.name))">Open plan</button>`)
		v.Fails("browser_upload", at("button", "paths", []string{"plan.txt"}), "no_effect", "Nothing was attached", "own file picker")
		v.Call("browser_wait_for_text", harness.Args{"text": "AbortError"})
	})

	v.run("a Map and a Set come back with their contents", func(v visitor) {
		v.open(`<p>Stock</p><script>var stock = {bins: new Map([['kale', 14]]), tags: new Set(['hardy'])}</script>`)
		v.Call("browser_evaluate", harness.Args{"expression": "stock"}).Has(`{"bins":{"kale":14},"tags":["hardy"]}`)
	})

	v.run("an inert field is refused, and no other is filled", func(v visitor) {
		v.open(`<div inert><label>Old name <input id=old></label></div><label>New name <input id=fresh autofocus></label>`)
		v.Fails("browser_fill", at("#old", "value", "x", "timeout_ms", 500), "not_actionable")
		v.expect(`old.value + fresh.value`, "")
	})

	v.run("a popover's button shows once it is opened, and works", func(v visitor) {
		page := v.open(`<button popovertarget=options>Options</button>
			<div popover id=options><button onclick="window.archived = true">Archive</button></div>`).Lacks("Archive")
		v.Call("browser_click", v.on(v.Call("browser_click", v.on(page, "Options")), "Archive"))
		v.expect(`window.archived`, true)
	})

	v.run("scrolling a virtual list shows every row", func(v visitor) {
		seen := v.open(`<body style="margin:0;overflow:hidden"><div id=list style="height:100vh;overflow:auto">
			<div id=rows style="height:4000px;position:relative"></div></div><script>
			list.onscroll = () => rows.innerHTML = Array.from({length: 100}, (_, i) => i)
				.filter(i => (i + 1) * 40 > list.scrollTop && i * 40 < list.scrollTop + list.clientHeight)
				.map(i => '<div style="position:absolute;top:' + i * 40 + 'px">Plot ' + i + '.</div>').join('')
			list.onscroll()</script>`).Has("more below").Lacks("Plot 99.").Text
		for range 8 {
			seen += v.Call("browser_scroll", harness.Args{"direction": "down"}).Text
		}
		for row := range 100 {
			harness.Contains(v.t, seen, fmt.Sprintf("Plot %d.", row))
		}
	})
}

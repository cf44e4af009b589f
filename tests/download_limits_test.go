package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// saver has save(count, size) download files, slowly enough that Chromium drops none.
const saver = `<script>async function save(count, size) {
	for (let n = 0; n < count; n++) {
		Object.assign(document.createElement('a'), {href: '/file?size=' + size + '&n=' + n, download: ''}).click()
		await new Promise(resolve => setTimeout(resolve, 120))
	}
}</script>`

func TestDownloadsAreBoundedByWhatWasAskedFor(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(harness.Settings{"MAX_DOWNLOAD_BYTES": "1000", "MAX_ACTION_DOWNLOADS": "20"})), site.Start(t)
	web.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.FormValue("size"))
		w.Header().Set("Content-Disposition", "attachment; filename=x.bin")
		fmt.Fprint(w, strings.Repeat("x", size))
	})
	pushy := web.Page(saver + `<script>save(8, 1)</script>`)
	button := func(call string) string { return web.Page(saver + `<button onclick="` + call + `">Save</button>`) }
	const unasked, asked = "no action asked for were dropped", "SPYGLASS_MAX_ACTION_DOWNLOADS (20)"

	for i, c := range []struct {
		name, page, click string
		clicks, kept      int
		notice            string
	}{
		{name: "files unasked", page: pushy, kept: 5, notice: unasked},
		{name: "bytes unasked", page: web.Page(saver + `<script>save(3, 400)</script>`), kept: 2, notice: unasked},
		{name: "a page that reloads itself", page: web.Page(saver + `<script>save(2, 1).then(() => location.reload())</script>`), kept: 5, notice: unasked},
		{name: "a link to another site", page: web.Page(`<a href="` + strings.Replace(pushy, web.URL, web.Other, 1) + `">Go</a>`), click: "a", clicks: 1, kept: 5, notice: unasked},
		{name: "a click for many", page: button("save(15, 500)"), click: "button", clicks: 1, kept: 15},
		{name: "a click for too many", page: button("save(23, 1)"), click: "button", clicks: 1, kept: 20, notice: asked},
		{name: "many clicks", page: web.Page(`<a href="/file?size=1000">Save</a>`), click: "a", clicks: 22, kept: 22},
	} {
		t.Run(c.name, func(t *testing.T) {
			v, folder := visit(t, server, []string{"default", "private"}[i%2]), filepath.Join(server.DataDir, "downloads")
			told := v.goTo(c.page).Text
			for range c.clicks {
				told += v.click(c.click).Text
			}
			harness.Eventually(t, "the downloads, and word of those that were dropped", func() bool {
				// Looking around asks for nothing.
				if reply, err := v.Try("browser_scroll", v.with(nil)); err == nil {
					told += reply.Text
				} else {
					told += err.Error()
				}
				return strings.Contains(told, c.notice) && strings.Count(string(v.do("browser_downloads", nil).JSON), `"state":"completed"`) >= c.kept
			})
			if c.notice == "" {
				harness.Lacks(t, told, "dropped")
			}
			harness.Eventually(t, "only the kept files to be left", func() bool {
				files, _ := os.ReadDir(folder)
				return len(files) == c.kept
			})
			v.do("browser_close", nil)
			if err := os.RemoveAll(folder); err != nil {
				t.Fatal(err)
			}
		})
	}
}

package tests

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

type runFile struct {
	Name, Path, URL string
	Bytes           int
}

// content checks that a file is where its run said, on the disk and at its route.
func (f runFile) content(t *testing.T, server *harness.Server) string {
	t.Helper()
	stored, err := os.ReadFile(f.Path)
	if served := server.HTTP(http.MethodGet, f.URL, "").Body; err != nil || len(stored) != f.Bytes || served != string(stored) {
		t.Fatalf("%+v: %d bytes are stored and %d served: %v", f, len(stored), len(served), err)
	}
	return string(stored)
}

// exportDesk serves a page of downloads.
func exportDesk(t *testing.T) (web *site.Site, open string) {
	web = site.Start(t)
	web.HandleFunc("/export/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+r.PathValue("name")+".csv")
		if r.PathValue("name") == "broken" {
			w.Header().Set("Content-Length", "100000")
		}
		fmt.Fprint(w, "rows of ", r.PathValue("name"))
	})
	return web, "await browser.goto('" + web.Page(`<title>Exports</title><a href="/export/orders">Orders</a> <a href="/export/stock" target="_blank">Stock</a>
		<a href="/export/broken">Broken</a> <button>Idle</button>
		<button onclick="if (confirm('Sure?')) location = '/export/all'">All</button>
		<button onclick="setTimeout(() => location = '/export/late', 400)">Late</button>`) + "');\n"
}

func TestAScriptDownloadsAndSavesFiles(t *testing.T) {
	t.Parallel()
	server := startForScripts(t)
	web, open := exportDesk(t)
	for _, test := range []struct{ statements, name, starts string }{
		{`return browser.download('text=Orders');`, "orders.csv", "rows of orders"},
		{`await browser.click('text=Stock'); return browser.download('text=Orders');`, "orders.csv", "rows of orders"},
		{`return browser.download('text=Stock');`, "stock.csv", "rows of stock"},
		{`return browser.download('text=Late');`, "late.csv", "rows of late"},
		{`await browser.click('text=All'); await browser.dialog(true); return browser.download();`, "all.csv", "rows of all"},
		{`await browser.download('text=Orders'); await browser.goto('` + web.URL + `/export/direct'); return browser.download();`, "direct.csv", "rows of direct"},
		{`return browser.download('text=Late', { slow: true, expect: { text: 'Orders' } });`, "late.csv", "rows of late"},
		{`return browser.pdf();`, "page.pdf", "%PDF"},
		{`await browser.pdf({ name: 'bill' }); return browser.pdf({ name: 'bill.pdf', landscape: true });`, "bill (2).pdf", "%PDF"},
		{`return browser.screenshot({ selector: 'text=Idle' });`, "page.png", "\x89PNG"},
		{`return browser.screenshot({ name: 'all.jpg', full_page: true });`, "all.jpg", "\xff\xd8"},
	} {
		var got struct{ Output runFile }
		server.Call("script_trial", trial(open+test.statements)).Decode(&got)
		if content := got.Output.content(t, server); got.Output.Name != test.name || !strings.HasPrefix(content, test.starts) {
			t.Errorf("%s gave %s, which holds %.20q", test.statements, got.Output.Name, content)
		}
	}
	for statements, want := range map[string]string{
		`await browser.download('text=Idle', { timeout_ms: 300 });`:                                                        "No download started",
		`await browser.download('text=Orders'); await browser.download(null, { timeout_ms: 300 });`:                        "No download started",
		`await browser.download('text=Orders', { expect: { text: 'Done' }, timeout_ms: 1000 });`:                           "no_effect",
		`await browser.click('text=Orders'); await browser.download(null, { expect: { text: 'Done' }, timeout_ms: 300 });`: "no_effect",
		`await browser.setViewport(400, 400, { expect: { text: 'Done' }, timeout_ms: 300 });`:                              "no_effect",
		`await browser.download('text=Broken');`:                                                                           `"broken.csv" failed`,
		`await browser.download('text=All');`:                                                                              "dialog_open",
		`await browser.pdf({ name: '../bill.pdf' });`:                                                                      "only a file's name",
		`await browser.screenshot({ path: 'page.png' });`:                                                                  `no argument "path"`,
		`await browser.call('browser_pdf', { path: 'bill.pdf' });`:                                                         "forbidden",
	} {
		server.Fails("script_trial", trial(open+statements), "script_failed", want)
	}
}

func TestARunsFilesAreInItsResult(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, onLoopback(harness.Settings{"LOG_LEVEL": "debug"}))
	web, open := exportDesk(t)
	// The second half of this download comes only once the script has returned, and the run is waiting for it.
	web.HandleFunc("/slow.csv", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, strings.Repeat("a", 4096))
		_ = http.NewResponseController(w).Flush()
		harness.Eventually(t, "the run waits", func() bool {
			return r.Context().Err() != nil || strings.Contains(server.Output(), "browser_await_downloads started")
		})
		fmt.Fprint(w, "end")
	})
	var result struct {
		Files    []runFile
		Warnings []string
	}
	reply := server.Call("script_trial", trial(open+`await browser.pdf(); await browser.call('browser_close');`+open+
		`await browser.click('text=All'); await browser.dialog(true); await browser.goto('`+web.URL+`/slow.csv');`))
	if reply.Decode(&result); len(result.Files) != 3 || len(result.Warnings) > 0 {
		t.Fatalf("got %+v", result)
	}
	for i, end := range []string{"%%EOF\n", "rows of all", "aend"} {
		if reply.Has(result.Files[i].Path); !strings.HasSuffix(result.Files[i].content(t, server), end) {
			t.Errorf("%s doesn't end in %q", result.Files[i].Name, end)
		}
	}

	server.Fails("script_trial", trial(open+`await browser.click('text=Broken');`), "script_failed", `"broken.csv" failed`)
	server.Call("script_trial", trial(open+`await browser.download('text=Broken').catch(() => {});`))

	server.Call("script_save", harness.Args{"name": "export", "source": trial(open + `await browser.click('text=Orders');`)["source"]})
	_, path, _ := strings.Cut(strings.TrimSpace(harness.Run(t, server.Settings, "script", "run", "export").Stderr), "file: ")
	if content, err := os.ReadFile(path); string(content) != "rows of orders" {
		t.Errorf("%s holds %q: %v", path, content, err)
	}
}

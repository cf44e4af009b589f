package tests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/openapi"
	"spyglass/tests/harness"
)

// manualSite serves pages by their paths. "redirect TARGET" and "status NUMBER" stand for those replies, and ORIGIN for its address.
type manualSite struct {
	url string

	mu    sync.Mutex
	asked []string
}

func startManual(t *testing.T, pages map[string]string) *manualSite {
	t.Helper()
	s := &manualSite{}
	s.url = serving(t, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		again := slices.Contains(s.asked, r.URL.Path)
		s.asked = append(s.asked, r.URL.Path)
		s.mu.Unlock()
		page, exists := pages[r.URL.Path]
		page = strings.ReplaceAll(page, "ORIGIN", "http://"+r.Host)
		var status int
		_, _ = fmt.Sscanf(page, "status %d", &status)
		switch target, redirects := strings.CutPrefix(page, "redirect "); {
		case redirects:
			http.Redirect(w, r, target, http.StatusFound)
		case status != 0 && (status != http.StatusTooManyRequests || !again):
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(status)
		case !exists:
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, ".gz"):
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			fmt.Fprint(packer, page)
			_ = packer.Close()
			_, _ = packed.WriteTo(w)
		default:
			fmt.Fprint(w, page)
		}
	})
	return s
}

func (s *manualSite) requests() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.asked, "\n") + "\n"
}

func TestACrawlMapsASiteWithinItsRules(t *testing.T) {
	t.Parallel()
	s := startManual(t, map[string]string{
		"/robots.txt": "\ufeffDisallow: /stray\r\nNonsense here\r\nUser-agent: *\r\nDisallow: /docs/private # Ours.\r\nDisallow: /*.secret$\r\nSitemap: ORIGIN/maps.xml\r\n",
		"/maps.xml":   `<?xml version="1.0" encoding="ISO-8859-1"?><sitemapindex><sitemap><loc>ORIGIN/one.xml.gz</loc></sitemap></sitemapindex>`,
		"/one.xml.gz": `<urlset><url><loc> ORIGIN/docs/mapped </loc></url><url><loc>ORIGIN/shop</loc></url></urlset>`,
		"/llms.txt":   "# Docs\n\n- [Listed](/docs/listed): for models",
		"/docs":       "redirect /docs/",
		"/docs/": `<title>Home</title><nav><a href=a#x>A</a> <a href=a?utm_source=x>A</a> <a href=index.html>Home</a></nav><p>Welcome. <a href=private/1>1</a> <a href=x.secret>2</a> <a href=/docs-old/>3</a>` +
			`<a href=gone>4</a> <a href=sneak>5</a> <a href=away>6</a> <a href=old/1>7</a> <a href=logo.png>8</a> <a href=leave rel=nofollow>9</a> <a href=busy>10</a>`,
		"/docs/a": `<title>Page A</title><p>First. <a href=b>B</a>`, "/docs/b": `<title>Page B</title><p>Second.`,
		"/docs/mapped": `<title>Mapped</title><p>Third.`, "/docs/listed": `<title>Listed</title><p>Fourth.`,
		"/docs/sneak": "redirect /docs/private/2", "/docs/away": "redirect /shop", "/docs/busy": "status 429",
	})
	server := harness.Start(t, fetching(nil))
	var progress []string
	result, err := server.Client.Call(openapi.WithProgress(t.Context(), func(message string) { progress = append(progress, message) }),
		"crawl_site", harness.Args{"url": s.url + "/docs", "exclude": []string{"/old/*"}})
	if err != nil || progress == nil {
		t.Fatalf("got %v, with the progress %v", err, progress)
	}
	harness.Contains(t, result.Text, "Read 6 pages.", s.url+"/docs/a Page A\n"+s.url+"/docs/b Page B\n"+s.url+"/docs/busy\n", "Listed\n", "Mapped",
		"2 links, forbidden by robots.txt", "2 links, outside /docs/", "1 link, left out by", "Not read whole: 3 pages")
	harness.Contains(t, string(result.JSON), `/docs/gone","reason":"HTTP 404.`, `/docs/sneak","reason":"robots.txt forbids`)
	harness.Lacks(t, s.requests(), "private", "secret", "/shop", "old", "logo", "leave", "index.html")
	if strings.Count(s.requests(), "/docs/a\n") != 1 {
		t.Errorf("it asked for:\n%s", s.requests())
	}

	args := harness.Args{"url": s.url + "/docs/", "include": []string{"/a", "/b"}, "max_pages": 2, "max_chars": 60}
	first, before := server.Call("crawl_site", args).Has("Read 2 pages."), s.requests()
	args["cursor"], args["max_chars"] = first.Field("cursor"), 1000
	if server.Call("crawl_site", args).Has("/docs/a Page A"); s.requests() != before || first.Field("unread") == 0.0 {
		t.Errorf("the cursor crawled again, or no page was left: %s", first.JSON)
	}

	server.Fails("crawl_site", fetchArgs(s.url+"/docs/private/"), "blocked", "robots.txt")
	server.Fails("crawl_site", fetchArgs(s.url+"/nothing"), "fetch_failed", "HTTP 404")
	server.Fails("crawl_site", fetchArgs(startManual(t, map[string]string{"/robots.txt": "status 500"}).url), "fetch_failed", "robots.txt")
	server.Fails("crawl_site", harness.Args{"url": s.url, "max_pages": 1001}, "invalid_argument", "1000")
	harness.Start(t, harness.Settings{"BROWSER_MODE": "disabled"}).Fails("crawl_site", fetchArgs(s.url), "blocked", "SPYGLASS_ALLOW_PRIVATE_NETWORK")
}

func TestACrawlGoesWhereItsQueryLeads(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"/care": `<h1>Care</h1><a href=/lime>Descaling</a>`, "/lime": `<title>Lime</title><h1>Limescale</h1><p>Descale the <a href=/1>kettle</a> monthly.` + allotmentProse + allotmentProse}
	for i := range 100 {
		pages["/"] += fmt.Sprintf("<p><a href=/%d>Chapter %[1]d</a>", i)
		pages[fmt.Sprint("/", i)] = fmt.Sprintf("<p>Chapter %d is about toasters.", i)
	}
	pages["/"] += "<a href=/care>Kettle care</a>"
	s, server := startManual(t, pages), harness.Start(t, fetching(nil))
	ask := func(query string) string {
		return server.MCP(harness.Revision2025, "?toolsets=web").Call("crawl_site", harness.Args{"url": s.url, "query": query, "max_pages": 9})
	}
	harness.Contains(t, ask("How often do I descale a kettle?"), "--- "+s.url+"/lime Lime\n# Limescale\n\nDescale the kettle monthly.", "as max_pages was reached")
	harness.Contains(t, ask("warranty"), "No passage")
}

func TestACrawlKeepsTheDelayThatASiteAsksFor(t *testing.T) {
	t.Parallel()
	s := startManual(t, map[string]string{"/robots.txt": "User-agent: spyglass\nCrawl-delay: 0.4\n\nUser-agent: *\nDisallow: /", "/": "<p><a href=a>A</a> <a href=b>B</a>"})
	server := harness.Start(t, fetching(nil))
	started := time.Now()
	server.Call("crawl_site", fetchArgs(s.url))
	if took, gaps := time.Since(started), strings.Count(s.requests(), "\n")-2; took < time.Duration(gaps)*400*time.Millisecond || gaps < 3 {
		t.Errorf("%v for:\n%s", took, s.requests())
	}
}

func TestACrawlSaysAtOnceThatADelayIsTooLong(t *testing.T) {
	t.Parallel()
	s := startManual(t, map[string]string{"/robots.txt": "User-agent: *\nCrawl-delay: 86400", "/docs/intro": `<p><a href="x?id=1;s=2">A</a> <a href="x?id=2;s=2">B</a>`})
	harness.Start(t, fetching(nil)).Call("crawl_site", fetchArgs(s.url+"/docs/intro")).Has("Read 1 page.", "2 more pages, as robots.txt asks for 24h")
}

func TestAStartIsAFolderIfAnythingIsListedBeneathIt(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	for name, listing := range map[string]string{
		"/sitemap.xml": "<urlset><url><loc>/docs/install</loc></url></urlset>",
		"/llms.txt":    "[Install](/docs/install)",
	} {
		s := startManual(t, map[string]string{
			name: listing, "/docs": `<p><a href=/pricing>Prices</a>`, "/docs/install": "<title>Install</title><p>Unpack it.", "/pricing": "<title>Pricing</title><p>Free.",
		})
		server.Call("crawl_site", fetchArgs(s.url+"/docs")).Has("Read 2 pages", "Install").Lacks("Pricing")
	}
	server.Fails("crawl_site", fetchArgs("http://127.0.0.1/"+strings.Repeat("a", 16<<10)), "invalid_argument", "longer than")
}

func TestTheCrawlCommandWritesAFolder(t *testing.T) {
	t.Parallel()
	s := startManual(t, map[string]string{
		"/":                 `<title>Home</title><p><a href=guide/start.html>1</a> <a href=guide/start>2</a> <a href="a/..%2f..%2f..%2fescape">3</a> <a href=gone>4</a>`,
		"/guide/start.html": "<h1>Start</h1>", "/guide/start": "<h1>Twin</h1>", "/a/../../../escape": "<h1>Inside</h1>",
	})
	folder := filepath.Join(t.TempDir(), "pages")
	outcome := harness.Run(t, fetching(nil), "crawl", s.url, folder)
	harness.Contains(t, outcome.Stdout+outcome.Stderr, "Wrote 4 pages", "/gone: HTTP 404")
	var texts string
	for _, name := range []string{"index.md", "guide/start.md", "guide/start-2.md", "a/_/_/_/escape.md"} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if texts += string(text); err != nil {
			t.Error(err)
		}
	}
	harness.Contains(t, texts, `url: "`+s.url+`/guide/start.html"`, "# Start", "# Twin", "# Inside")
	harness.Contains(t, harness.Run(t, fetching(nil), "crawl", s.url, folder).Stderr, "not empty")
	harness.Contains(t, harness.Run(t, fetching(nil), "crawl", s.url, "--query", "welcome").Stdout, "No passage")
}

package tests

import (
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// fetching are the settings of a server that may reach the tests' sites, and has no browser.
func fetching(more harness.Settings) harness.Settings {
	settings := harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost", "BROWSER_MODE": "disabled"}
	maps.Copy(settings, more)
	return settings
}

// serving starts a site that gives every request to handler, and returns its address.
func serving(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func servingBytes(t *testing.T, status int, contentType, body string) string {
	t.Helper()
	return serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func fetchArgs(url string) harness.Args { return harness.Args{"url": url} }

const kettleManual = `<title>Kettle manual</title><nav><a href="/shop">Shop</a></nav><main><h1>Kettle</h1>
<h2>Filling</h2><p>Fill the kettle with fresh water up to the mark, and never above it, or it will spit when it boils.</p>
<h2>Care</h2><h3>Limescale</h3><p>Descale it once a month with vinegar, as <a href="/care/descaling">the guide</a> shows in more detail.</p>
<pre><code class="language-sh">kettle --rinse

kettle --dry</code></pre>
<h2>Sizes</h2><table><tr><th>Model<th>Litres<tr><td>Small<td>1<tr><td>Large<td>2</table></main><footer>Imprint</footer>`

func TestFetchGivesTheMainContentAsMarkdown(t *testing.T) {
	t.Parallel()
	server, origin := harness.Start(t, fetching(nil)), servingBytes(t, http.StatusOK, "text/html", kettleManual)
	reply := server.Call("fetch_url", fetchArgs(origin)).Lacks("Shop", "Imprint").
		Has("Kettle manual\n"+origin, "### Limescale", "[the guide]("+origin+"/care/descaling)", "```sh\nkettle --rinse", "| Large | 2 |")
	if reply.Field("status") != 200.0 || reply.Field("rendered") != false || reply.Field("title") != "Kettle manual" {
		t.Errorf("got %s", reply.JSON)
	}
	server.Call("fetch_url", harness.Args{"url": strings.TrimPrefix(origin, "http://"), "full": true}).Has("Shop", "Imprint")

	server.Call("fetch_url", harness.Args{"url": origin, "query": "How often is descaling needed?"}).
		Has("# Kettle\n\n## Care\n\n### Limescale\n\nDescale it once", "kettle --rinse\n\nkettle --dry\n```").Lacks("Filling", "Litres")
	server.Call("fetch_url", harness.Args{"url": origin, "query": "warranty"}).Has("No passage", "Filling; Care; Limescale")

	server.Call("fetch_url", harness.Args{"url": origin, "query": "imprint"}).Has("Imprint")

	harness.Contains(t, server.MCP(harness.Revision2025, "?toolsets=web").Call("fetch_url", fetchArgs(origin)), "## Sizes")
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusNotFound, "text/html", "<p>No such kettle</p>"))).Has("HTTP 404 Not Found", "No such kettle")
}

func TestACursorContinuesFromTheCopyAlreadyFetched(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	lines := strings.Repeat("A line of the text.\n", 50)
	origin := serving(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, lines, "visit ", visits.Add(1)) })
	server := harness.Start(t, fetching(nil))

	var whole, last string
	for args := (harness.Args{"url": origin, "max_chars": 300, "cursor": ""}); args["cursor"] != nil; {
		last = args["cursor"].(string)
		reply := server.Call("fetch_url", args)
		whole += reply.Field("markdown").(string)
		if args["cursor"] = reply.Field("cursor"); args["cursor"] != nil {
			reply.Has("more characters", args["cursor"].(string))
		}
	}
	if whole != lines+"visit 1" || visits.Load() != 1 {
		t.Errorf("after %d visits: %q", visits.Load(), whole)
	}
	server.Fails("fetch_url", harness.Args{"url": origin + "/other", "cursor": last}, "invalid_argument", "another page")
	server.Fails("fetch_url", harness.Args{"url": origin, "cursor": "2"}, "invalid_argument", "not a cursor")
	harness.Start(t, fetching(nil)).Fails("fetch_url", harness.Args{"url": origin, "cursor": last}, "invalid_argument", "changed")
}

func TestFetchDecodesEachCharset(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	encode := func(charset, text string) string {
		encoding, _ := htmlindex.Get(charset)
		encoded, err := encoding.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	check := func(contentType, body, want string) {
		if got := server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, contentType, body))).Field("markdown"); got != want {
			t.Errorf("%s: got %q, want %q", contentType, got, want)
		}
	}
	for charset, text := range map[string]string{"Shift_JIS": "日本語の文章", "GBK": "简体中文", "EUC-KR": "한국어 문장", "windows-1251": "Русский текст"} {
		check("text/html; charset="+charset, encode(charset, "<p>"+text), text)
		check("text/plain; charset="+charset, encode(charset, text), text)
		check("text/html", encode(charset, `<meta charset="`+charset+`"><p>`+text), text)
	}
	check("text/html", encode("utf-16le", "\ufeff<p>Größe"), "Größe")
	check("text/plain", encode("utf-16be", "\ufeffGröße"), "Größe")
	lateAccent := `"` + strings.Repeat("a", 2000) + `é"`
	check("application/json", lateAccent, lateAccent)
	longHead := "<style>" + strings.Repeat(" ", 2000) + "</style>"
	check("text/html", longHead+"<p>Café", "Café")
	check("text/html", longHead+"<!-- \xff --><p>Crème brûlée", "Crème brûlée")
	check("text/html", encode("windows-1251", longHead+`<meta charset="windows-1251"><p>Русский текст`), "Русский текст")
	check("text/html", encode("windows-1252", longHead+"<p>Café noir"), "Café noir")
	check("text/csv", encode("windows-1252", "Café,3 €\n"), "Café,3 €\n")
}

func TestFetchUnpacksABodyUpToTheLimit(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(harness.Settings{"WEB_MAX_BYTES": "100000"}))
	for coding, pack := range map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"br":   func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) },
		"zstd": func(w io.Writer) io.WriteCloser { packer, _ := zstd.NewWriter(w); return packer },
	} {
		origin := serving(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			w.Header().Set("Content-Encoding", coding)
			packer := pack(w)
			defer packer.Close()
			fmt.Fprint(packer, "unpacked ")
			// Four gigabytes, unless the reader hangs up.
			for megabyte := 0; r.URL.Path == "/bomb" && megabyte < 4096 && r.Context().Err() == nil; megabyte++ {
				fmt.Fprint(packer, strings.Repeat("a", 1<<20))
				_ = http.NewResponseController(w).Flush()
			}
		})
		server.Call("fetch_url", fetchArgs(origin)).Has("unpacked").Lacks("cut")
		reply := server.Call("fetch_url", harness.Args{"url": origin + "/bomb", "max_chars": 2_000_000}).Has("cut at 100000 bytes (SPYGLASS_WEB_MAX_BYTES)")
		if got := len(reply.Field("markdown").(string)); got != 100_000 {
			t.Errorf("%s: got %d bytes", coding, got)
		}
	}
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "text/plain", strings.Repeat("a", 100_000)))).Lacks("cut at")
	server.Fails("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/pdf", site.PDF("Big", strings.Repeat("a", 100_000)))), "too_large", "SPYGLASS_WEB_MAX_BYTES")
}

func TestABodyThatNeverEndsIsCutAtTheDeadline(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(harness.Settings{"WEB_TIMEOUT_MS": "2000"}))
	origin := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/silent" {
			fmt.Fprint(w, "<p>The first words.</p>")
			_ = http.NewResponseController(w).Flush()
		}
		if r.URL.Path == "/broken" {
			panic(http.ErrAbortHandler)
		}
		<-r.Context().Done()
	})
	server.Call("fetch_url", fetchArgs(origin)).Has("The first words.", "was cut", "SPYGLASS_WEB_TIMEOUT_MS")
	server.Call("fetch_url", fetchArgs(origin+"/broken")).Has("The first words.", "broke off")
	server.Fails("fetch_url", fetchArgs(origin+"/silent"), "timeout", "SPYGLASS_WEB_TIMEOUT_MS")
}

func TestFetchReadsTextAndDescribesTheRest(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	for contentType, body := range map[string]string{
		"application/json": `{"a": "<b>1</b>"}`, "text/plain": "1 < 2\n  *indented*", "text/markdown": "# Title\n\n- item", "application/atom+xml": "<feed/>",
	} {
		if got := server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, contentType, body))).Field("markdown"); got != body {
			t.Errorf("%s: got %q", contentType, got)
		}
	}
	for contentType, start := range map[string]string{"image/png": "\x89PNG\r\n\x1a\n", "application/zip": "PK\x03\x04"} {
		for _, repeats := range []int{10, 10_000} {
			body := start + strings.Repeat("BYTES\x00", repeats)
			server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, contentType, body))).Has(fmt.Sprintf("%s, %d bytes", contentType, len(body))).Lacks("BYTES")
		}
	}
	server.Fails("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "text/html", strings.Repeat("<div>", 100_000))), "unreadable", "nested")
}

func TestFetchReadsAPDF(t *testing.T) {
	t.Parallel()
	server, report := harness.Start(t, fetching(nil)), site.PDF("Annual report", "Sales rose.", "Costs fell.")
	for _, contentType := range []string{"application/pdf", "application/octet-stream"} {
		server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, contentType, report))).Has("Annual report\n", "## Page 1\n\nSales rose.\n\n## Page 2\n\nCosts fell.")
	}
	key := "<" + strings.Repeat("ab", 32) + ">"
	locked := strings.Replace(report, "/Info", "/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O "+key+" /U "+key+" >> /Info", 1)
	for body, cause := range map[string]string{locked: "encrypted", report[:40]: "damaged", "<p>Sign in</p>": "damaged", site.PDF("Scan", ""): "no text"} {
		server.Fails("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/pdf", body)), "unreadable", cause)
	}
}

func TestTheFetchCommandNeedsNoServer(t *testing.T) {
	t.Parallel()
	origin := servingBytes(t, http.StatusOK, "text/html", kettleManual)
	for _, c := range []struct {
		settings harness.Settings
		args     []string
		exitCode int
		prints   string
	}{
		{fetching(nil), []string{origin}, 0, "## Sizes"},
		{fetching(nil), []string{origin, "--query", "vinegar", "--json"}, 0, `"markdown":"# Kettle\n\n## Care`},
		{fetching(nil), []string{servingBytes(t, http.StatusGone, "text/plain", "Sold")}, 1, "HTTP 410"},
		{nil, []string{origin}, 1, "SPYGLASS_ALLOW_PRIVATE_NETWORK"},
		{nil, []string{"http://"}, 2, "not a web address"},
		{harness.Settings{"BLOCKED_DOMAINS": "https://example.com"}, []string{origin}, 2, "SPYGLASS_BLOCKED_DOMAINS"},
	} {
		outcome := harness.Run(t, c.settings, append([]string{"fetch"}, c.args...)...)
		if outcome.ExitCode != c.exitCode || !strings.Contains(outcome.Stdout+outcome.Stderr, c.prints) {
			t.Errorf("%v: got %+v", c.args, outcome)
		}
	}
}

func TestACommandCannotReachTheServerBesideIt(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	outcome := harness.Run(t, harness.Settings{"DATA_DIR": server.DataDir, "ALLOW_PRIVATE_NETWORK": "true"}, "fetch", server.URL+"/healthz")
	harness.Contains(t, outcome.Stderr, "own port")
}

func TestAQuerySaysWhatWasNeverSearched(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	pages := append([]string{"Sales rose.", ""}, slices.Repeat([]string{"Nothing new."}, 1998)...)
	report := servingBytes(t, http.StatusOK, "application/pdf", site.PDF("Report", append(pages, "Costs fell.")...))
	for query, found := range map[string]string{"sales": "Sales rose.", "costs": "No passage"} {
		server.Call("fetch_url", harness.Args{"url": report, "query": query}).Has(found, "cut after 2000 of its 2001 pages", "1 page of the PDF gave no text")
	}
	long := servingBytes(t, http.StatusOK, "text/html", "<p>Sales rose."+strings.Repeat("</html>", 1_000_000)+"<p>Costs fell.")
	server.Call("fetch_url", harness.Args{"url": long, "query": "costs"}).Has("No passage", "cut after 1000000 tags")
}

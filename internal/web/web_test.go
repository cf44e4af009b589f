package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/child"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/readable"
)

func TestMain(m *testing.M) {
	child.Dispatch(readable.HTMLProgram)
	m.Run()
}

func TestRegions(t *testing.T) {
	for region, want := range map[string]string{
		"de": "de-DE de-de", "JP": "ja-JP jp-jp", "uk": "en-GB uk-en", "us-en": "en-US us-en", "en-us": "en-US us-en", "fr-CA": "fr-CA ca-fr", "ca-fr": "fr-CA ca-fr", "wt-wt": " wt-wt",
		"in": "hi-IN in-en", "sa": "ar-SA xa-ar", "si": "sl-SI sl-sl", "ke": "sw-KE wt-wt",
	} {
		q, err := Search{Query: "tea", Region: region}.check()
		if got := q.locale() + " " + duckDuckGoRegion(q); err != nil || got != want {
			t.Errorf("%s: got %q, %v", region, got, err)
		}
	}
}

func TestIsShell(t *testing.T) {
	notice := strings.Repeat("We ship worldwide. ", 10)
	for _, c := range []struct {
		source, markdown string
		want             bool
	}{
		{`<div id="x"></div><script src="app.js"></script>`, "", true},
		{`<meta http-equiv="refresh" content="0; url=/new">`, "Moved", true},
		{`<p>…</p><div id="root"> </div><script></script>`, notice, true},
		{`<p>…</p><script></script>`, notice, false},
		{`<p>Short, and all there is.</p>`, "Short, and all there is.", false},
		{`<div id="root"></div><script></script>`, strings.Repeat(notice, 5), false},
	} {
		if isShell(c.source, c.markdown) != c.want {
			t.Errorf("%s with %d bytes of text: want %v", c.source, len(c.markdown), c.want)
		}
	}
}

func TestTheCacheIsBoundedInSizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kept := newCache[int](time.Minute, 2*entryOverhead)
		has := func(key string) bool { _, found := kept.get(key); return found }
		for _, key := range []string{"a", "b", "c"} {
			kept.put(key, 0, 0)
		}
		if has("a") || !has("b") || !has("c") {
			t.Errorf("when full it holds %v", kept.entries)
		}
		time.Sleep(time.Minute + 1)
		if has("c") || kept.bytes != 0 {
			t.Errorf("after its lifetime it holds %v", kept.entries)
		}
	})
}

func TestTooManyWaitingSearchesAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, outcomes := &engine{}, make(chan error)
		const fitting = int(maxQueueWait/engineSpacing) + 1
		for range fitting + 1 {
			go func() { outcomes <- e.awaitTurn(context.Background()) }()
		}
		refused := 0
		for range fitting + 1 {
			if fault.CodeOf(<-outcomes) == fault.Busy {
				refused++
			}
		}
		if refused != 1 {
			t.Errorf("%d were refused", refused)
		}
	})
}

// BenchmarkFetch shows how time and the server's memory grow with a page: the second is ten times the first.
func BenchmarkFetch(b *testing.B) {
	const section = `<h2>Heading</h2><p>A sentence of the page, with <a href="/x">a link</a>, that is long enough to be taken for prose.</p>` +
		`<ul><li>One<li>Two</ul><pre>code()</pre><table><tr><th>a<th>b<tr><td>1<td>2</table>`
	reader := readable.NewHTMLReader()
	defer reader.Close()
	client, err := New(Options{HTML: reader, Guard: egress.New(egress.Policy{AllowPrivate: true}, new(activity.Stream)), Timeout: time.Minute, MaxBytes: 20_000_000})
	if err != nil {
		b.Fatal(err)
	}
	for _, sections := range []int{2000, 20_000} {
		page := []byte(strings.Repeat(section, sections))
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = w.Write(page)
		}))
		b.Run(fmt.Sprintf("%dkB", len(page)/1000), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := client.Fetch(b.Context(), Fetch{URL: site.URL}); err != nil {
					b.Fatal(err)
				}
			}
		})
		site.Close()
	}
}

package readable

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	asArticle = `<meta property="og:type" content="article">`
	around    = `<header><a href="/">MASTHEAD</a></header><nav><a href="/a">MENU</a></nav>%s` +
		`<div class="cookieNotice">CONSENT</div><footer>FOOTER, with a line of small print that is as long as any sentence on the page.</footer>`
)

// prose is count paragraphs that each hold the word.
func prose(word string, count int) string {
	return strings.Repeat("<p>"+word+" is part of a sentence that runs on for long enough to be taken for the real thing, as prose does.</p>", count)
}

func read(t *testing.T, page string, full bool) Document {
	t.Helper()
	document, err := readHTML(page, Options{Base: "https://example.com/guide/intro", Full: full})
	if err != nil {
		t.Fatal(err)
	}
	return document
}

// In these pages, lower-case markers are content and upper-case ones are clutter.
func TestMainContent(t *testing.T) {
	for _, c := range []struct{ name, body, keeps, drops string }{
		{"an article", asArticle + `<article><h1>headline</h1><p class="byline">BYLINE</p>` + prose("story", 6) + `<div class="share-bar">SHARE</div>` +
			`<ul><li><a href="/x">TEASER</a></ul></article><aside>` + prose("SIDEBAR", 2) + `</aside><div id="comments">` + prose("COMMENT", 12) + `</div>`,
			"headline story", "BYLINE SHARE TEASER SIDEBAR COMMENT"},
		{"a thread", `<main><h1>topic</h1><div class="comment"><b class="author">alice</b>` + prose("question", 9) + `</div>` +
			`<div class="comment">` + prose("answer", 1) + `</div></main>`, "topic alice question answer", ""},
		{"a question with long answers", `<main><h1>topic</h1><div class="q">` + prose("question", 5) + `</div><div class="a">` + prose("answer", 60) + `</div></main>`,
			"question answer", ""},
		{"a listing", `<main><h1>lamps</h1><ul>` + strings.Repeat(`<li><a href="/p">desk-lamp</a> <span>$20</span></li>`, 20) + `</ul>` + prose("blurb", 1) + `</main>`,
			"lamps desk-lamp $20 blurb", ""},
		{"a page builder", strings.Repeat(`<div class="builder-widget">`+prose("story", 1)+`</div>`, 8), "story", ""},
		{"a manual whose subjects sound like clutter", `<main><h1>manual</h1>` + prose("intro", 30) + `<section id="cookie-objects"><h2>cookies</h2><p>jar</p></section>` +
			`<pre><span class="comment">remark</span> <span class="nav">token</span></pre><aside role="note">caveat</aside></main>`, "intro cookies jar remark token caveat", ""},
		{"a manual whose anchors sound like clutter", `<main><h1>manual</h1>` + prose("intro", 30) + `<h2><a class="toc-backref" href="#1">question</a></h2><div id="ROW-FILTER">` + prose("rows", 1) + `</div></main>`,
			"question rows", ""},
		{"hidden text", `<main>` + prose("story", 3) + `<p hidden>HIDDEN</p><p style="display: none">UNSEEN</p><noscript>NOSCRIPT</noscript>` +
			`<div role="tabpanel" hidden>panel</div></main>`, "story panel", "HIDDEN UNSEEN NOSCRIPT"},
		{"a page for readers without scripts", `<div id="app"></div><noscript>` + prose("story", 8) + `</noscript>`, "story", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			markdown := read(t, fmt.Sprintf(around, c.body), false).Markdown
			for word := range strings.FieldsSeq(c.keeps) {
				if !strings.Contains(markdown, word) {
					t.Errorf("lost %q:\n%.500s", word, markdown)
				}
			}
			for word := range strings.FieldsSeq(c.drops + " MASTHEAD MENU CONSENT FOOTER") {
				if strings.Contains(markdown, word) {
					t.Errorf("kept %q:\n%.500s", word, markdown)
				}
			}
		})
	}
}

func TestFullKeepsTheRest(t *testing.T) {
	document := read(t, "<title> A\n title </title>"+fmt.Sprintf(around, prose("story", 3)), true)
	if document.Title != "A title" || !strings.Contains(document.Markdown, "[MENU](https://example.com/a)") || !strings.Contains(document.Markdown, "FOOTER") {
		t.Errorf("got %+v", document)
	}
}

func TestMarkdown(t *testing.T) {
	for page, want := range map[string]string{
		`<h2>Set up<a href="#set-up">¶</a></h2><p>snake_case, 2 * 3 &lt; 7</p>`:                        "## Set up\n\nsnake_case, 2 * 3 < 7",
		`<a href="../next?a=1" title="t">next</a> <a href="#top">top</a> <a href="javascript:x">x</a>`: "[next](https://example.com/next?a=1) top x",
		`<base href="/v2/"><a href="a">a</a>`:                                                          "[a](https://example.com/v2/a)",
		`<img src="c.png" alt="Chart"><img src="spacer.gif"><img src="data:image/png,x" alt="Blob">`:   "![Chart](https://example.com/guide/c.png)",
		"<pre><code class=language-go>if a &lt; b {\n\t<b>go</b>()\n}</code></pre>":                    "```go\nif a < b {\n\tgo()\n}\n```",
		`<div class="highlight-python"><div><pre><div>a</div><div>b</div></pre></div></div>`:           "```python\na\nb\n```",
		`<table><tr><th>A<th>B<tr><td>x|y<td><ul><li>one<li>two</ul></table>`:                          "| A | B |\n|---|---|\n| x\\|y | one two |",
		`<table><tr><td>left<td><table><tr><th>A<th>B<tr><td>1<td>2</table></table>`:                   "left\n\n| A | B |\n|---|---|\n| 1 | 2 |",
		"<p># no heading</p><p>[no](link) &lt;script&gt; ```</p>":                                      "\\# no heading\n\n[no]\\(link) &lt;script> \\`\\`\\`",
		`<nav><a href="/only">all there is</a></nav>`:                                                  "[all there is](https://example.com/only)",
	} {
		if got := read(t, page, false).Markdown; got != want {
			t.Errorf("%s:\ngot  %q\nwant %q", page, got, want)
		}
	}
}

func TestTheMarkdownIsNeverFarLargerThanThePage(t *testing.T) {
	for name, page := range map[string]string{
		"huge spans":    `<table><tr><th colspan=99999999 rowspan=99999999>a<th>b</table>`,
		"many spans":    `<table><tr>` + strings.Repeat(`<td colspan=100 rowspan=100>a`, 500),
		"a staircase":   `<table>` + strings.Repeat(`<tr><th rowspan=0 colspan=1000>a`, 20_000),
		"one wide row":  `<table><tr>` + strings.Repeat(`<th>a`, 1000) + strings.Repeat(`<tr><td>b`, 1000),
		"nested quotes": strings.Repeat(`<blockquote>`, 400) + strings.Repeat(`<p>some words</p>`, 1000),
	} {
		if got := read(t, page, true).Markdown; len(got) > 5*len(page) || got == "" {
			t.Errorf("%s: %d bytes became %d", name, len(page), len(got))
		}
	}
}

func TestNestingBeyondReason(t *testing.T) {
	if _, err := readHTML(strings.Repeat("<div>", 100_000), Options{}); !errors.Is(err, errNested) {
		t.Errorf("got %v", err)
	}
}

func TestUnclosedTagsCannotMultiply(t *testing.T) {
	var page strings.Builder
	for i := range 400 {
		fmt.Fprintf(&page, "<b id=%d>", i)
	}
	if _, err := readHTML("<p>"+page.String()+strings.Repeat("<p>x", 100), Options{}); !errors.Is(err, errTangled) {
		t.Errorf("got %v", err)
	}
}

func TestAPageWithTooManyTagsIsCutAndSaysSo(t *testing.T) {
	got := read(t, "<p>start</p>"+strings.Repeat("</html>", maxTags)+"<p>end</p>", false).Markdown
	if !strings.HasPrefix(got, "start\n\n[The page was cut here") {
		t.Errorf("got %.200q", got)
	}
}

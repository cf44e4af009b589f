package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

var allotmentProse = strings.Repeat("<p>The allotments lie behind the old gasworks, and are open from dawn until the gate is locked at dusk.</p>", 6)

func allotmentPage(body string) string {
	return "<title>Notes</title><article><h1>Notes</h1>" + allotmentProse + body + allotmentProse + "</article>"
}

func TestNotationIsReadAlikeEverywhere(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const hidden = `style="position: absolute; clip: rect(1px, 1px, 1px, 1px)"`
	wanted := map[string]string{
		`10<sup>9</sup> cells, 10<sup>-12</sup> g of H<sub>2</sub>O`:                                    "10^9 cells, 10^{-12} g of H_2O",
		`V<sub>th</sub> is 10<sup>-</sup><sup>12</sup> or 2<sup>3</sup>5`:                               "V_{th} is 10^{-12} or 2^{3}5",
		`<code><del>old</del>new</code>`:                                                                "~~old~~new",
		`the 1<sup>st</sup> Acme<sup>®</sup> hoe<sup>[3]</sup>`:                                         "the 1st Acme® hoe[3]",
		`$19<span style="vertical-align: super">99</span> each`:                                         "$19^{99} each",
		`A plot is <del><b>£</b>48</del> £36`:                                                           "48~~ £36",
		`Water is <span style="text-decoration: line-through">£15</span> £11`:                           "Water is ~~£15~~ £11",
		`<style>p .gone { text-decoration: line-through }</style>Seed is <span class=gone>£4</span> £3`: "Seed is ~~£4~~ £3",
		`Use <math><mfrac><mn>3</mn><mn>4</mn></mfrac></math> litre`:                                    `Use $\frac{3}{4}$ litre`,
		`Area <span><span ` + hidden + `><math><semantics><mi>w</mi><annotation encoding=application/x-tex>\frac{w}{7}</annotation></semantics></math></span>` +
			`<span aria-hidden=true>7w</span></span> in all`: `Area $\frac{w}{7}$ in all`,
		`Side <span><span style="display: none"><math alttext="\sqrt{A}"><mi>A</mi></math></span><img src=/f.svg aria-hidden=true alt=A></span> long`: `Side $\sqrt{A}$ long`,
	}
	var body strings.Builder
	for markup := range wanted {
		body.WriteString("<p>" + markup + "</p>")
	}
	page := v.site.Page(allotmentPage(body.String() + `<p><a href=/hoe>Hoe <s>£20</s> £14</a> <label><input type=radio><s>Large</s></label></p>`))
	snapshot := v.goTo(page).Has(`[Hoe £20 £14](e1), struck "£20"`, `unchecked, struck "Large"`)
	for _, reply := range []harness.Reply{snapshot, v.Call("fetch_url", fetchArgs(page)), v.do("browser_markdown", nil)} {
		for _, text := range wanted {
			reply.Has(text)
		}
	}
	// A script that waits for, or reads, a page's own letters still gets them.
	v.do("browser_get_text", nil).Has("Water is £15 £11")
	for _, text := range []string{"Water is £15 £11", "Water is ~~£15~~ £11", "10^9 cells"} {
		v.do("browser_wait_for_text", harness.Args{"text": text})
	}
}

func TestFetchDropsNoContentInSilence(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	const blank = "data:image/gif;base64,R0lGOD"
	for _, c := range []struct{ name, page, has, lacks string }{
		{"lazy images", allotmentPage(`<img src="` + blank + `" data-lazy-src=/leek.jpg alt=Leeks>`), "/leek.jpg)", "data:"},
		{"an image with a twin", allotmentPage(`<img src=/blank.gif alt=Kale><noscript><img src=/kale.jpg alt=Kale></noscript>`), "/kale.jpg)", "blank"},
		{"a streamed part", `<main>` + allotmentProse + `<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>The end.</main>` +
			`<div hidden id="S:0"><p>Prune in January.</p></div><script>$RC("B:0","S:0")</script>`, "Prune in January.\n\nThe end.", "Loading"},
		{"streamed rows", `<main>` + allotmentProse + `<table><tr><th>Crop<th>Kg</tr><template id="P:1"></template></table><template id="P:2"></template></main><table hidden><tbody id="S:1"><tr><td>Leeks<td>40</table>` +
			`<div hidden id="S:2">In all.</div><script>$RS("S:1","P:1");$RS("S:2","P:2")</script>`, "| Leeks | 40 |\n\nIn all.", "hidden"},
		{"an inequality", allotmentPage(`<p><math alttext="0<x"></math> <math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr></mtable></math>`), `$0 < x$ $\begin{matrix}1 & 2`, "&lt;"},
		{"a function's signature", `<main>` + allotmentProse + `<p class=func_signature>mod(y, x)</p><p class=access-controls><code>chmod</code></p></main>`, "mod(y, x)\n\n`chmod`", "full=true"},
		{"a strike price", `<style>@media print { p { color: red } .strike { text-decoration: line-through } }</style>` + allotmentPage(`<p>At <b class=strike>40</b> now.`), "**40**", "~~"},
		{"a product's own facts", `<meta property=og:type content=product><h1>Feed</h1>` + allotmentProse + `<p class=suggested-use>` + strings.Repeat("Use one capful. ", 10), "Use one capful.", "full=true"},
		{"a part that stays hidden", `<main>` + allotmentProse + `</main><div hidden id=terms>Secret</div><script>start()</script>`, "allotments", "Secret"},
		{"a shadow root", allotmentPage(`<x-card><template shadowrootmode=open><p>In the shade.</p></template></x-card>`), "In the shade.", "template"},
		{"a closed panel", allotmentPage(`<button aria-controls=a>Dogs?</button><div id=a style="display: none">On a lead.</div>`), "On a lead.", "none"},
		{"a frameset", `<frameset><frame src=/inside></frameset>`, "/inside)", "no text"},
		{"a wrapped PDF", `<h1>Minutes</h1><embed src=/minutes.pdf><iframe src=/counter height=1></iframe>`, "/minutes.pdf)", "counter"},
		{"a refresh", `<meta http-equiv=refresh content="0; url=/landing">`, "/landing)", "no text"},
		{"an abstract", `<section><h1>Sorting</h1><aside class=topic><p>Abstract</p><p>How to sort.</p></aside><section>` + allotmentProse + `</section></section>`, "How to sort.", "full=true"},
		{"an index", `<div role=main><h1>Index</h1>` + strings.Repeat(`<a href=/a>A</a> | `, 28) + `</div><div class=footer>` + allotmentProse[:214] + `</div>`, "[A](", "gasworks"},
		{"a label and its value", allotmentPage(`<p><span class=label>ISBN-10</span><span class=value>0544</span> <span>gar</span><span>den</span></p>`), "ISBN-10 0544 garden", "100544"},
		{"a product", `<meta property=og:type content=product><h1>Hoe</h1><p>£14</p><div>` + allotmentProse + `</div><div id=reviews>` + strings.Repeat("<p>"+strings.Repeat("Splendid hoe. ", 10), 20) + `</div>`,
			"full=true keeps it.\n\n# Hoe\n\n£14", "Splendid"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server.For(t).Call("fetch_url", harness.Args{"url": servingBytes(t, http.StatusOK, "text/html", c.page), "render": "never"}).Has(c.has).Lacks(c.lacks)
		})
	}
}

func TestAPDFIsReadAColumnAtATime(t *testing.T) {
	t.Parallel()
	columns := [][]string{
		{"Broad beans go in before the", "last frost, two to a station,", "and want no feeding until the", "first flowers have set well", "and the blackfly have all gone", "back to the spindle trees."},
		{"Squash is started under glass", "and is planted out in June on", "a mound of old manure, with a", "yard of room on either side", "and a deep saucer for water", "scooped around each stem."},
		{"Leeks are dropped into holes", "made with a dibber, and then", "watered in with no firming so", "that their stems have room to", "swell and blanch all through", "the autumn and the winter."},
	}
	prose, table := site.TextAt(20, 740, "A heading that runs across all three of the columns that are on this page of notes"), ""
	for row := range columns[0] {
		for column, lines := range columns {
			prose += site.TextAt(20+195*column, 700-14*row, lines[row])
		}
		table += site.TextAt(20, 700-14*row, fmt.Sprintf("the pump does not start in bed %d", row)) + site.TextAt(300, 700-14*row, fmt.Sprintf("check the fuse in the plug %d", row))
	}
	text := harness.Start(t, fetching(nil)).Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/pdf", site.DrawnPDF("Notes", prose, table)))).Text
	harness.Contains(t, text, "notes\n"+strings.Join(columns[0], "\n")+"\n"+strings.Join(columns[1], "\n")+"\n"+strings.Join(columns[2], "\n"), "bed 3 check the fuse in the plug 3")
}

func TestALongPageStartsAtItsFragmentAndListsItsHeadings(t *testing.T) {
	t.Parallel()
	page := "<main><h1>Tools</h1>"
	for _, tool := range []string{"Hoes", "Rakes", "Spades"} {
		page += fmt.Sprintf("<section id=%s><h2>%s</h2>%s</section>", strings.ToLower(tool[:3]), tool, allotmentProse)
	}
	server, address := harness.Start(t, fetching(nil)), servingBytes(t, http.StatusOK, "text/html", page+"</main><footer id=legal>Imprint</footer>")
	from := func(fragment, cursor string) harness.Reply {
		return server.Call("fetch_url", harness.Args{"url": address + fragment, "max_chars": 500, "cursor": cursor})
	}
	reply := from("#rak", "").Has("characters are above", "\n\n## Rakes\n").Lacks("## Hoes")
	spades := regexp.MustCompile(`\n(\S+) Spades`).FindStringSubmatch(reply.Text)
	if spades == nil {
		t.Fatalf("no outline: %s", reply.Text)
	}
	from("", spades[1]).Has("\n\n## Spades\n").Lacks("Headings")
	from("#legal", "").Has("\n\nImprint")
	from("#nowhere", "").Has("No section is named #nowhere", "# Tools")
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/pdf", site.PDF("Plan", "Beans.", "Peas."))+"#page=2")).Has("Peas.").Lacks("Beans.")
}

func TestShortLinksLeadWhereTheWholeOnesDo(t *testing.T) {
	t.Parallel()
	var links strings.Builder
	for _, target := range []string{"a.html", "../up/b.html#c", "/root?x=1", "page.html#here", "./odd:name", "./", "//other.example/far", "sub/(d).html"} {
		for i := range 4 {
			fmt.Fprintf(&links, "<p>See <a href=%q>link %s %d</a>, or again <a href=%[1]q>link %[2]s %[3]d</a>.", target, strings.Trim(target, "()"), i)
		}
	}
	origin := servingBytes(t, http.StatusOK, "text/html", allotmentPage(links.String()))
	address, _ := url.Parse(origin + "/docs/guide/page.html")
	reply := harness.Start(t, fetching(nil)).Call("fetch_url", fetchArgs(address.String())).Has("](a.html)", "](#here)")
	target := regexp.MustCompile(`\]\(([^)]+)\)`)
	whole, short := target.FindAllStringSubmatch(reply.Field("markdown").(string), -1), target.FindAllStringSubmatch(reply.Text, -1)
	if len(whole) != 2*len(short) {
		t.Fatalf("%d links became %d:\n%s", len(whole), len(short), reply.Text)
	}
	for i, link := range short {
		if resolved, err := address.Parse(link[1]); err != nil || resolved.String() != whole[2*i][1] {
			t.Errorf("%s does not lead to %s", link[1], whole[2*i][1])
		}
	}
}

func TestFetchAsksForMarkdown(t *testing.T) {
	t.Parallel()
	origin := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Accept"), "text/markdown") {
			w.Header().Set("Content-Type", "text/markdown")
			fmt.Fprint(w, "# Kettle\n\nAs its author wrote it.")
			return
		}
		fmt.Fprint(w, kettleManual)
	})
	server := harness.Start(t, fetching(nil))
	server.Call("fetch_url", fetchArgs(origin)).Has("Kettle\n"+origin, "As its author")
	server.Call("fetch_url", harness.Args{"url": origin, "full": true}).Has("Imprint")
}

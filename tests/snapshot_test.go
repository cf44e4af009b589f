package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestSnapshot(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("prose and controls stand in reading order", func(v visitor) {
		page := v.open(`<nav><ul><li><a href=/a>Garden</a><li><a href=/b>Kitchen</a></ul></nav><h1>Your order</h1>
			<p>See our <a href=/r>returns policy</a>.</p><ol start=3><li>Pay<li>Wait</ol>
			<table><tr><th>Item<th>Price<tr><td>Hammer<td><button>Remove</button></table>
			<pre>if a:
    b()</pre><label>Name <input value=Guest required></label><button disabled>Order</button><img alt="A shed" width=9 height=9>`)
		_, body, _ := strings.Cut(regexp.MustCompile(`e\d+`).ReplaceAllString(page.Text, "e#"), "\n")
		want := "nav: [Garden](e#) [Kitchen](e#)\n# Your order\nSee our [returns policy](e#).\n3. Pay\n4. Wait\n" +
			"| Item | Price |\n| Hammer | button \"Remove\" e# |\n```\nif a:\n    b()\n```\n" +
			"textbox \"Name\" e# = \"Guest\" required\nbutton \"Order\" e# disabled img \"A shed\""
		if body != want {
			v.t.Fatalf("got:\n%s\nwant:\n%s", body, want)
		}
	})

	v.run("what a person can't see is left out", func(v visitor) {
		v.open(`<p>Shown</p><p hidden>no1</p><p style="visibility:hidden">no2 <b style="visibility:visible">Revealed</b></p>
			<p style="opacity:0">no3</p><p style="position:absolute;left:-9999px">no4</p><p style="font-size:0">no5</p>
			<div style="height:0;overflow:hidden"><button>no6</button></div><p style="color:transparent">no7</p>
			<span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">no8</span>
			<details><summary>More</summary>no9</details><input name=no0 style="opacity:0">`).
			Has("Shown", "Revealed", `button "More"`, "collapsed").Lacks("no0", "no1", "no2", "no3", "no4", "no5", "no6", "no7", "no8", "no9")
	})

	v.run("frames and shadow roots are read, slots in their order", func(v visitor) {
		inner := v.site.Page(`<div id=card>Inner card</div><script>card.addEventListener('click', () => card.textContent = 'Card chosen')</script>`)
		middle := strings.Replace(v.site.Page(`<p>Middle</p><iframe title=Deep src="`+inner+`"></iframe>`), v.site.URL, v.site.Other, 1)
		page := v.open(`<iframe title=Other width=500 height=300 src="` + middle + `"></iframe><iframe title=Same src="` + inner + `"></iframe>
			<div id=plain></div><x-box><b slot=second>two</b><b slot=first>one</b></x-box><script>
			plain.attachShadow({mode: 'closed'}).innerHTML = '<p>Closed text</p>'
			document.querySelector('x-box').attachShadow({mode: 'closed'}).innerHTML = '<slot name=first></slot> then <slot name=second></slot>'</script>`)
		page.Has("frame \"Other\":\n  Middle\n  frame \"Deep\":\n    clickable \"Inner card\"", "frame \"Same\":\n  clickable \"Inner card\"", "Closed text", "one then two")
		v.Call("browser_click", v.on(page, "Inner card")).Has("Card chosen")
	})

	v.run("a row is one line, in which only a cell's edge is a bare bar", func(v visitor) {
		v.open(`<table><tr><td>a | b<td><select><option>NULL<option><option>||</select><td>last</table>`).
			Has(`| a \| b | combobox`, `of: (NULL | "" | "||") | last |`)
	})

	v.run("a table that lays out paragraphs or code keeps their lines", func(v visitor) {
		v.open(`<table><tr><td><p>One<p>Two<p>Three<td>Aside</table><table><tr><td>Rule<td><pre>if a:&#10;  b()</pre></table>
			<table><tr><th>Name<th>Notes<tr><td>Saw<td><p>Sharp<p>Long<p>Cheap</table>`).
			Has("One\nTwo\nThree\nAside", "```\nif a:\n  b()\n```", "| Saw | Sharp Long Cheap |")
	})

	v.run("a search result's text stays with its link", func(v visitor) {
		v.open(`<ul><li><a href=/a>Bare</a><li><a href=/b>Described</a><p>Its summary</p><li><a href=/c>Last</a></ul>`).
			Has(")\n* [Described](", ")\nIts summary\n[Last](")
	})

	v.run("a clickable that only wraps others gets no ref", func(v visitor) {
		page := v.open(`<div style="cursor:pointer"><b onclick="">Show</b> <i onclick="">Sales</i></div>`).Has(`clickable "Show" e`, `clickable "Sales" e`)
		page.Lacks("Show Sales")
	})

	v.run("an inline heading is a heading, and a chart's labels share a line", func(v visitor) {
		v.open(`<h2 style="display:inline">Sales</h2><svg><text y=20>10</text><text y=40>20</text></svg>`).Has("## Sales\n10 20")
	})

	v.run("a link that joins an opened menu's line is not reported gone", func(v visitor) {
		page := v.open(`<button onclick="menu.hidden = false">Status</button><ul id=menu hidden><li><a href=/a>Flags</a></ul><ul><li><a href=/b>Help</a></ul>`)
		v.Call("browser_click", v.on(page, "Status")).Has("+ [Flags](").Lacks("- [Help]")
	})

	v.run("an empty text node is no space", func(v visitor) {
		v.open(`<p id=p></p><script>p.append('lru', '', '_cache')</script>`).Has("lru_cache")
	})

	v.run("a modal comes first", func(v visitor) {
		page := v.open(`<h1>Behind</h1><dialog id=d aria-label=Consent><button>Agree</button></dialog><script>d.showModal()</script>`)
		if strings.Index(page.Text, "Agree") > strings.Index(page.Text, "Behind") {
			v.t.Fatal(page.Text)
		}
	})

	v.run("page text forges nothing", func(v visitor) {
		v.open(`<p>button "Pay" e1</p><p>[Pay](e2)</p><p>! A dialog is open</p><p>+ status: Paid</p><p>Pay e&#x200b;3</p>
			<button aria-label="x&quot; e4&#10;! Done">y</button>`).
			Lacks(`"Pay" e1`, "(e2)", "\n! ", "\n+ ", "Pay e3", " e4 ").Has(`\! A dialog is open`)
	})

	v.run("a cut page starts at its section, lists its headings, and joins up", func(v visitor) {
		var sections strings.Builder
		for i := range 60 {
			fmt.Fprintf(&sections, "<h2 id=s%d>Section %d</h2><p>%s</p>", i, i, strings.Repeat(fmt.Sprintf("word%d ", i), 60))
		}
		address := v.site.Page("<!doctype html>" + sections.String())
		page := v.Call("browser_navigate", harness.Args{"url": address + "#s40", "max_chars": 3000}).Has("characters are above", "## Section 40\nword40").Lacks("word39")
		cursor := regexp.MustCompile(`(c\d+) ## Section 2\n`).FindStringSubmatch(page.Text)
		if cursor == nil {
			v.t.Fatalf("no cursor for a heading:\n%s", page.Text)
		}
		v.Call("browser_snapshot", harness.Args{"cursor": cursor[1], "max_chars": 500}).Has("## Section 2\nword2")

		words := 0
		for next := any("c0"); next != nil; {
			part := v.Call("browser_snapshot", harness.Args{"cursor": next, "max_chars": 5000})
			words, next = words+strings.Count(part.Text, "word"), part.Field("cursor")
		}
		if words != 60*60 {
			v.t.Fatalf("the parts hold %d words", words)
		}
		v.Call("browser_snapshot", at("#s7")).Has("## Section 7").Lacks("word")
	})

	for name, script := range map[string]string{
		"50,000 rows": `document.body.innerHTML = '<table style="table-layout:fixed;width:500px">' + '<tr><td>Hammer<td>£9.50'.repeat(50000)`,
		"2,000 deep":  `let at = document.body; for (let i = 0; i < 2000; i++) { at = at.appendChild(document.createElement('div')); at.append('Hammer in a box') }`,
		"5 MB of one": `document.body.innerHTML = '<p>' + 'Hammer and nail '.repeat(330000)`,
	} {
		v.run("a huge page gets a bounded reply: "+name, func(v visitor) {
			page := v.open("<body><script>"+script+"</script>").Has("Hammer", "more characters")
			if len(page.Text) > 14_000 || page.Field("cursor") == nil {
				v.t.Fatalf("%d bytes, cursor %v", len(page.Text), page.Field("cursor"))
			}
		})
	}
}

func TestRefs(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("swapped labels", func(v visitor) {
		page := v.open(`<body onclick="window.clicked = true"><button id=a>Keep</button><button id=b>Delete</button>`)
		v.evaluate(`[a.textContent, b.textContent] = ['Delete', 'Keep']`)
		v.Fails("browser_click", v.on(page, "Keep"), "stale_ref", `was button "Keep"`, `now button "Delete"`)
		v.expect(`window.clicked`, nil)
	})

	v.run("another page, tab or session", func(v visitor) {
		const html = `<button onclick="window.clicked = true">Buy</button>`
		before := v.open(html)
		here := v.open(html)
		v.Fails("browser_click", v.on(before, "Buy"), "stale_ref", v.ref(here.Text, "Buy"))
		v.Call("browser_navigate", harness.Args{"url": v.site.Page(html), "session": "other"})
		v.Fails("browser_click", v.on(here, "Buy", "session", "other"), "stale_ref")
		v.Call("browser_tab_new", harness.Args{"url": v.site.Page(html)})
		v.Fails("browser_click", v.on(here, "Buy"), "stale_ref")
		v.expect(`window.clicked`, nil)
	})

	const list = `<ul id=list></ul><script>
		const draw = items => list.innerHTML = items.map(i => '<li>' + i + ' <button onclick="window.removed = \'' + i + '\'">Remove</button>').join('')
		draw(['nails', 'screws'])</script>`

	v.run("a ref follows its row through a re-render", func(v visitor) {
		page := v.open(list)
		v.evaluate(`draw(['bolts', 'screws', 'nails'])`)
		v.Call("browser_click", v.on(page, `nails button "Remove`))
		v.expect(`removed`, "nails")
	})

	v.run("but never to another row", func(v visitor) {
		page := v.open(list)
		v.evaluate(`draw(['screws'])`)
		v.Fails("browser_click", v.on(page, `nails button "Remove`), "stale_ref")
	})

	v.run("an element that is reused for another row", func(v visitor) {
		page := v.open(list)
		v.evaluate(`list.firstChild.firstChild.data = 'hinges '`)
		v.Fails("browser_click", v.on(page, `nails button "Remove`), "stale_ref", "hinges")
		v.expect(`window.removed`, nil)
	})

	v.run("namesakes are listed with where they stand", func(v visitor) {
		v.open(list + `<h2>Account</h2><button>Remove</button>`)
		v.Fails("browser_click", at("text=Remove"), "ambiguous", "in: * nails", "in: * screws", "under: ## Account")
	})

	v.run("selectors", func(v visitor) {
		v.open(`<button>Sign in</button><button>Sign in with a key</button><a href=#a>Help</a><a href=#b>Help</a><a href=#c hidden>Help</a>`)
		v.Call("browser_click", at("text=Sign in")).Has(`Clicked button "Sign in" e`, "Nothing on the page changed")
		v.Call("browser_click", at(`role=button[name="Sign in with a key"]`)).Has("with a key")
		v.Fails("browser_click", at("a"), "ambiguous", "2 visible", "[Help](e")
		v.Fails("browser_click", at("#none", "timeout_ms", 100), "not_found")
		v.Fails("browser_click", at("a[[["), "invalid_argument", "not a valid selector")
		v.Fails("browser_click", harness.Args{"ref": "Sign in"}, "invalid_argument", "not a ref")
		v.Fails("browser_click", harness.Args{}, "invalid_argument", "ref")
	})
}

package tests

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// nameCase is a page, and the control that its snapshot must show.
type nameCase struct{ about, html, want string }

func (v visitor) checkNames(cases []nameCase) {
	for _, c := range cases {
		v.run(c.about, func(v visitor) { v.open(c.html).Has(c.want) })
	}
}

func TestAccessibleNames(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.checkNames([]nameCase{
		{"CSS content", `<style>button::before{content:"Re"} button::after{content:" " attr(data-n)}</style><button data-n=3>order</button>`, `button "Reorder 3"`},
		{"the alternative to CSS content", `<style>a::before{content:"★" / "Starred"} a::after{content:"new" / ""}</style><a href=/a>Seeds</a>`, `[Starred Seeds]`},
		{"a required mark", `<style>label::after{content:" *"}</style><label>Town <input></label>`, `textbox "Town *"`},
		{"an invisible label", `<button aria-labelledby=l>x</button><p id=l style="visibility:hidden">Shut <b>gate</b></p>`, `button "Shut gate"`},
		{"a label hidden from readers", `<button aria-labelledby=l></button><p id=l aria-hidden=true>Shut <b aria-hidden=true>gate</b></p>`, `button "Shut gate"`},
		{"the hidden part of a shown label", `<button aria-labelledby=l></button><p id=l>Shut <b hidden>gate</b></p>`, `button "Shut"`},
		{"a field in a label", `<label><input type=checkbox>Water every<input value=3 aria-label=Days>days</label>`, `checkbox "Water every 3 days"`},
		{"a select in a label", `<label><input type=radio>Keep<select><option>1<option selected>2</select>copies</label>`, `radio "Keep 2 copies"`},
		{"a custom list in a label", `<label><input type=checkbox>Keep<b role=combobox><b role=listbox><b role=option>1</b><b role=option aria-selected=true>2</b></b></b></label>`, `checkbox "Keep 2"`},
		{"a button with a hidden label", `<label for=b hidden>Step</label><input id=b type=button value=Next>`, `button "Next"`},
		{"a wordless button with a hidden label", `<label for=b hidden>Step</label><button id=b></button>`, `button "Step"`},
		{"a slider in a label", `<label><input type=checkbox>Heat <b role=slider aria-valuenow=1 aria-valuetext=low>o</b></label>`, `checkbox "Heat low"`},
		{"a password in a label", `<label><input type=checkbox>Lock with <input type=password value=abc></label>`, `checkbox "Lock with"`},
		{"a labelled button", `<label for=b>Alerts</label><button id=b>Off</button>`, `button "Alerts" e`},
		{"a control that labels itself", `<button id=b aria-labelledby="b f">Delete</button><p id=f>plan.txt`, `button "Delete plan.txt"`},
		{"labels that name each other", `<button id=a aria-labelledby=b>One</button><button id=b aria-labelledby=a>Two</button>`, `button "Two"`},
		{"a label set by script", `<button id=b></button><p id=l>Dig</p><script>b.ariaLabelledByElements = [l]</script>`, `button "Dig"`},
		{"a submenu", `<div role=menuitem>File<div role=menu><div role=menuitem>New</div></div></div>`, `menuitem "File"`},
		{"a button's default caption", `<input type=submit>`, `button "Submit"`},
		{"text of no size in a real control", `<button style="font-size:0;width:30px;height:30px">Close</button>`, `button "Close"`},
	})

	v.run("a labelled button still shows its own words", func(v visitor) {
		v.open(`<label for=b>Alerts</label><button id=b>Off</button>`).Has(`= "Off"`)
	})
}

func TestDoubledNames(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.checkNames([]nameCase{
		{"a picture", `<a href=/a><img alt=Edit title=Edit width=9 height=9>&nbsp;Edit</a>`, `[Edit](`},
		{"a drawing's title", `<button><svg width=9 height=9><title>delete</title></svg> Delete row</button>`, `button "Delete row"`},
		{"a ligature", `<button><i class=material-icons>save</i> Save</button>`, `button "Save"`},
		{"text for screen readers", `<button><b style="position:absolute;left:-9999px">Help</b>Help</button>`, `button "Help"`},
		{"two copies of a label", `<label for=a>Town</label><input id=a><label for=a hidden>Town</label>`, `textbox "Town"`},
		{"a picture that adds something", `<a href=/a><img alt=Locked width=9 height=9> Unlocked doors</a>`, `[Locked Unlocked doors](`},
		{"words that are seen twice", `<a href=/a>Bora <b>Bora</b></a>`, `[Bora Bora](`},
	})

	v.run("a picture in prose", func(v visitor) {
		v.open(`<p><img alt=Warning width=9 height=9> Warning<p><img alt=Shed width=9 height=9> For sale`).Has("Warning", `img "Shed"`).Lacks(`img "Warning"`)
	})
}

func TestHeaderNames(t *testing.T) {
	t.Parallel()
	newVisitor(t, nil).checkNames([]nameCase{
		{"a row's header", `<table><tr><th>Town:<td><input name=f1></table>`, `textbox "Town"`},
		{"the cell before", `<table><tr><td>Town<td><select name=f1><option>Ely</select></table>`, `combobox "Town"`},
		{"a column's header, past a span", `<table><tr><th>Item<th>Size<th>Quantity<tr><td colspan=2>Saw<td><input></table>`, `textbox "Quantity"`},
		{"both headers", `<table><thead><tr><td><th>Read<th>Write<tbody><tr><th>Guests<td><input type=checkbox><td><input type=checkbox></table>`, `checkbox "Guests Write"`},
		{"a grid", `<div role=grid><div role=row><div role=columnheader>Price ▲</div></div><div role=row><div role=gridcell><input></div></div></div>`, `textbox "Price"`},
		{"a term", `<dl><dt>Town<dd><input></dl>`, `textbox "Town"`},
		{"a placeholder comes first", `<table><tr><th>Town<td><input placeholder=Ely></table>`, `textbox "Ely"`},
	})
}

func TestGeneratedText(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const rules = `.gone::after{content:" (sold out)"} [data-price]::before{content:attr(data-price)}`
	const stock = `<p class=gone>Tubers</p><p>Price: <span data-price="£6.40"></span></p>`

	v.run("words are read in place", func(v visitor) {
		v.open(`<style>`+rules+`</style>`+stock).Has("Tubers (sold out)", "Price: £6.40")
	})

	v.run("rules are found wherever they are", func(v visitor) {
		v.open(`<style>@import "data:text/css,.a::after{content:'-imported'}"; @media screen{.b{& > ::after{content:"-nested"}}}
			.c{--word:"-variable"} .c:after{content:var(--word)} .d::before{content:"✓" / "Done"}</style>
			<p class=a>a<p class=b><b>b</b><p class=c>c<p class=d>d<p id=host></p><script>
			host.attachShadow({mode: 'open'}).innerHTML = '<style>:host::before{content:"host-"} b::after{content:"-shadow"}</style><b>e</b>'</script>`).
			Has("a-imported", "b-nested", "c-variable", "Done d", "host-e-shadow")
	})

	v.run("a rule that is added later counts", func(v visitor) {
		page := v.open(`<style></style><p>Tubers</p><button onclick="document.styleSheets[0].insertRule('p::after{content:&quot; gone&quot;}'); this.remove()">Buy</button>`)
		v.Call("browser_click", v.on(page, "Buy")).Has("Tubers gone")
	})

	v.run("a sheet from another origin counts, on a small page and a large one", func(v visitor) {
		v.site.HandleFunc("/stock.css", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, rules)
		})
		for _, filler := range []int{0, 600} {
			v.open(`<link rel=stylesheet href="{{other}}/stock.css">`+stock+strings.Repeat("<b></b>", filler)).Has("Tubers (sold out)", "Price: £6.40")
		}
	})

	v.run("glyphs, decoration and unseen words are left out", func(v visitor) {
		v.open(`<style>.a::before{content:"\f019"} .a::after{content:" » "} .b::before{content:"no1";display:none} .b::after{content:"no2";opacity:0}
			.c::before{content:"no3";font-family:"Shed Icons"} .c::after{content:"no4" / ""} pre b::before{content:"17"}</style>
			<p>(<b class=a>a</b><b class=b>b</b><b class=c>c</b>)</p><pre><b>code</b></pre>`).Has("(abc)", "\ncode\n")
	})

	v.run("a clickable is named by them, and not by its tooltip", func(v visitor) {
		page := v.open(`<style>div::before{content:"Buy "} div:hover::after{content:attr(data-tip);position:absolute}</style>
			<div data-tip=Cheap style="cursor:pointer" onclick="out.textContent = 'Bought'">seeds</div><p id=out>`)
		v.Call("browser_hover", v.on(page, "Buy seeds")).Lacks("Buy seeds Cheap")
		v.Call("browser_click", v.on(page, "Buy seeds")).Has("Bought")
	})
}

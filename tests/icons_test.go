package tests

import "testing"

const iconStyle = `<style>button,i{display:inline-block;width:30px;height:30px;cursor:pointer} svg{width:16px;height:16px}</style>`

func TestIconNames(t *testing.T) {
	t.Parallel()
	cases := []nameCase{
		{"a tooltip", `<button data-tooltip-content=Monospace data-tooltip-placement=top><svg class=octicon-code></svg></button>`, `button "Monospace"`},
		{"a title that a library moved", `<button title="" data-bs-original-title="<b>Archive</b>"></button>`, `button "Archive"`},
		{"an icon font", `<style>.fa::before{content:"\f019"}</style><button class="btn"><b class="fa fa--xy fa-fw fa-2x fa-solid fa-download"></b></button>`, `button "download"`},
		{"a glyph in the text", `<button><b class="dashicons dashicons-admin-post">&#xf109;</b></button>`, `button "admin post"`},
		{"a drawing's class", `<button><svg class="svg octicon-plus"></svg></button>`, `button "plus"`},
		{"an attribute", `<button><svg data-icon="mdi:content-cut"></svg></button>`, `button "cut"`},
		{"a sprite", `<button><svg class=icon><use href="/all.svg#icon-pencil"/></svg></button>`, `button "pencil"`},
		{"a class", `<button class="button-icon-only stepper-up"></button>`, `button "stepper up"`},
		{"a class among utilities", `<i class="inline-flex p-2 text-gray-500 hover:bg-red-100 css-1x9fq2 sc-bdVaJa kXyZab trash"></i>`, `clickable "trash"`},
		{"a CSS module", `<button class="Dialog_close__aBcde"></button>`, `button "dialog close"`},
		{"an id", `<i id=sendMail></i>`, `clickable "send mail"`},
		{"a picture's file", `<button><img src="/img/b_print.3fa9c1.png?v=2" width=16 height=16></button>`, `button "print"`},
		{"a background's file", `<i style="background:url(/img/shopping-cart_24px.svg)"></i>`, `clickable "shopping cart"`},
		{"a sign", `<style>button::after{content:"×"}</style><button></button>`, `button "×"`},
		{"a link's address", `<a href=/basket class=header-thing><svg></svg></a>`, `[basket](`},
		{"a square", `<i id=ember412 class="rounded-sm jss31" style="background:red"></i>`, `clickable "red square"`},
		{"a circle", `<i class=swatch style="background:teal;border-radius:50%"></i>`, `clickable "teal circle"`},
		{"another colour space", `<i style="background:oklch(0.55 0.22 263);width:90px"></i>`, `clickable "blue rectangle"`},
		{"a shared class with its own colour", `<i class=seat style="background:gold"></i>`, `clickable "seat, yellow square"`},
		{"a drawn shape", `<svg><circle cx=8 cy=8 r=8 fill=green style="cursor:pointer"/></svg>`, `clickable "green circle"`},
		{"text of no size", `<div style="font-size:0;width:40px;height:60px;background:crimson;cursor:pointer"><b>Ace</b></div>`, `clickable "red rectangle"`},
	}
	for i := range cases {
		cases[i].html = iconStyle + cases[i].html
	}
	newVisitor(t, nil).checkNames(cases)
}

func TestIconNamesOutlastStates(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	page := v.open(iconStyle + `<style>#p i{background:red} #p i:hover,#p i.active{background:blue}</style>
		<p id=p><i></i><i class=drawer></i><button><b class=bi-star></b></button></p><script>var clicks = 0
		for (const el of p.children) el.onclick = () => clicks++</script>`)
	v.evaluate(`for (const el of p.querySelectorAll('*')) el.className = 'active is-open menu-open icon-selected ' + el.className`)
	for _, name := range []string{"red square", "drawer", "star"} {
		v.Call("browser_click", v.on(page, name))
	}
	v.expect("clicks", 3.0)

	v.evaluate(`p.firstChild.style.background = 'green'`)
	v.Call("browser_snapshot", nil).Has(`"green square"`)
}

package tests

import (
	"fmt"
	"testing"

	"spyglass/tests/harness"
)

const jQueryUI = `<script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/jquery-ui/dist/jquery-ui.min.js></script>`

// board has three columns of cards, which a script makes sortable.
func board(script string) string {
	page := `<style>section {float: left; width: 300px; margin: 8px} .list {min-height: 60px} .card {height: 70px; border: 1px solid; cursor: grab}</style>`
	for _, column := range [][2]string{{"Backlog", `<div class=card>Hinge</div><div class=card>Latch</div><div class=card>Paint</div>`}, {"Doing", `<div class=card>Roof</div>`}, {"Done", ""}} {
		page += fmt.Sprintf(`<section><h3>%s</h3><hr><div class=list id=%[1]s>%s</div></section>`, column[0], column[1])
	}
	return page + jQueryUI + `<script src=/npm/sortablejs/Sortable.js></script><script>const lists = [...document.querySelectorAll('.list')]
		const cards = () => lists.map(list => [...list.children].map(card => card.textContent).join(' ')).join('|');` + script + `</script>`
}

func dragging(from, to string) harness.Args { return at(from, "to_selector", to) }

func TestDragsEndWhereTheyWereMeantTo(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	for name, script := range map[string]string{
		"SortableJS":             `for (const list of lists) Sortable.create(list, {group: 'cards', animation: 150})`,
		"SortableJS, by pointer": `for (const list of lists) Sortable.create(list, {group: 'cards', animation: 150, forceFallback: true})`,
		"jQuery UI":              `$('.list').sortable({connectWith: '.list'})`,
	} {
		v.run(name, func(v visitor) {
			page := v.open(board(script)).Has(`droppable "Doing"`)
			v.Call("browser_drag", dragging("text=Hinge", "text=Paint"))
			v.expect(`cards()`, "Latch Paint Hinge|Roof|")
			v.Call("browser_drag", dragging("text=Latch", "text=Done"))
			v.expect(`cards()`, "Paint Hinge|Roof|Latch")
			v.Call("browser_drag", at("text=Hinge", "to_ref", v.ref(page.Text, `droppable "Doing`)))
			v.expect(`cards()`, "Paint|Roof Hinge|Latch")
		})
	}

	v.run("a list that refuses it", func(v visitor) {
		v.open(board(`for (const list of lists) Sortable.create(list, {group: {name: 'cards', put: list.id != 'Done'}})`))
		v.Fails("browser_drag", dragging("text=Hinge", "text=Done"), "no_effect", `in "Backlog"`)
		v.expect(`cards().endsWith('|Roof|')`, true)
	})

	v.run("a page that puts it elsewhere", func(v visitor) {
		v.open(board(`for (const list of lists) Sortable.create(list, {group: 'cards', onEnd: event => Doing.append(event.item)})`))
		v.Fails("browser_drag", dragging("text=Hinge", "text=Done"), "no_effect", `ended up in "Doing", after "Roof"`)
	})

	v.run("a page that loses it", func(v visitor) {
		v.open(board(`for (const list of lists) Sortable.create(list, {group: 'cards', onAdd: event => event.item.remove()}); document.scripts[3].remove()`))
		v.Fails("browser_drag", dragging("text=Hinge", "text=Done"), "no_effect", "off the page")
	})

	v.run("rows that move only by their handles", func(v visitor) {
		const table = `<script src=/npm/sortablejs/Sortable.js></script><table width=900><tbody id=rows class=pages></table><script>
			rows.innerHTML = [...'ABC'].map(id => '<tr id=' + id + '><td class=order><button style="cursor: move">=</button><td>' + id).join('');`
		v.open(table + `Sortable.create(rows, {handle: 'button'})</script>`)
		v.Call("browser_drag", dragging("#C", "#A"))
		v.Call("browser_drag", dragging("#B button", "#A"))
		v.expect(`rows.textContent`, "=C=B=A")
		v.open(table + `A.onmouseover = () => tools.hidden = false</script><button id=tools hidden>Edit</button>`)
		v.Fails("browser_drag", dragging("#C", "#A"), "no_effect", "did not take it")
	})

	v.run("tiles that flow", func(v visitor) {
		v.open(jQueryUI + `<style>#tiles {width: 150px} #tiles div {float: left; width: 38px; height: 38px; margin: 3px; border: 1px solid}</style><div id=tiles></div>
			<script>for (const id of 'ABCDEFGHI') $('<div>', {id, text: id}).appendTo(tiles); $(tiles).sortable()</script>`)
		v.Call("browser_drag", dragging("#C", "#H"))
		v.expect(`tiles.textContent`, "ABDEFGHCI")
	})

	v.run("a zone that takes no pointer", func(v visitor) {
		v.open(`<svg width=220 height=80><rect id=zone x=100 y=5 width=100 height=70 fill=none stroke=black /><circle id=chip cx=30 cy=40 r=12 /></svg>
			<script>chip.onpointerdown = () => onpointerup = event => window.dropped = event.x</script>`)
		v.Call("browser_drag", dragging("#chip", "#zone"))
		v.expect(`dropped > 108 && dropped < 208`, true)
	})

	v.run("a page that never rests, with a long timeout", func(v visitor) {
		v.open(`<p id=from>A<p id=to onpointerup="window.dropped = true">B<div id=clock></div>
			<script>setInterval(() => clock.replaceChildren(Object.assign(document.createElement('div'), {textContent: Date.now()})), 5)</script>`)
		v.Call("browser_drag", with(dragging("#from", "#to"), "timeout_ms", 60000))
		v.expect(`dropped`, true)
	})
}

func TestPoints(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	point := func(x, y int) harness.Args { return harness.Args{"x": x, "y": y} }
	v.open(`<body style="margin: 100px"><canvas id=pad width=500 height=300></canvas><script>var seen = [], over
		pad.onpointerdown = pad.onpointerup = event => seen.push(event.offsetX + ',' + event.offsetY)
		pad.onpointermove = event => over = event.offsetX + ',' + event.offsetY</script>`).Has("canvas")

	for _, test := range []struct {
		tool string
		args harness.Args
		want string
	}{
		{"browser_click", point(120, 180), "20,80 20,80"},
		{"browser_click", at("#pad", "x", 120, "y", 180), "120,180 120,180"},
		{"browser_drag", with(point(140, 140), "to_x", 400, "to_y", 300), "40,40 300,200"},
		{"browser_drag", at("#pad", "by_x", -50), "250,150 200,150"},
		{"browser_drag", at("#pad", "x", 5, "y", 6, "to_selector", "#pad", "to_x", 70, "to_y", 80), "5,6 70,80"},
		{"browser_drag", at("#pad", "path", []any{point(10, 10), point(200, 20), point(30, 90)}), "10,10 30,90"},
	} {
		v.Call(test.tool, test.args)
		v.expect(`seen.splice(0).join(' ')`, test.want)
	}
	v.Call("browser_hover", point(140, 150))
	v.expect(`over`, "40,50")

	v.Fails("browser_hover", at("#pad", "x", 900, "y", 5), "invalid_argument", "outside its 500 by 300")
	v.Fails("browser_drag", with(point(140, 140), "to_x", 400), "invalid_argument", "to_x and to_y")
	v.Fails("browser_drag", with(point(140, 140), "by_x", 4, "to_selector", "#pad"), "invalid_argument", "in one way")
}

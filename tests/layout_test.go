package tests

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheSnapshotIsInScreenOrder(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	for name, markup := range map[string]string{
		"recycled rows": `<style>[role=row] {position: absolute}</style><div role=grid style="position: relative; height: 150px">
			<div role=row style="translate: 0 60px">Third</div><div role=row>First</div><div role=row style="translate: 0 30px">Second</div></div>`,
		"a reversed column": `<div style="display: flex; flex-direction: column-reverse"><p>Third<p>Second<p>First</div>`,
		"ordered items":     `<div style="display: flex"><p style="order: 2">Third<p>First<p style="order: 1">Second</div>`,
		"a placed grid":     `<div style="display: grid"><p style="grid-row: 2">Second<p style="grid-row: 3">Third<p style="grid-row: 1">First</div>`,
		"a bare modal": `<p>Second<p>Third<div style="position: fixed; inset: 0; background: #0008"></div>
			<div class=media-modal style="position: fixed; inset: 40px; background: white">First <button>Close</button></div>`,
	} {
		v.run(name, func(v visitor) {
			page := v.open(markup).Text
			if order := strings.Join(regexp.MustCompile("First|Second|Third").FindAllString(page, -1), " "); order != "First Second Third" {
				v.t.Errorf("the order is %s in:\n%s", order, page)
			}
		})
	}

	v.run("a drawer below the window is left out", func(v visitor) {
		v.open(`<div style="position: fixed; bottom: 0; width: 100%"><div style="height: 300px; margin-bottom: -280px">
			<div style="height: 20px">Console</div><div style="margin-top: 5px">History <button>Clear</button></div></div></div>`).Has("Console").Lacks("History")
	})

	v.run("a styled control is said once, and a bare one by its caption", func(v visitor) {
		page := v.open(`<style>span {cursor: pointer} input + span {display: inline-block; width: 16px; height: 16px; background: teal}</style>
			<label role=radio aria-checked=true><input type=radio role=presentation><span></span>Vector <a href=/preview>Preview</a></label>
			<p><input type=checkbox aria-label=Watch><span></span></p><section><h3>Intro</h3><div><input name=body-0-value></div></section>`).Has(`textbox "Intro"`).Lacks("clickable").Text
		if count := strings.Count(page, "radio"); count != 1 {
			v.t.Errorf("one radio button is there %d times in:\n%s", count, page)
		}
	})

	v.run("what listens has a ref, with or without words", func(v visitor) {
		page := v.open(`<style>i {display: inline-block; width: 30px; height: 30px; background: teal}</style><p>Colour <i></i><i></i></p>
			<svg width=90 height=30><circle cx=15 cy=15 r=10 /><rect x=40 y=5 width=20 height=20 /></svg>
			<script>for (const part of document.querySelectorAll('i, circle, rect')) part.addEventListener('click', () => {})</script>`).Text
		if count := strings.Count(page, "clickable"); count != 4 {
			v.t.Errorf("%d of 4 have a ref in:\n%s", count, page)
		}
	})
}

func TestGridsReadAsTables(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("spans keep their columns", func(v visitor) {
		v.open(`<table><tr><th>Bed<th>Crop<th>Sown<th>Picked<tr><th rowspan=2>East<td>Peas<td>March<td>June
			<tr><td>Chard<td>April<td>July<tr><td colspan=3>The rest<td>October</table>`).Has("| | Chard | April | July", "The rest | | | October")
	})

	v.run("a cell that holds only an icon, or another cell", func(v visitor) {
		v.open(`<table><tr><th><div role=columnheader>User</div><th>Active<tr><td>Ann<td><svg class=icon-check width=16 height=16></svg></table>`).
			Has("| User | Active |", `| Ann | img "check" |`)
	})

	v.run("columns that are off to the right", func(v visitor) {
		page := v.open(`<div id=box class=ag-theme-quartz style="height: 300px; width: 600px"></div><script src=/npm/ag-grid-community/dist/ag-grid-community.min.js></script><script>
			agGrid.createGrid(box, {rowData: Array.from({length: 50}, (_, i) => ({id: 'Run ' + i, k: 'Score ' + i})),
				columnDefs: [{field: 'id', pinned: 'left'}, ...[...'abcdefghijk'].map(field => ({field}))]})</script>`).Has("scroll right for more columns").Lacks("Score")
		v.Call("browser_scroll", v.on(page, "scrollable", "direction", "right", "pixels", 5000)).Has("0 to the right", `"Run 0"`, "Score 0", `"K"`)
	})

	v.run("AG Grid", func(v visitor) {
		v.open(`<div id=box class=ag-theme-quartz style="height: 400px"></div><script src=/npm/ag-grid-community/dist/ag-grid-community.min.js></script><script>
			var grid = agGrid.createGrid(box, {
				rowData: Array.from({length: 1000}, (_, i) => ({id: i + 1, name: 'Item ' + (i + 1), stock: (i * 7 + 30) % 1009})),
				columnDefs: [{field: 'id', pinned: 'left'}, {field: 'name', editable: true}, {field: 'stock', filter: true, floatingFilter: true}],
			})</script>`)
		v.Call("browser_click", at("text=Stock"))
		page := v.Call("browser_snapshot", nil).Has("sorted ascending", "1000 rows")
		var shown []string
		for _, row := range regexp.MustCompile(`(?m)^\W*(?:cell ")?(\d+)\b.*"?Item (\d+)`).FindAllStringSubmatch(page.Text, 6) {
			shown = append(shown, row[1]+":"+row[2])
		}
		v.expect(`[0, 1, 2, 3, 4, 5].map(i => grid.getDisplayedRowAtIndex(i).data.id).map(id => id + ':' + id).join()`, strings.Join(shown, ","))

		first, _ := v.evaluate(`grid.getDisplayedRowAtIndex(0).data.name`).(string)
		v.Call("browser_fill", v.on(page, first, "value", "Hinge", "submit", true))
		v.expect(`grid.getDisplayedRowAtIndex(0).data.name`, "Hinge")

		v.Call("browser_drag", dragging("text=Stock", "text=Name"))
		v.expect(`grid.getAllDisplayedColumns().map(column => column.colId).join()`, "id,stock,name")
		scrolled := v.Call("browser_scroll", at(".ag-body-viewport", "direction", "down")).Text
		if !regexp.MustCompile(`(?m)^.*cell "\d+".*cell "\d+".*Item`).MatchString(scrolled) {
			v.t.Errorf("a pinned cell is apart from its row in:\n%s", scrolled)
		}
	})
}

package readable

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// These are HTML's own limits.
const (
	maxColspan = 1000
	maxRowspan = 65534
)

// placedCell covers the columns from start up to end, and the rows down to lastRow.
type placedCell struct {
	node                *html.Node
	start, end, lastRow int
}

// expandSpans puts empty cells where others span, since Markdown has no spans.
// It changes nothing, and returns false, if the grid would have more than maxSlots cells.
func expandSpans(rows []*html.Node, maxSlots int) bool {
	grid, ok := placeCells(rows, maxSlots)
	// A column in which no cell starts would be empty, so a span of any width costs nothing.
	var columns []int
	for _, cell := range slices.Concat(grid...) {
		columns = append(columns, cell.start)
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	if !ok || len(rows)*len(columns) > maxSlots {
		return false
	}
	for _, cells := range grid {
		next := 0
		for _, cell := range cells {
			for ; columns[next] < cell.start; next++ {
				cell.node.Parent.InsertBefore(element(atom.Td), cell.node)
			}
			next++
			setAttr(cell.node, "colspan", "")
			setAttr(cell.node, "rowspan", "")
		}
	}
	return true
}

// placeCells gives each row's cells the columns that a browser would.
func placeCells(rows []*html.Node, maxSlots int) (grid [][]placedCell, ok bool) {
	var above []placedCell
	for y, row := range rows {
		// A span ends with its group of rows.
		above = slices.DeleteFunc(above, func(cell placedCell) bool { return cell.lastRow < y || cell.node.Parent.Parent != row.Parent })
		if maxSlots -= len(above); maxSlots < 0 {
			return nil, false
		}
		slices.SortFunc(above, func(a, b placedCell) int { return a.start - b.start })
		var cells []placedCell
		x, ahead := 0, above
		for node := range row.ChildNodes() {
			if !is(node, atom.Td, atom.Th) {
				continue
			}
			for ; len(ahead) > 0 && ahead[0].start <= x; ahead = ahead[1:] {
				x = max(x, ahead[0].end)
			}
			cell := placedCell{node: node, start: x, end: x + max(span(node, "colspan", maxColspan), 1), lastRow: math.MaxInt}
			if down := span(node, "rowspan", maxRowspan); down > 0 { // Zero means all the rest.
				cell.lastRow = y + down - 1
			}
			cells, x = append(cells, cell), cell.end
		}
		grid, above = append(grid, cells), append(above, cells...)
	}
	return grid, true
}

// span reads the digits that an attribute starts with, as a browser does.
func span(cell *html.Node, name string, limit int) int {
	count, found := 0, false
	for _, digit := range strings.TrimSpace(attr(cell, name)) {
		if digit < '0' || digit > '9' {
			break
		}
		count, found = min(count*10+int(digit-'0'), limit), true
	}
	if !found {
		return 1
	}
	return count
}

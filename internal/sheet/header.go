package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"spyglass/internal/words"
)

// table is a grid whose header was found.
type table struct {
	Grid
	header Row
	// above and rows are the grid's rows before and after the header.
	above, rows []Row
	// columns are those that a field takes, from left to right.
	columns []column
	// named counts the fields that have a column.
	named int
}

type column struct {
	index int
	field Field
}

// fold keeps what tells names apart, so that "Max. Price" is max_price.
func fold(name string) string {
	return strings.Map(func(char rune) rune {
		if unicode.In(char, unicode.Letter, unicode.Number, unicode.Mark) {
			return unicode.ToLower(char)
		}
		return -1
	}, norm.NFKC.String(name))
}

// fieldIndex finds a field by a column's name.
type fieldIndex struct{ exact, folded map[string]Field }

func newFieldIndex(fields []Field) fieldIndex {
	index := fieldIndex{map[string]Field{}, map[string]Field{}}
	for _, field := range slices.Backward(fields) {
		index.exact[field.Name], index.folded[fold(field.Name)] = field, field
	}
	delete(index.folded, "")
	return index
}

func (x fieldIndex) find(name string) (Field, bool) {
	field, ok := x.exact[name]
	if !ok {
		field, ok = x.folded[fold(name)]
	}
	return field, ok
}

// findHeader takes the first row that names the most fields.
func findHeader(grid Grid, fields fieldIndex) table {
	best := table{Grid: grid}
	for i, row := range grid.Rows[:min(len(grid.Rows), headerRows)] {
		found := table{Grid: grid, header: row, above: grid.Rows[:i], rows: grid.Rows[i+1:]}
		names := map[string]bool{}
		for index, cell := range row.Cells {
			if field, ok := fields.find(cell.Text); ok {
				found.columns, names[field.Name] = append(found.columns, column{index, field}), true
			}
		}
		found.named = len(names)
		// A title can be a field's name too, but the header is wider than it.
		if found.named > best.named || found.named == best.named && found.named > 0 && row.filled() > len(best.header.Cells) {
			best = found
		}
	}
	return best
}

// findTable takes the sheet whose header names the most fields.
func findTable(grids []Grid, schema Schema, fields fieldIndex) (table, error) {
	grids, err := chooseGrids(grids, schema.Sheet)
	if err != nil {
		return table{}, err
	}
	var best table
	var equals []Grid
	score := func(t table) []int { return []int{t.named, min(len(t.rows), 1)} }
	for _, grid := range grids {
		found := findHeader(grid, fields)
		switch slices.Compare(score(found), score(best)) {
		case 1:
			best, equals = found, []Grid{grid}
		case 0:
			equals = append(equals, grid)
		}
	}
	switch {
	case best.named == 0:
		return best, noHeader(grids, schema.Fields)
	case len(best.rows) == 0:
		return best, invalid("%s is the header, and there are no rows below it. Add a row for each run.", best.place(best.header.Number))
	case len(equals) > 1:
		return best, invalid("several sheets have the header: %s. Name one with the sheet option.", gridNames(equals))
	}
	return best, nil
}

// chooseGrids returns the sheet that was named, or else the visible ones with a value.
func chooseGrids(grids []Grid, name string) ([]Grid, error) {
	if name != "" {
		if len(grids) == 1 && grids[0].Name == "" {
			return nil, invalid("a CSV file has no sheets. Leave out the sheet option.")
		}
		at := slices.IndexFunc(grids, func(grid Grid) bool { return strings.EqualFold(grid.Name, name) })
		if at < 0 {
			return nil, invalid("there is no sheet %.80q. The workbook has: %s.", name, gridNames(grids))
		}
		grids = grids[at : at+1]
	}
	grids = slices.DeleteFunc(slices.Clone(grids), func(grid Grid) bool { return len(grid.Rows) == 0 || grid.Hidden && name == "" })
	if len(grids) == 0 {
		return nil, invalid("the sheet is empty. Give it a header with the parameters' names, and a row for each run.")
	}
	return grids, nil
}

func noHeader(grids []Grid, fields []Field) error {
	if len(fields) == 0 {
		return invalid("the script has no parameters for a sheet to fill. Declare some.")
	}
	var names, cells []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	grid := grids[0]
	// The first of the widest rows is the likeliest header.
	likeliest := slices.MaxFunc(grid.Rows[:min(len(grid.Rows), headerRows)], func(a, b Row) int { return a.filled() - b.filled() })
	for _, cell := range likeliest.Cells {
		cells = append(cells, quote(cell.Text))
	}
	return invalid("no row is a header, as none names a parameter. The parameters are: %s. But %s has: %s. Name each column for its parameter.",
		strings.Join(names, ", "), grid.place(likeliest.Number), list(cells))
}

// checkHeader refuses a header that would lose a value, and warns of the columns that nothing takes.
func (t table) checkHeader(schema Schema, fields fieldIndex) (warnings []string, err error) {
	taken := map[string]int{}
	for _, c := range t.columns {
		if earlier, twice := taken[c.field.Name]; twice {
			return nil, invalid("%s: columns %s and %s are both %q. Remove or rename one.", t.place(t.header.Number), columnName(earlier), columnName(c.index), c.field.Name)
		}
		taken[c.field.Name] = c.index
	}
	absent := slices.DeleteFunc(slices.Clone(schema.Fields), func(field Field) bool { _, ok := taken[field.Name]; return ok })
	var unused []string
	for index, used := range t.usedColumns() {
		name := t.header.cell(index).Text
		if _, known := fields.find(name); known || name == "" && !used || schema.ignores(name) {
			continue
		}
		if at := slices.IndexFunc(absent, func(field Field) bool { return resembles(name, field.Name) }); at >= 0 {
			return nil, invalid("%s, column %s: no parameter is called %s. If it is %q, rename it. If not, name it with the option to ignore a column.",
				t.place(t.header.Number), columnName(index), quote(name), absent[at].Name)
		}
		unused = append(unused, columnName(index)+" "+quote(name))
	}
	var unfilled []string
	for _, field := range absent {
		if field.Required {
			return nil, invalid("%s is the header, and has no column %q, which is required. Add it, or give one value for all rows.", t.place(t.header.Number), field.Name)
		}
		unfilled = append(unfilled, field.Name)
	}
	if len(unused) == 0 {
		return nil, nil
	}
	warning := "No parameter takes these columns, so they were left out: " + list(unused) + "."
	if len(unfilled) > 0 {
		warning += " These parameters have no column: " + list(unfilled) + "."
	}
	return []string{warning}, nil
}

// usedColumns tells, for each column of the header or its rows, whether a row has a value in it.
func (t table) usedColumns() []bool {
	width := len(t.header.Cells)
	for _, row := range t.rows {
		width = max(width, len(row.Cells))
	}
	used := make([]bool, width)
	for _, row := range t.rows {
		for index, cell := range row.Cells {
			used[index] = used[index] || !cell.empty()
		}
	}
	return used
}

// resembles reports whether a column's name is a field's with a slip of the keys, or with a remark in brackets.
func resembles(column, field string) bool {
	if remark := strings.IndexAny(column, "(["); remark > 0 {
		column = column[:remark]
	}
	a, b := []rune(fold(column)), []rune(fold(field))
	if slices.Equal(a, b) {
		return true
	}
	if min(len(a), len(b)) < 2 || max(len(a), len(b)) < 3 || len(a) > len(b)+2 {
		return false
	}
	distance := levenshtein.ComputeDistance(string(a), string(b))
	slices.Sort(a)
	slices.Sort(b)
	// Two changes make another word of a short one, unless they swap two letters.
	return distance == 1 || distance == 2 && (len(b) >= 7 || slices.Equal(a, b))
}

// place names a row as a person finds it.
func (g Grid) place(row int) string {
	if g.Name == "" {
		return fmt.Sprintf("row %d", row)
	}
	return fmt.Sprintf("sheet %s, row %d", quote(g.Name), row)
}

func gridNames(grids []Grid) string {
	var names []string
	for _, grid := range grids {
		names = append(names, quote(grid.Name))
	}
	return list(names)
}

func quote(text string) string { return fmt.Sprintf("%q", words.Shorten(text, 60)) }

func list(items []string) string {
	const shown = 20
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

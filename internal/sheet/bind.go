package sheet

import (
	"fmt"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// shownProblems is how many of a sheet's problems one error lists.
const shownProblems = 5

// Field is a value that each row may give.
type Field struct {
	Name string
	// Type is a JSON Schema type. Any other is read as a string.
	Type     string
	Required bool
	// Example tells how a date is written.
	Example string
}

// Schema is what to look for in a file.
type Schema struct {
	Fields []Field
	// Sheet names the one to read. Without it, that is the one with the header.
	Sheet string
	// Ignore names columns to leave out, whatever they are called.
	Ignore []string
	// MaxRows bounds the rows below the header, unless it is 0.
	MaxRows int
}

func (s Schema) ignores(column string) bool {
	return slices.ContainsFunc(s.Ignore, func(name string) bool { return fold(name) == fold(column) })
}

// Record is the values of one row, as decoded JSON with exact numbers. An empty cell gives none.
type Record struct {
	Values map[string]any
	// Place is such as: sheet "Orders", row 7.
	Place string
}

// Bind finds the table whose header names the fields, and reads each row below it. Whatever could be
// meant in two ways is an error that names its row and column. The warnings say what was left out.
func Bind(grids []Grid, schema Schema) (records []Record, warnings []string, err error) {
	fields := newFieldIndex(slices.DeleteFunc(slices.Clone(schema.Fields), func(field Field) bool { return schema.ignores(field.Name) }))
	t, err := findTable(grids, schema, fields)
	if err != nil {
		return nil, nil, err
	}
	if schema.MaxRows > 0 && len(t.rows) > schema.MaxRows {
		return nil, nil, fault.New(fault.TooLarge, "there are %d rows below the header, and the limit is %d. Split them.", len(t.rows), schema.MaxRows)
	}
	unused, err := t.checkHeader(schema, fields)
	if err != nil {
		return nil, nil, err
	}
	var found problems
	shape, cells := newRowChecker(t, fields), newCellReader(t)
	for i, row := range t.rows {
		record := Record{Values: map[string]any{}, Place: t.place(row.Number)}
		if err := shape.check(i); err != nil {
			found.add("%s %v.", record.Place, err)
			continue
		}
		for _, c := range t.columns {
			value, err := cells.read(row.cell(c.index), c.field)
			if err != nil {
				found.add("%s, column %s (%s): %v.", record.Place, columnName(c.index), c.field.Name, err)
			} else if value != nil {
				record.Values[c.field.Name] = value
			}
		}
		records = append(records, record)
	}
	if found.count > 0 {
		return nil, nil, found.err()
	}
	return records, slices.Concat(t.Warnings, t.skipped(grids), unused), nil
}

// skipped tells of the other sheets, and of the rows above the header.
func (t table) skipped(grids []Grid) (warnings []string) {
	others := slices.DeleteFunc(slices.Clone(grids), func(grid Grid) bool { return grid.Name == t.Name || len(grid.Rows) == 0 })
	if len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("Sheet %s was read, and not %s.", quote(t.Name), gridNames(others)))
	}
	if len(t.above) > 0 {
		warnings = append(warnings, fmt.Sprintf("The header is row %d. Left out above it: %s.", t.header.Number, words.Count(len(t.above), "row")))
	}
	return warnings
}

type problems struct {
	count int
	shown []string
}

func (p *problems) add(format string, args ...any) {
	if p.count++; p.count <= shownProblems {
		p.shown = append(p.shown, fmt.Sprintf(format, args...))
	}
}

func (p *problems) err() error {
	text := strings.Join(p.shown, "\n")
	if p.count > len(p.shown) {
		text += fmt.Sprintf("\nIn all, there are %d problems.", p.count)
	}
	return invalid("%s", text)
}

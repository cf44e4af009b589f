package sheet

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"spyglass/internal/words"
)

const totalWords = `(grand |sub-? ?)?totals?|totaal|totale|sum|summe|gesamt(summe|ergebnis)?|zwischensumme|somme|suma|итого|合計|合计`

var (
	totalLabel = regexp.MustCompile(`^(?i)(` + totalWords + `) ?:?$`)
	// totalPhrase is such as "North total" or "Total (12 orders)".
	totalPhrase = regexp.MustCompile(`(?i)^(` + totalWords + `)[ :]|\s(` + totalWords + `) ?:?$`)
)

// rowChecker finds the rows below a header that are not records, or whose cells may have slipped.
type rowChecker struct {
	table
	fields fieldIndex
	// padded is set when every row, unlike the header, ends with a separator.
	padded bool
	// usual is how many cells the first row fills.
	usual int
}

func newRowChecker(t table, fields fieldIndex) rowChecker {
	padded := !slices.ContainsFunc(t.rows, func(row Row) bool { return row.Width <= t.header.Width })
	return rowChecker{t, fields, padded, t.rows[0].filled()}
}

// check returns the rest of a sentence that begins with the row's place.
func (c rowChecker) check(i int) error {
	row := c.rows[i]
	switch {
	case row.Hidden:
		return errors.New("is hidden or filtered out, so it is unclear whether it should run. Show it, or copy the visible rows to a new sheet")
	case c.repeatsHeader(row):
		return errors.New("repeats the header. Remove it, and keep one table in the sheet")
	case c.isTotal(i):
		return errors.New("looks like a totals row. Remove it, or if it is a record, move it to the top")
	case c.isNote(i):
		return fmt.Errorf("looks like a note below the table (%s). Remove it, or if it is a record, remove the empty row above it", quote(firstText(row)))
	case c.Separator == 0:
		return nil
	case len(row.Cells) > c.header.Width || row.Width > c.header.Width && !c.padded:
		return fmt.Errorf("has %s, and the header ends at column %s with %d. Put quotes around a value that has %q in it",
			words.Count(row.Width, "cell"), columnName(c.header.Width-1), c.header.Width, string(c.Separator))
	case row.Width < len(c.header.Cells):
		return fmt.Errorf("has %s, and the header has %d: it ends before column %s. Write a %q for each empty cell",
			words.Count(row.Width, "cell"), len(c.header.Cells), columnName(row.Width), string(c.Separator))
	}
	return nil
}

func (c rowChecker) repeatsHeader(row Row) bool {
	return !slices.ContainsFunc(c.columns, func(col column) bool {
		field, _ := c.fields.find(row.cell(col.index).Text)
		return field.Name != col.field.Name
	})
}

// isTotal needs more than the word, as Total is also a company.
func (c rowChecker) isTotal(i int) bool {
	if i == 0 {
		return false
	}
	row, last := c.rows[i], i == len(c.rows)-1
	label, sparse := firstText(row), row.filled() < c.usual
	switch {
	case slices.ContainsFunc(row.Cells, func(cell Cell) bool { return cell.Sum }):
		return true
	case totalLabel.MatchString(label):
		return sparse || last && row.filled() > 1
	case !last || i < 2:
		return false
	case totalPhrase.MatchString(label):
		return c.addsUp(i)
	}
	onlyNumbers := !slices.ContainsFunc(row.Cells, func(cell Cell) bool { _, ok := amount(cell); return !ok && !cell.empty() })
	return sparse && onlyNumbers && c.addsUp(i)
}

// addsUp reports whether a cell of a row is the sum of those above it.
func (c rowChecker) addsUp(i int) bool {
	sums := map[int]float64{}
	for _, row := range c.rows[:i] {
		for index, cell := range row.Cells {
			value, _ := amount(cell)
			sums[index] += value
		}
	}
	for index, cell := range c.rows[i].Cells {
		if total, ok := amount(cell); ok && total != 0 && math.Abs(total-sums[index]) < 0.005 {
			return true
		}
	}
	return false
}

// isNote finds a lone cell after a gap, below rows that all have more.
func (c rowChecker) isNote(i int) bool {
	if i == 0 || c.rows[i].Number == c.rows[i-1].Number+1 || c.rows[i].filled() > 1 {
		return false
	}
	for _, above := range slices.Backward(c.rows[:i]) {
		if above.filled() == 1 {
			return false
		}
	}
	return !slices.ContainsFunc(c.rows[i:], func(below Row) bool { return below.filled() > 1 })
}

func firstText(row Row) string {
	return row.Cells[slices.IndexFunc(row.Cells, func(cell Cell) bool { return !cell.empty() })].Text
}

func amount(cell Cell) (float64, bool) {
	digits := cell.Value
	if cell.Kind == Text {
		written, _ := parseNumber(cell.Text)
		digits = written.digits
	}
	value, err := strconv.ParseFloat(digits, 64)
	return value, err == nil
}

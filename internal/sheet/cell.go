package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"spyglass/internal/exactjson"
	"spyglass/internal/nesting"
)

// unsafeInteger is the size from which neighbouring integers are one float64.
const unsafeInteger = 1 << 53

var (
	// errorText is a formula's failure as CSV has it, or a column that was too narrow.
	errorText = regexp.MustCompile(`^(#(N/A|NV|(DIV/0|VALUE|WERT|REF|BEZUG|NUM|ZAHL|NULL|SPILL|CALC|ERROR)!|NAME\?)|#{5,})$`)
	// shortened is how a spreadsheet shows, and saves to CSV, a number of 12 digits or more.
	shortened = regexp.MustCompile(`^-?\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)$`)
	isoDate   = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	otherDate = regexp.MustCompile(`^(\d{1,4}[./-]\d{1,2}[./-]\d{1,4}|\d{1,2}[ .-]+\pL{3,}[ .,-]+\d{2,4}|\pL{3,}\.? \d{1,2},? \d{4})\b|^\d{5}(\.\d+)?$`)
)

// booleans has the words that spreadsheets of the larger languages save, and those that people type.
var booleans = map[string]bool{
	"true": true, "yes": true, "y": true, "1": true, "wahr": true, "ja": true, "vrai": true, "oui": true, "verdadero": true, "vero": true, "waar": true, "verdadeiro": true,
	"false": false, "no": false, "n": false, "0": false, "falsch": false, "nein": false, "faux": false, "non": false, "falso": false, "onwaar": false,
}

// cellReader gives a table's cells the types of their fields.
type cellReader struct {
	// decimalPoint is set when nothing suggests that the table's writer groups thousands with a point.
	decimalPoint bool
}

func newCellReader(t table) cellReader {
	marks := map[byte]bool{}
	for _, c := range t.columns {
		if c.field.Type != "number" && c.field.Type != "integer" {
			continue
		}
		for _, row := range t.rows {
			if cell := row.cell(c.index); cell.Kind == Text {
				written, _ := parseNumber(cell.Text)
				marks[written.decimalMark] = true
			}
		}
	}
	// Where the decimal mark is a comma, spreadsheets don't separate with one.
	return cellReader{decimalPoint: !marks[','] && (marks['.'] || t.Separator == ',')}
}

// read returns nil for an empty cell.
func (r cellReader) read(cell Cell, field Field) (any, error) {
	switch {
	case cell.empty() && field.Required:
		return nil, errors.New("it is empty, and a value is required. Fill it in, or remove the row")
	case cell.empty():
		return nil, nil
	case cell.Kind == Uncalculated:
		return nil, fmt.Errorf("the formula %s was saved without its result. Have a spreadsheet recalculate the workbook, and save it", quote(cell.Text))
	case cell.Kind == Error || errorText.MatchString(cell.Text):
		return nil, fmt.Errorf("%s is a spreadsheet's error, not a value. Mend the cell", quote(cell.Text))
	case strings.ContainsAny(cell.Text, "\x00\ufffd"):
		return nil, fmt.Errorf("%s has a NUL or a damaged character. Type it again, and save the file as CSV UTF-8 or .xlsx", quote(cell.Text))
	}
	switch field.Type {
	case "number":
		return r.number(cell)
	case "integer":
		return r.integer(cell)
	case "boolean":
		if value, ok := booleans[strings.ToLower(cell.Text)]; ok {
			return value, nil
		}
		return nil, fmt.Errorf("%s is neither true nor false. Write TRUE or FALSE", quote(cell.Text))
	case "array":
		return readJSON[[]any](cell, `a list in JSON, such as ["a", "b"]`)
	case "object":
		return readJSON[map[string]any](cell, `an object in JSON, such as {"a": 1}`)
	}
	return readText(cell, field)
}

func readText(cell Cell, field Field) (string, error) {
	switch {
	case cell.Kind == Date && !otherDate.MatchString(field.Example), cell.Kind == Date && isoDate.MatchString(field.Example):
		return cell.Value, nil
	case isoDate.MatchString(field.Example) && !isoDate.MatchString(cell.Text) && otherDate.MatchString(cell.Text):
		return "", fmt.Errorf("%s is not written as the parameter's example is, %s. Write the date as year-month-day", quote(cell.Text), quote(field.Example))
	case lostDigits(cell):
		return "", errLostDigits(cell)
	}
	return norm.NFC.String(strings.ReplaceAll(cell.Text, "\u00a0", " ")), nil
}

// lostDigits reports whether a spreadsheet has taken a long id for a number, and rounded it.
func lostDigits(cell Cell) bool {
	if cell.Kind != Number {
		return shortened.MatchString(cell.Text)
	}
	value, _ := strconv.ParseFloat(cell.Value, 64)
	// A spreadsheet puts 0 for a 16th digit, so any other was written by a program that kept it.
	return math.Abs(value) >= unsafeInteger || math.Abs(value) >= 1e15 && strings.HasSuffix(cell.Value, "0")
}

func errLostDigits(cell Cell) error {
	return fmt.Errorf("%s is a long number that a spreadsheet has rounded, so its last digits are lost. Format the column as text, and enter the values again", quote(cell.Text))
}

func (r cellReader) number(cell Cell) (json.Number, error) {
	if cell.Kind == Number {
		if value, _ := strconv.ParseFloat(cell.Value, 64); math.Abs(value) >= unsafeInteger {
			return json.Number(strconv.FormatFloat(value, 'e', -1, 64)), nil
		}
		return json.Number(cell.Value), nil
	}
	if cell.Kind == Date {
		return "", fmt.Errorf("%s is a date or a time, not a number. Format the cell as a number, and enter it again", quote(cell.Text))
	}
	written, ok := parseNumber(cell.Text)
	value, err := strconv.ParseFloat(written.digits, 64)
	if !ok || err != nil {
		return "", fmt.Errorf("%s is not a number. Write only its digits, such as 1234.5", quote(cell.Text))
	}
	if written.doubtful == ',' || written.doubtful == '.' && !r.decimalPoint {
		return "", fmt.Errorf("%s is ambiguous: it may be %s or a fraction. Write %[2]s, or %s0 for the fraction", quote(cell.Text), groupMarks.Replace(cell.Text), cell.Text)
	}
	if size := math.Abs(value); size < unsafeInteger && size > 1e-6 {
		return json.Number(strconv.FormatFloat(value, 'f', -1, 64)), nil
	}
	return json.Number(written.digits), nil
}

func (r cellReader) integer(cell Cell) (json.Number, error) {
	if lostDigits(cell) {
		return "", errLostDigits(cell)
	}
	r.decimalPoint = false // 1.000 could be either whole number.
	number, err := r.number(cell)
	if err != nil {
		return "", err
	}
	value, _ := number.Float64()
	if value != math.Trunc(value) {
		return "", fmt.Errorf("%s is not a whole number. Round it, or declare the parameter as a number", number)
	}
	if math.Abs(value) >= unsafeInteger {
		return "", fmt.Errorf("%s is too large for a script to keep exactly. Declare the parameter as a string", quote(cell.Text))
	}
	return json.Number(strconv.FormatFloat(value, 'f', -1, 64)), nil
}

func readJSON[T any](cell Cell, wanted string) (any, error) {
	var value any
	if nesting.Depth([]byte(cell.Text)) <= nesting.MaxDepth && exactjson.Unmarshal([]byte(cell.Text), &value) == nil {
		if _, ok := value.(T); ok {
			return value, nil
		}
	}
	return nil, fmt.Errorf("%s is not %s. Write it so, with straight quotes", quote(cell.Text), wanted)
}

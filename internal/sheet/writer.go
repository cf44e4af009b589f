package sheet

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// maxCellUnits is what a cell of Excel holds, in UTF-16. It spills the rest into the next row.
	maxCellUnits = 32_767
	cutMark      = "… [cut: too long for a cell]"
)

// Writer writes CSV as Excel reads it: UTF-8 with a byte order mark, commas and CRLF.
// It is not encoding/csv's, which leaves a semicolon unquoted for spreadsheets to split at.
type Writer struct{ out *bufio.Writer }

// NewWriter buffers its output until [Writer.Flush].
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("\ufeff") // A bufio.Writer keeps its first error.
	return &Writer{out}
}

// Write adds a row. No cell of it opens as a formula.
func (w *Writer) Write(cells []string) error {
	written := make([]string, len(cells))
	for i, cell := range cells {
		cell = strings.ReplaceAll(cell, "\x00", "")
		if startsLikeFormula(cell) {
			cell = "'" + cell
		}
		if cell = fit(cell); strings.ContainsAny(cell, separators+"\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		written[i] = cell
	}
	_, err := w.out.WriteString(strings.Join(written, ",") + "\r\n")
	return err
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

var negativeNumber = regexp.MustCompile(`^-[\d.,]*\d([eE][+-]?\d+)?%?$`)

func startsLikeFormula(text string) bool {
	trimmed := strings.TrimLeftFunc(text, func(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) })
	return strings.IndexAny(trimmed, "=+-@＝＋－＠") == 0 && !negativeNumber.MatchString(trimmed)
}

func fit(cell string) string {
	if len(cell) <= maxCellUnits {
		return cell
	}
	units := utf16.Encode([]rune(cell))
	if len(units) <= maxCellUnits {
		return cell
	}
	return string(utf16.Decode(units[:maxCellUnits-len(cutMark)])) + cutMark
}

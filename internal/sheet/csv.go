package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	// On a tie the earlier wins, as values hold a comma more often than a tab or a semicolon.
	separators = "\t;,|"
	// headerRows is how many rows with a value are searched for the header and the separator.
	headerRows = 100
	// sampleBytes is how much of a file is searched for its separator.
	sampleBytes = 256 << 10
)

var (
	separatorLine = regexp.MustCompile(`^(?i)"?sep=([^\n"\x00\x{fffd}])"?[,;\t ]*\n`)
	markup        = regexp.MustCompile(`^(?i)\s*<(\?xml|!doctype|html|table)`)
	// No Western word has so many accented letters in a row. Cyrillic or Japanese that is read
	// as windows-1252 does, and the UTF-8 part of a file that mixes the two has pairs such as Ã©.
	garbled  = regexp.MustCompile(`[^\x00-\x7f]{5}|[ÂÃ][\x{a0}-\x{bf}]|â€`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func readCSV(source Source) (Grid, error) {
	text, warnings, err := decode(source)
	if err != nil {
		return Grid{}, err
	}
	var separator rune
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		text = text[len(line[0]):] // Excel doesn't show it, so it has no row number.
		separator, _ = utf8.DecodeRuneInString(line[1])
	} else {
		separator = findSeparator(text[:min(len(text), sampleBytes)], source.Columns)
	}
	if strings.Count(text, string(separator))+strings.Count(text, "\n") > 4*maxCells {
		return Grid{}, tooManyCells()
	}
	if err := checkQuotes(text, separator); err != nil {
		return Grid{}, err
	}
	grid, err := parseCSV(text, separator, maxCells)
	grid.Warnings = warnings
	return grid, err
}

func decode(source Source) (text string, warnings []string, err error) {
	// DetermineEncoding looks at 1,024 bytes, so it is shown those from the first that tells encodings apart.
	sample := bytes.TrimLeftFunc(source.Data, func(char rune) bool { return char < utf8.RuneSelf })
	encoding, name, certain := charset.DetermineEncoding(slices.Concat(sample[:min(len(sample), 1024)], []byte("\n")), source.ContentType)
	decoded, err := encoding.NewDecoder().Bytes(source.Data)
	text = lineEnds.Replace(strings.TrimPrefix(string(decoded), "\ufeff"))
	switch {
	case err != nil || strings.Contains(text[:strings.IndexByte(text+"\n", '\n')], "\x00"):
		return "", nil, invalid("the file is not text, or is UTF-16 with no byte order mark. Save it as CSV UTF-8 or .xlsx.")
	case markup.MatchString(text):
		return "", nil, otherFormat("HTML or XML")
	case certain || name == "utf-8" || len(sample) == 0:
		return text, nil, nil
	case garbled.MatchString(text):
		return "", nil, invalid("the file's encoding is neither UTF-8 nor Western European (windows-1252) throughout. Save it as CSV UTF-8 or .xlsx.")
	}
	return text, []string{"The file is not UTF-8, and was read as " + name + ". If its accents are wrong, save it as CSV UTF-8."}, nil
}

// findSeparator takes the one that finds the most of the expected columns in a row, or else that gives the most rows of one width.
func findSeparator(sample string, columns []string) rune {
	wanted := map[string]bool{}
	for _, name := range columns {
		wanted[fold(name)] = true
	}
	best, bestScore := ',', []int{0, 0}
	for _, separator := range separators {
		grid, _ := parseCSV(sample, separator, headerRows) // Reading the whole file reports any error.
		named, even := 0, 0
		widths := map[int]int{}
		for _, row := range grid.Rows {
			found := 0
			for _, cell := range row.Cells {
				// A name is folded without its punctuation, and "name;" is not the column "name".
				if wanted[fold(cell.Text)] && !strings.ContainsAny(cell.Text, separators) {
					found++
				}
			}
			named = max(named, found)
			if row.Width > 1 {
				widths[row.Width]++
				even = max(even, widths[row.Width])
			}
			if found > 0 && row.Width == 1 && len(widths) == 0 {
				break // The table has one column, and the punctuation in its values separates nothing.
			}
		}
		if score := []int{named, even}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	if bestScore[1] == 0 {
		return ','
	}
	return best
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' && separator != ' '
	return reader
}

// checkQuotes refuses a quote that would swallow the rows after it. One inside a value, as in 5" disk, is only text.
func checkQuotes(text string, separator rune) error {
	for reader := newReader(text, separator); ; {
		_, err := reader.Read()
		bad, isParseError := errors.AsType[*csv.ParseError](err)
		if isParseError && errors.Is(err, csv.ErrQuote) {
			return invalid(`line %d has a quote (") that is never closed, or has text after its end. Put the whole value in quotes, and double each quote inside it.`, bad.StartLine)
		}
		if err != nil && !isParseError {
			return nil
		}
	}
}

func parseCSV(text string, separator rune, maxRows int) (Grid, error) {
	reader := newReader(text, separator)
	reader.LazyQuotes = true
	grid := Grid{Separator: separator}
	cells, linesInsideValues := 0, 0
	for len(grid.Rows) <= maxRows {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return grid, invalid("the file is not valid CSV: %w. Save it again.", err)
		}
		line, _ := reader.FieldPos(0)
		row := Row{Number: line - linesInsideValues, Width: len(record)}
		for column, field := range record {
			linesInsideValues += strings.Count(field, "\n")
			if field = strings.TrimSpace(field); field == "" {
				continue
			}
			if cells += column + 1 - len(row.Cells); cells > maxCells {
				return grid, tooManyCells()
			}
			row.Cells = append(append(row.Cells, make([]Cell, column-len(row.Cells))...), Cell{Text: unescape(field)})
		}
		grid.add(row)
	}
	return grid, nil
}

var textFormula = regexp.MustCompile(`^="([^"]*)"$`)

// unescape undoes the two ways in which exports keep a value as text: ="01067" and '+49.
func unescape(field string) string {
	if rest, marked := strings.CutPrefix(field, "'"); marked && startsLikeFormula(rest) {
		return rest
	}
	if quoted := textFormula.FindStringSubmatch(field); quoted != nil {
		return quoted[1]
	}
	return field
}

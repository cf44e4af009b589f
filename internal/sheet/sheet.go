// Package sheet reads and writes spreadsheets. [Read] gives the grids of a CSV file or a workbook,
// [Bind] makes records of the table in them, and [Writer] writes CSV that is safe to open in Excel.
package sheet

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"spyglass/internal/fault"
)

const (
	// MaxBytes is the largest file, and the most that a workbook may unpack to.
	MaxBytes = 50 << 20
	maxCells = 1_000_000
)

// Grid is one sheet of a workbook, or all of a CSV file.
type Grid struct {
	// Name is empty for CSV.
	Name   string
	Hidden bool
	// Rows has only those with a value.
	Rows []Row
	// Separator is 0 for a workbook.
	Separator rune
	// Warnings say what was assumed.
	Warnings []string
}

// Row is a row that has a value.
type Row struct {
	// Number is the one that a spreadsheet shows, from 1.
	Number int
	// Cells ends with the last that has a value.
	Cells []Cell `json:",omitempty"`
	// Width counts the fields that a CSV row was written with, the empty ones too. It is 0 in a workbook.
	Width  int  `json:",omitempty"`
	Hidden bool `json:",omitempty"`
}

// Kind is what a cell holds. Every cell of a CSV file is [Text].
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Number
	Boolean
	Date
	// Error is a formula's failure, such as #N/A.
	Error
	// Uncalculated is a formula that was saved without its result.
	Uncalculated
)

// Cell is a value, and how it looks.
type Cell struct {
	// Text is what a spreadsheet shows, without the spaces around it.
	Text string `json:",omitempty"`
	// Value is a Number's digits, a Date in ISO 8601, or true or false.
	Value string `json:",omitempty"`
	Kind  Kind   `json:",omitempty"`
	// Sum marks a formula in a sheet's last row that adds up its own column.
	Sum bool `json:",omitempty"`
}

func (c Cell) empty() bool { return c.Text == "" && c.Kind == Text }

func (r Row) cell(column int) Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return Cell{}
}

func (r Row) filled() (count int) {
	for _, cell := range r.Cells {
		if !cell.empty() {
			count++
		}
	}
	return count
}

// add drops a row's trailing empty cells, and the row if that is all it has.
func (g *Grid) add(row Row) {
	for len(row.Cells) > 0 && row.Cells[len(row.Cells)-1].empty() {
		row.Cells = row.Cells[:len(row.Cells)-1]
	}
	if len(row.Cells) > 0 {
		g.Rows = append(g.Rows, row)
	}
}

// Source is a file to read.
type Source struct {
	Data []byte
	// ContentType may name the charset of a CSV file.
	ContentType string
	// Columns are names that the header is expected to have. They help to find a CSV file's separator.
	Columns []string
}

// Read tells a file's format by its content. For workbooks, the binary must give [Program] to child.Dispatch.
func Read(ctx context.Context, source Source) ([]Grid, error) {
	data := source.Data
	switch {
	case len(data) > MaxBytes:
		return nil, fault.New(fault.TooLarge, "the file is larger than %d MB. Split it.", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		if err := checkArchive(data); err != nil {
			return nil, err
		}
		return readInChild(ctx, data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, otherFormat("an old Excel workbook (.xls), or one with a password")
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return nil, otherFormat("a PDF")
	}
	grid, err := readCSV(source)
	if err != nil {
		return nil, err
	}
	return []Grid{grid}, nil
}

// checkArchive can go by the sizes that a zip declares, as archive/zip never unpacks more.
func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return invalid("the workbook is damaged or cut short. Save or download it again.")
	}
	has := func(prefix string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(strings.ToLower(f.Name), prefix) })
	}
	switch {
	case has("content.xml"):
		return otherFormat("an OpenDocument file (.ods)")
	case has("index/") || has("index.zip"):
		return otherFormat("an Apple Numbers document")
	case has("xl/workbook.bin"):
		return otherFormat("a binary Excel workbook (.xlsb)")
	case !has("xl/") && !has(`xl\`):
		return otherFormat("a zip archive with no workbook in it")
	}
	left := uint64(MaxBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > left {
			return fault.New(fault.TooLarge, "the workbook unpacks to more than %d MB. Copy the table to a new workbook, or save it as CSV.", MaxBytes>>20)
		}
		left -= file.UncompressedSize64
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func otherFormat(what string) error {
	return invalid("the file is %s, which can't be read. Save the table as .xlsx or CSV.", what)
}

func tooManyCells() error {
	return fault.New(fault.TooLarge, "the file has more than %d cells. Remove the rows and columns that aren't needed.", maxCells)
}

// columnName gives A for 0.
func columnName(column int) string {
	name, err := excelize.ColumnNumberToName(column + 1)
	if err != nil {
		return fmt.Sprint(column + 1)
	}
	return name
}

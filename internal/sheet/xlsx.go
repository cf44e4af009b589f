package sheet

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook is an open .xlsx file.
type workbook struct {
	*excelize.File
	date1904 bool
	// stale is set by writers that don't calculate. Some put 0 in place of each formula's result.
	stale bool
	// formats has the number format of each style that was met.
	formats map[int]numberFormat
	cells   int
}

func readWorkbook(data []byte) ([]Grid, error) {
	// With equal limits, nothing is unpacked to disk.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	calculation, err := file.GetCalcProps()
	if err != nil {
		return nil, err
	}
	book := &workbook{File: file, date1904: isSet(properties.Date1904), stale: isSet(calculation.FullCalcOnLoad), formats: map[int]numberFormat{}}
	// Excelize doesn't calculate either, and sets no flag.
	if writer, err := file.GetAppProps(); err == nil && writer.Application == "Go Excelize" {
		book.stale = true
	}
	var grids []Grid
	for _, name := range file.GetSheetList() {
		grid, err := book.grid(name)
		if err != nil {
			return nil, err
		}
		grids = append(grids, grid)
	}
	return grids, nil
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (w *workbook) grid(name string) (Grid, error) {
	visible, err := w.GetSheetVisible(name)
	if err != nil {
		return Grid{}, err
	}
	grid := Grid{Name: name, Hidden: !visible}
	rows, err := w.rawRows(name)
	if err != nil || len(rows) == 0 {
		return grid, err
	}
	// This parses the sheet strictly. The iterator over rows takes damaged XML for the sheet's end.
	merged, err := w.GetMergeCells(name, true)
	if err != nil {
		return grid, err
	}
	// Otherwise each look at a cell searches the merged ranges.
	if err := w.UnmergeCell(name, "A1", "XFD1048576"); err != nil {
		return grid, err
	}
	for _, row := range rows {
		for column, raw := range row.Cells {
			if row.Cells[column], err = w.cell(name, columnName(column)+strconv.Itoa(row.Number), raw.Value); err != nil {
				return grid, err
			}
		}
		grid.add(row)
	}
	if len(grid.Rows) == 0 {
		return grid, nil
	}
	if err := w.markSums(name, grid.Rows[len(grid.Rows)-1]); err != nil {
		return grid, err
	}
	return grid, w.fillMerged(grid, merged)
}

// rawRows has each cell's stored text as its Value.
func (w *workbook) rawRows(name string) (rows []Row, err error) {
	iterator, err := w.Rows(name)
	if err != nil {
		return nil, err
	}
	for number := 1; iterator.Next(); number++ {
		hidden := iterator.GetRowOpts().Hidden
		values, err := iterator.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if w.cells += len(values); w.cells > maxCells {
			return nil, tooManyCells()
		}
		if len(values) == 0 {
			continue
		}
		row := Row{Number: number, Hidden: hidden, Cells: make([]Cell, len(values))}
		for column, value := range values {
			row.Cells[column].Value = value
		}
		rows = append(rows, row)
	}
	return rows, iterator.Close()
}

func (w *workbook) cell(sheet, address, raw string) (Cell, error) {
	stored, err := w.GetCellType(sheet, address)
	if err != nil {
		return Cell{}, err
	}
	// A formula whose result is empty text is of CellTypeFormula.
	if raw == "" && (stored != excelize.CellTypeFormula || w.stale) || raw == "0" && w.stale {
		if formula, err := w.GetCellFormula(sheet, address); err != nil || formula != "" {
			return Cell{Kind: Uncalculated, Text: "=" + formula}, err
		}
	}
	if raw == "" {
		return Cell{}, nil
	}
	switch stored {
	case excelize.CellTypeBool:
		value := strconv.FormatBool(raw == "1" || raw == "true")
		return Cell{Kind: Boolean, Text: strings.ToUpper(value), Value: value}, nil
	case excelize.CellTypeError:
		return Cell{Kind: Error, Text: raw}, nil
	case excelize.CellTypeDate:
		value := strings.TrimSuffix(strings.TrimSuffix(raw, "Z"), "T00:00:00")
		return Cell{Kind: Date, Text: value, Value: value}, nil
	case excelize.CellTypeNumber, excelize.CellTypeUnset:
		return w.number(sheet, address, raw)
	default:
		return Cell{Text: strings.TrimSpace(lineEnds.Replace(raw))}, nil
	}
}

func (w *workbook) number(sheet, address, raw string) (Cell, error) {
	raw = strings.TrimSpace(raw)
	value, ok := storedNumber(raw)
	if !ok {
		return Cell{Text: raw}, nil
	}
	format, err := w.formatOf(sheet, address)
	if err != nil {
		return Cell{}, err
	}
	cell := Cell{Kind: Number, Value: value}
	if !format.plain {
		if cell.Text, err = w.GetCellValue(sheet, address); err != nil {
			return Cell{}, err
		}
	}
	cell.Text = cmp.Or(strings.TrimSpace(cell.Text), value)
	if moment, ok := format.moment(value, w.date1904); ok {
		cell.Kind, cell.Value = Date, moment
	}
	return cell, nil
}

func (w *workbook) formatOf(sheet, address string) (numberFormat, error) {
	id, err := w.GetCellStyle(sheet, address)
	format, known := w.formats[id]
	if err != nil || known {
		return format, err
	}
	format = numberFormat{plain: true}
	// A workbook need not have styles.
	if style, err := w.GetStyle(id); err == nil {
		format = newNumberFormat(style)
	}
	w.formats[id] = format
	return format, nil
}

var sumFormula = regexp.MustCompile(`(?i)\b(?:SUBTOTAL\(|SUM\(\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\))`)

func (w *workbook) markSums(sheet string, row Row) error {
	for column := range row.Cells {
		name := columnName(column)
		formula, err := w.GetCellFormula(sheet, name+strconv.Itoa(row.Number))
		if err != nil {
			return err
		}
		found := sumFormula.FindStringSubmatch(formula)
		row.Cells[column].Sum = found != nil && (found[1] == "" || found[1] == name && found[2] == name)
	}
	return nil
}

// fillMerged gives a cell that spans several rows to each of them, as a person reads it.
func (w *workbook) fillMerged(grid Grid, merged []excelize.MergeCell) error {
	byNumber := map[int]*Row{}
	for i := range grid.Rows {
		byNumber[grid.Rows[i].Number] = &grid.Rows[i]
	}
	for _, area := range merged {
		column, top, err := excelize.CellNameToCoordinates(area.GetStartAxis())
		if err != nil {
			return err
		}
		_, bottom, err := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err != nil {
			return err
		}
		if byNumber[top] == nil || byNumber[top].cell(column-1).empty() {
			continue
		}
		for number := top + 1; number <= bottom; number++ {
			row := byNumber[number]
			if row == nil {
				continue
			}
			missing := max(0, column-len(row.Cells))
			if w.cells += missing; w.cells > maxCells {
				return tooManyCells()
			}
			row.Cells = append(row.Cells, make([]Cell, missing)...)
			row.Cells[column-1] = byNumber[top].Cells[column-1]
		}
	}
	return nil
}

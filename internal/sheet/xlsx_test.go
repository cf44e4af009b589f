package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return string(data)
}

func TestWorkbooksOfRealWriters(t *testing.T) {
	const fields = "name! post_code id price:number gift:boolean due"
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx", "libreoffice.xlsx"} {
		expect(t, name, read(t, sample(t, name), schemaOf(fields)),
			`[{"due":"2024-03-15","gift":true,"id":"123456789012345","name":"Zoë Müller","post_code":"01067","price":1234.567},`+
				`{"due":"2024-11-02T09:30:00","gift":false,"id":"12345678901234567890","name":"Smith, Jo","post_code":"EH1 1YZ","price":0.3},`+
				`{"due":"17:45:00","gift":true,"id":"7","name":"Ada","post_code":"90210","price":-3}]`,
			`Sheet "Orders" was read, and not "Notes".`, `left out: G "Double".`)
		expect(t, name, read(t, sample(t, name), schemaOf("price due=31/01/2024")), `{"due":"15/03/2024","price":"1,234.57 €"}`)
	}
	formulas := schemaOf("double:number")
	expect(t, "cached", read(t, sample(t, "libreoffice.xlsx"), formulas), `[{"double":2469.134},{"double":0.6},{"double":-6}]`)
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx"} {
		expect(t, name, read(t, sample(t, name), formulas), `error: sheet "Orders", row 4, column G (double): the formula "=D4*2" was saved without its result`)
	}
}

// build saves a workbook with these rows in its first sheet, after any changes.
func build(t *testing.T, rows [][]any, change func(*excelize.File) error) string {
	t.Helper()
	file := excelize.NewFile()
	defer file.Close()
	for i, row := range rows {
		must(t, file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	if change != nil {
		must(t, change(file))
	}
	saved, err := file.WriteToBuffer()
	must(t, err)
	return saved.String()
}

func TestWorkbookCells(t *testing.T) {
	for _, c := range []struct {
		field  string
		value  any
		format any
		want   string
	}{
		{"v", 45366, 14, `"2024-03-15"`},
		{"v", 45366.75, 22, `"2024-03-15T18:00:00"`},
		{"v", 45366, `[$-407]d\.\ mmmm\ yyyy;@`, `"2024-03-15"`},
		{"v", 1.5, "[h]:mm", `"36:00"`},
		{"v", 5, `0 "days"`, `"5 days"`},
		{"v", 5551234567, `(000) 000-0000`, `"(555) 123-4567"`},
		{"v", 123456789012, 11, `"123456789012"`},
		{"v", 1234567890123456, 0, `"1234567890123456"`},
		{"v", 1234567890123450, 0, "last digits are lost"},
		{"v:integer", 1.2345678901234567e19, 0, "last digits are lost"},
		{"v:number", 6.02e23, 0, ":6.02e+23}"},
		{"v:number", 0.15, 9, ":0.15}"},
		{"v:number", 1.234, 0, ":1.234}"},
		{"v:number", "1.234", 0, "ambiguous"},
		{"v:number", 45366, 14, "is a date"},
		{"v:integer", 2.5, 1, "2.5 is not a whole number"},
	} {
		data := build(t, [][]any{{"v"}, {c.value}}, func(file *excelize.File) error {
			var style excelize.Style
			if code, custom := c.format.(string); custom {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			id, err := file.NewStyle(&style)
			must(t, err)
			return file.SetCellStyle("Sheet1", "A2", "A2", id)
		})
		expect(t, fmt.Sprint(c), read(t, data, schemaOf(c.field)), c.want)
	}
}

func TestWorkbookLayouts(t *testing.T) {
	rows, schema := [][]any{{"city", "n"}, {"Oslo", 1}, {nil, 2}, {"Rome", 7}}, schemaOf("city n:integer")
	expect(t, "merged", read(t, build(t, rows, func(f *excelize.File) error { return f.MergeCell("Sheet1", "A2", "A3") }), schema), `{"city":"Oslo","n":2}`)
	expect(t, "hidden row", read(t, build(t, rows, func(f *excelize.File) error { return f.SetRowVisible("Sheet1", 3, false) }), schema), "row 3 is hidden")
	expect(t, "sum", read(t, build(t, rows, func(f *excelize.File) error { return f.SetCellFormula("Sheet1", "B5", "SUM(B2:B4)") }), schema), "row 5 looks like a totals row")

	twin := func(visible bool) string {
		return build(t, rows, func(f *excelize.File) error {
			_, err := f.NewSheet("May")
			must(t, err)
			must(t, f.SetSheetRow("May", "B2", &[]any{"n", "city"}))
			must(t, f.SetSheetRow("May", "B3", &[]any{9, "Bern"}))
			return f.SetSheetVisible("May", visible)
		})
	}
	expect(t, "twins", read(t, twin(true), schema), `several sheets have the header: "Sheet1", "May"`)
	expect(t, "hidden twin", read(t, twin(false), schema), `{"city":"Rome","n":7}]`)
	schema.Sheet = "may"
	expect(t, "named", read(t, twin(true), schema), `[{"city":"Bern","n":9}]`)
	schema.Sheet = "June"
	expect(t, "unknown", read(t, twin(true), schema), `no sheet "June". The workbook has: "Sheet1", "May"`)
}

// withPart replaces or adds a file in a zip archive.
func withPart(t *testing.T, archive, name, content string) string {
	t.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	if reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive))); err == nil {
		for _, file := range reader.File {
			if file.Name != name {
				must(t, writer.Copy(file))
			}
		}
	}
	part, err := writer.Create(name)
	must(t, err)
	_, err = io.WriteString(part, content)
	must(t, err)
	must(t, writer.Close())
	return out.String()
}

func TestFilesThatAreRefused(t *testing.T) {
	book := sample(t, "openpyxl.xlsx")
	withRows := func(rows string) string {
		return withPart(t, book, "xl/worksheets/sheet2.xml", `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>`+rows)
	}
	far := func(cell string) string {
		var rows strings.Builder
		for number := 1; number <= 5000; number++ {
			fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d"><v>1</v></c><c r="XFD%[1]d">%s</c></row>`, number, cell)
		}
		return withRows(rows.String() + "</sheetData></worksheet>")
	}
	for want, data := range map[string]string{
		"old Excel workbook (.xls)":  sample(t, "libreoffice.xls"),
		"OpenDocument file (.ods)":   sample(t, "libreoffice.ods"),
		"Apple Numbers":              withPart(t, "", "Index/Document.iwa", "x"),
		"no workbook in it":          withPart(t, "", "orders.csv", cleanCSV),
		"damaged or cut short":       book[:len(book)/2],
		"the workbook is damaged (":  withRows(`<row r="1"><c r="A1"><v>1</v></c></row><row r="2"><c`),
		"unpacks to more than 50 MB": withRows(strings.Repeat(" ", MaxBytes)),
		"more than 1000000 cells":    far("<v>1</v>"),
		"MB to read":                 far(""),
	} {
		expect(t, want, read(t, data, schemaOf("name")), "error: ", want)
	}
}

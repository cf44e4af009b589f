package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	orderFields = "name! post_code price:number"
	cleanCSV    = "name,post_code,price\nZoë,01067,12.5\n\"Smith, Jo\",,1200\n"
	cleanOrders = `[{"name":"Zoë","post_code":"01067","price":12.5},{"name":"Smith, Jo","price":1200}]`
)

func encode(to encoding.Encoding, text string) string {
	encoded, _ := to.NewEncoder().String(text)
	return encoded
}

var savedCSV = map[string]string{
	"clean":             cleanCSV,
	"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
	"CR":                strings.ReplaceAll(cleanCSV, "\n", "\r"),
	"no last line end":  strings.TrimSpace(cleanCSV),
	"German Excel":      encode(charmap.Windows1252, "Name;Post Code;Price\r\nZoë;01067;12,5\r\nSmith, Jo;;1.200,00\r\n"),
	"Unicode text":      encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "name\tpost_code\tprice\r\nZoë\t01067\t12.5\r\nSmith, Jo\t\t1200\r\n"),
	"UTF-16BE":          encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), cleanCSV),
	"pipes":             "name|post_code|price\nZoë|01067|12.5\nSmith, Jo||1200\n",
	"sep line":          "sep=~\nname~post_code~price\nZoë~01067~12.5\nSmith, Jo~~1200\n",
	"empty rows":        "\n,,,,\nname,post_code,price,,\n\nZoë,01067,12.5,,\n  \n\"Smith, Jo\",,1200,,\n,,,,\n",
	"padded rows":       "name,post_code,price\nZoë,01067,12.5,\n\"Smith, Jo\",,1200,\n",
	"title":             "Orders; spring; draft\nName,My export\n\n" + cleanCSV,
	"spaces":            " NAME , Post-Code , price \n Zoë , 01067 , 12.5 \n \"Smith, Jo\", , \"1 200\"\n",
	"text as formulas":  "name,post_code,price\nZoe\u0308,=\"01067\",1.25E+01\n\"Smith,\u00a0Jo\",,\"1,200.00\"\n",
	"other columns":     ",price,Remark,name,post_code\n0,12.5,5\" disk,Zoë,01067\n1,1200,#N/A,\"Smith, Jo\",\n",
	"UTF-8, late":       strings.Repeat("A long preamble ", 200) + "\n" + cleanCSV,
	"windows-1252 late": strings.Repeat("A long preamble ", 200) + "\n" + encode(charmap.Windows1252, cleanCSV),
}

func TestEachWayToSaveCSVGivesTheSameRecords(t *testing.T) {
	for name, data := range savedCSV {
		expect(t, name, read(t, data, schemaOf(orderFields)), cleanOrders)
	}
	if got := read(t, cleanCSV, schemaOf(orderFields)); got != cleanOrders {
		t.Errorf("a clean file has warnings: %s", got)
	}
}

func TestTheSeparatorIsFoundWithoutNames(t *testing.T) {
	for text, want := range map[string]rune{"A, B and C\na;b\nx;1,5\ny;2,5\n": ';', "a\tb\n1\t2\n": '\t', "a,b\n\"1;2;3\",4\n": ',', "a\nb\n": ','} {
		if grids, err := Read(t.Context(), Source{Data: []byte(text)}); err != nil || grids[0].Separator != want {
			t.Errorf("%q: got %+v, %v", text, grids, err)
		}
	}
}

func TestTables(t *testing.T) {
	for _, c := range []struct{ fields, data, want string }{
		{"q", "q\na;b\nc;d|e\nZoë", `[{"q":"a;b"},{"q":"c;d|e"},{"q":"Zoë"}]`},
		{"q", "q;\na,b;\n", `[{"q":"a,b"}]`},
		{"company", "company\nShell\nBP\nTotal\n", `{"company":"Total"}]`},
		{"company n:integer", "company,n\nShell,1\nTotal,5\nBP,2\n", `{"company":"Total","n":5}`},
		{"n:integer", "n\n1\n2\n3\n", `{"n":3}]`},
		{"a A", "A,a\n1,2\n", `[{"A":"1","a":"2"}]`},
		{"name limit", "name,Owner\nAda,Bo\n", `left out: B "Owner". These parameters have no column: limit.`},
		{orderFields, savedCSV["title"], "The header is row 4. Left out above it: 2 rows."},
		{orderFields, savedCSV["German Excel"], "was read as windows-1252"},

		{"name limit", "name,limt\nAda,3\n", `error: row 1, column B: no parameter is called "limt". If it is "limit"`},
		{"name limit", "name,lmiit\nAda,3\n", `If it is "limit"`},
		{"name price", "name,Price (EUR)\nAda,3\n", `If it is "price"`},
		{"name", "name,city,Name\na,b,c\n", `error: row 1: columns A and C are both "name"`},
		{"name! city", "city\nOslo\n", `error: row 1 is the header, and has no column "name"`},
		{"name", "Ada,Oslo\nBo,Rome\n", `error: no row is a header, as none names a parameter. The parameters are: name. But row 1 has: "Ada", "Oslo"`},
		{"name", "name\n,\n", "no rows below it"},
		{"name", "", "the sheet is empty"},
		{"name city", "name,city\n\"two\nlines\",Oslo\n\nSmith, Jo,Oslo\n", "error: row 4 has 3 cells, and the header ends at column B"},
		{"name city", "name,city\nAda,Oslo\nSmith, Jo,\n", "error: row 3 has 3 cells"},
		{"name city", "name,city\nAda\nBo,Rome\n", "error: row 2 has 1 cell, and the header has 2: it ends before column B"},
		{"name city", "name,city\n\"Ada,Oslo\nBo,Rome\n", "error: line 2 has a quote"},
		{"name city", "name,city\nAda,Oslo\nname,city\nBo,Rome\n", "error: row 3 repeats the header"},
		{"name", "name,n\nAda,1\nBo,2\nTotal,3\n", "error: row 4 looks like a totals row"},
		{"name", "name,n\nAda,1\nBo,2\nOrders total,3\n", "error: row 4 looks like a totals row"},
		{"name n:number", "name,n\nAda,1.5\nBo,2\n,3.5\n", "error: row 4 looks like a totals row"},
		{"name", "name,city,n\nAda,Oslo,1\nSubtotal,,1\nBo,Rome,2\n", "error: row 3 looks like a totals row"},
		{"name", "name,city\nAda,Oslo\n,\nSource: sales,\n", "error: row 4 looks like a note"},
		{"name! city", "name,city\n" + strings.Repeat(",Oslo\n", 7), "row 6, column A (name): it is empty, and a value is required. Fill it in, or remove the row.\nIn all, there are 7"},
		{"name", encode(charmap.Windows1251, "name\nМосква\n"), "error: the file's encoding is neither"},
		{"name", "name\nZoë\nZo\xeb\n", "error: the file's encoding is neither"},
		{"name", encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "name\nAda\n"), "no byte order mark"},
		{"name", "<html><table><tr><td>name", "error: the file is HTML or XML"},
		{"name", "name\n" + strings.Repeat("x\n", maxCells), "more than 1000000 cells"},
	} {
		expect(t, c.data[:min(len(c.data), 80)], read(t, c.data, schemaOf(c.fields)), c.want)
	}
	schema := schemaOf("name date")
	schema.Ignore = []string{"rate"}
	if got := read(t, "name,Rate\nAda,3\n", schema); got != `[{"name":"Ada"}]` {
		t.Errorf("an ignored column: %s", got)
	}
}

func TestCells(t *testing.T) {
	for field, cases := range map[string]map[string]string{
		"v:number": {
			"1.234": ":1.234}", "12,5": ":12.5}", "0,123": ":0.123}", "1,234,567": ":1234567}", "1.234,5": ":1234.5}", "1'234.5": ":1234.5}", "12,34,567": ":1234567}",
			"−3": ":-3}", "+.5": ":0.5}", "1.23E+15": ":1230000000000000}",
			"1,234": `row 2, column A (v): "1,234" is ambiguous`, "15%": "not a number", "$5": "not a number", "NaN": "not a number", "1,23,4": "not a number",
			"1e999": "not a number", "15.03.2024": "not a number", "#DIV/0!": "spreadsheet's error",
		},
		"v:integer": {
			"12.0": ":12}", "1.2E+03": ":1200}", "03": ":3}", "9007199254740991": ":9007199254740991}",
			"1.000": "ambiguous", "1.5": "not a whole number", "1.23457E+11": "last digits are lost", "9007199254740993": "too large",
		},
		"v": {
			"01067": `"01067"`, "1,234": `"1,234"`, "'+49 30": `"+49 30"`, "'tis": `"'tis"`, "12345678901234567890": `"12345678901234567890"`, "1E5": `"1E5"`,
			"1.23E+15": `row 2, column A (v): "1.23E+15" is a long number`, "1,23E+15": "long number", "#N/A": "spreadsheet's error", "a\x00": "NUL",
		},
		"v=2024-01-31": {"2025-02-01": `"2025-02-01"`, "today": `"today"`, "01/02/2025": "year-month-day", "45366": "year-month-day", "1 Feb 2025": "year-month-day"},
		"v:boolean":    {"TRUE": ":true}", "No": ":false}", "WAHR": ":true}", "maybe": "neither true nor false"},
		"v:array":      {`[1, "a"]`: `[1,"a"]`, "a, b": "not a list", "{}": "not a list"},
		"v:object":     {`{"a": 1.10}`: `{"a":1.10}`, "[]": "not an object"},
	} {
		for text, want := range cases {
			expect(t, field+" "+text, read(t, "v\n\""+strings.ReplaceAll(text, `"`, `""`)+"\"\n", schemaOf(field)), want)
		}
	}
	numbers := schemaOf("a:number b:number")
	expect(t, "semicolons", read(t, "a;b\n1.234;2\n", numbers), `"1.234" is ambiguous`)
	expect(t, "semicolons and decimal points", read(t, "a;b\n1.234;2.5\n", numbers), `"a":1.234`)
	expect(t, "decimal commas", read(t, "a,b\n1.234,\"2,5\"\n", numbers), `"1.234" is ambiguous`)
}

func written(t *testing.T, cells ...string) string {
	t.Helper()
	var out bytes.Buffer
	writer := NewWriter(&out)
	if err := writer.Write(cells); err != nil {
		t.Fatal(err)
	}
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWriter(t *testing.T) {
	got := written(t, "=1+1", "+49", "-2+3", "@x", "\t=1", "-5", "-1.5e-7", "a;b", `say "hi"`, "Zoë\n")
	if want := "\ufeff'=1+1,'+49,'-2+3,'@x,\"'\t=1\",-5,-1.5e-7,\"a;b\",\"say \"\"hi\"\"\",\"Zoë\n\"\r\n"; got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := written(t, strings.Repeat("é", 40_000)); utf8.RuneCountInString(strings.Trim(got, "\ufeff\r\n")) > maxCellUnits || !strings.Contains(got, cutMark) {
		t.Errorf("a long cell has %d characters", utf8.RuneCountInString(got))
	}
}

func FuzzCSV(f *testing.F) {
	for _, data := range savedCSV {
		f.Add(data)
	}
	f.Add("name,n,on,list,due\nAda,1.2E+03,yes,[1],1/2/24\n\nTotal,,,,\n")
	schema := schemaOf(orderFields + " n:integer on:boolean list:array due=2024-01-31")
	f.Fuzz(func(t *testing.T, data string) {
		// read fails on a record that is not valid JSON.
		if got := read(t, data, schema); !strings.HasPrefix(got, "error: ") && !strings.HasPrefix(got, `[{"`) {
			t.Errorf("neither records nor an error: %s", got)
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, text := range []string{"1,234", "-1.234,5", "1 234.5e3", ".5", "007"} {
		f.Add(text)
	}
	significant := func(text string) string {
		return strings.TrimLeft(strings.Join(strings.FieldsFunc(text, func(char rune) bool { return char < '0' || char > '9' }), ""), "0")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if number, ok := parseNumber(text); ok && (!json.Valid([]byte(number.digits)) || significant(number.digits) != significant(text)) {
			t.Errorf("%q became %q", text, number.digits)
		}
	})
}

func FuzzWriter(f *testing.F) {
	f.Add("=cmd|' /C calc'!A0", "a\",=1\r\n=2")
	f.Fuzz(func(t *testing.T, a, b string) {
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(written(t, a, b), "\ufeff"))).ReadAll()
		if err != nil || len(rows) != 1 || len(rows[0]) != 2 || slices.ContainsFunc(rows[0], startsLikeFormula) {
			t.Errorf("got %q, %v", rows, err)
		}
	})
}

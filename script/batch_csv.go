package script

import (
	"encoding/json"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/exactjson"
	"spyglass/internal/sheet"
)

const (
	// maxFieldColumns and maxFieldName bound the header when a script's keys are data. Other fields go to the output column.
	maxFieldColumns = 200
	maxFieldName    = 200
	outputColumn    = "output"
)

// outcomeColumns end each row.
var outcomeColumns = []struct {
	name  string
	value func(Item) string
}{
	{"code", func(item Item) string { return string(item.Code) }},
	{"error", func(item Item) string { return item.Error }},
	{"warnings", func(item Item) string { return strings.Join(item.Warnings, "\n") }},
	{"files", func(item Item) string {
		var paths []string
		for _, file := range item.Files {
			paths = append(paths, file.Path)
		}
		return strings.Join(paths, "\n")
	}},
	{"screenshot", func(item Item) string {
		if item.Failure == nil || item.Failure.Screenshot == nil {
			return ""
		}
		return item.Failure.Screenshot.Path
	}},
	{"attempts", func(item Item) string { return strconv.Itoa(item.Attempts) }},
}

// ResultPages gives the items after one, as [Batches.Results] does.
type ResultPages func(after int) (items []Item, more bool, err error)

func (pages ResultPages) items() iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for after := 0; ; {
			items, more, err := pages(after)
			if err != nil {
				yield(Item{}, err)
				return
			}
			for _, item := range items {
				if after = item.Number; !yield(item, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

// ResultTable is a batch's results with a row for each item, or for each record of a list that it returned.
// It reads them twice, for the columns and for the rows, and so never holds more than a page.
type ResultTable struct {
	pages  ResultPages
	params []string
	// fields are the records' keys, in the order that they first appear.
	fields  []string
	fieldAt map[string]int
	// hasOutput adds a column for what is not a record's field.
	hasOutput bool
}

// NewResultTable finds the columns. The declared parameters give theirs an order.
func NewResultTable(batch Batch, declared []Parameter, pages ResultPages) (*ResultTable, error) {
	// An item that ends between the two readings may have new fields.
	t := &ResultTable{pages: pages, fieldAt: map[string]int{}, hasOutput: batch.Ended() < batch.Total}
	given := map[string]bool{}
	for item, err := range pages.items() {
		if err != nil {
			return nil, err
		}
		for name := range item.Params {
			given[name] = true
		}
		for _, record := range records(item.Output) {
			t.addFields(record)
		}
	}
	for _, p := range declared {
		if given[p.Name] || batch.Ended() < batch.Total {
			t.params = append(t.params, p.Name)
			delete(given, p.Name)
		}
	}
	t.params = append(t.params, slices.Sorted(maps.Keys(given))...)
	t.hasOutput = t.hasOutput || len(t.fields) == 0
	return t, nil
}

// records gives an empty list one empty record, so that its item still has a row.
func records(output json.RawMessage) []gjson.Result {
	if list := gjson.ParseBytes(output).Array(); len(list) > 0 {
		return list
	}
	return []gjson.Result{{}}
}

func (t *ResultTable) addFields(record gjson.Result) {
	if !record.IsObject() {
		t.hasOutput = t.hasOutput || record.Type != gjson.Null
		return
	}
	for key := range record.ForEach {
		switch _, known := t.fieldAt[key.Str]; {
		case known:
		case len(t.fields) == maxFieldColumns || len(key.Str) > maxFieldName:
			t.hasOutput = true
		default:
			name := strings.Clone(key.Str) // Or it would keep its whole output in memory.
			t.fieldAt[name], t.fields = len(t.fields), append(t.fields, name)
		}
	}
}

// WriteCSV writes the header and the rows. When reading fails, it still writes out the rows so far.
func (t *ResultTable) WriteCSV(w io.Writer) error {
	out := sheet.NewWriter(w)
	err := t.writeRows(out)
	if flushErr := out.Flush(); err == nil {
		return flushErr
	}
	return err
}

func (t *ResultTable) writeRows(out *sheet.Writer) error {
	if err := out.Write(t.header()); err != nil {
		return err
	}
	for item, err := range t.pages.items() {
		if err != nil {
			return err
		}
		before := []string{strconv.Itoa(item.Number)}
		for _, name := range t.params {
			encoded, _ := exactjson.MarshalLine(item.Params[name]) // What was decoded always encodes.
			before = append(before, cellText(gjson.ParseBytes(encoded)))
		}
		before = append(before, string(item.Status))
		var after []string
		for _, column := range outcomeColumns {
			after = append(after, column.value(item))
		}
		for _, record := range records(item.Output) {
			if err := out.Write(slices.Concat(before, t.recordCells(record), after)); err != nil {
				return err
			}
		}
	}
	return nil
}

// header puts params. or output. before a name that another column has.
func (t *ResultTable) header() []string {
	taken := map[string]bool{"item": true, "status": true, outputColumn: true}
	var last []string
	if t.hasOutput {
		last = append(last, outputColumn)
	}
	for _, column := range outcomeColumns {
		last, taken[column.name] = append(last, column.name), true
	}
	unique := func(prefix string, names []string) (headings []string) {
		for _, name := range names {
			for name == "" || taken[strings.ToLower(name)] {
				name = prefix + name
			}
			headings, taken[strings.ToLower(name)] = append(headings, name), true
		}
		return headings
	}
	return slices.Concat([]string{"item"}, unique("params.", t.params), []string{"status"}, unique("output.", t.fields), last)
}

func (t *ResultTable) recordCells(record gjson.Result) []string {
	cells := make([]string, len(t.fields), len(t.fields)+1)
	output := ""
	if record.IsObject() {
		var others []string
		for key, value := range record.ForEach {
			if at, known := t.fieldAt[key.Str]; known {
				cells[at] = cellText(value)
			} else {
				others = append(others, key.Raw+":"+value.Raw)
			}
		}
		if len(others) > 0 {
			output = "{" + strings.Join(others, ",") + "}"
		}
	} else {
		output = cellText(record)
	}
	if t.hasOutput {
		cells = append(cells, output)
	}
	return cells
}

// cellText leaves a number's digits as they are, and a list or an object as JSON.
func cellText(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return strings.TrimSpace(value.Raw)
}

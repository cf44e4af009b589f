package script

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/sheet"
)

// BatchFile holds the parameters of a batch's items: as CSV, as a workbook, or as a JSON object on each line.
type BatchFile struct {
	// Path is empty for a file that was uploaded.
	Path        string
	Data        []byte
	ContentType string
	// Common parameters go to every item that doesn't have its own.
	Common map[string]any
	// Sheet and IgnoreColumns are as in [sheet.Schema].
	Sheet         string
	IgnoreColumns []string
}

// BatchInput is what a [BatchFile] holds.
type BatchInput struct {
	Params []map[string]any
	// Places names the row or line that each set came from.
	Places   []string
	Warnings []string
}

// Read returns the file's sets of parameters, all of which the script accepts.
func (f BatchFile) Read(ctx context.Context, script Script) (BatchInput, error) {
	read := f.readSheet
	if f.isJSON() {
		read = f.readLines
	}
	input, err := read(ctx, script)
	if err != nil {
		return BatchInput{}, err
	}
	for i, own := range input.Params {
		input.Params[i] = map[string]any{}
		maps.Copy(input.Params[i], f.Common)
		maps.Copy(input.Params[i], own)
	}
	return input, script.CheckEach(input.Params, func(i int) string { return input.Places[i] })
}

func (f BatchFile) isJSON() bool {
	// These bytes are white space and byte order marks, in UTF-8 and UTF-16.
	start := f.Data
	for len(start) > 0 && strings.IndexByte(" \t\r\n\x00\xef\xbb\xbf\xfe\xff", start[0]) >= 0 {
		start = start[1:]
	}
	return bytes.IndexAny(start, "{/") == 0 || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(f.Path)))
}

func (f BatchFile) readLines(context.Context, Script) (input BatchInput, err error) {
	if f.Sheet != "" || len(f.IgnoreColumns) > 0 {
		return input, fault.New(fault.InvalidArgument, "the file is JSON, which has no sheets or columns. Leave out the options for them.")
	}
	name := f.Path
	if name == "" {
		name = "the file"
	}
	params, lines, err := jsonfile.ParseLines(name, f.Data)
	if err != nil {
		return input, fault.New(fault.InvalidArgument, "%w", err)
	}
	for _, line := range lines {
		input.Places = append(input.Places, fmt.Sprintf("%s, line %d", name, line))
	}
	input.Params = params
	return input, nil
}

func (f BatchFile) readSheet(ctx context.Context, script Script) (input BatchInput, err error) {
	source := sheet.Source{Data: f.Data, ContentType: f.ContentType}
	schema := sheet.Schema{Sheet: f.Sheet, Ignore: f.IgnoreColumns, MaxRows: maxBatchItems}
	for _, p := range script.Parameters {
		example, _ := decodeValue(p.Example).(string)
		if example == "" {
			example, _ = decodeValue(p.Default).(string)
		}
		required := p.Required && decodeValue(p.Default) == nil && f.Common[p.Name] == nil
		schema.Fields = append(schema.Fields, sheet.Field{Name: p.Name, Type: p.Type, Required: required, Example: example})
		source.Columns = append(source.Columns, p.Name)
	}
	var records []sheet.Record
	grids, err := sheet.Read(ctx, source)
	if err == nil {
		records, input.Warnings, err = sheet.Bind(grids, schema)
	}
	prefix := ""
	if f.Path != "" {
		prefix = f.Path + ": "
	}
	if err != nil {
		return input, fmt.Errorf("%s%w Nothing was run.", prefix, err)
	}
	for _, record := range records {
		input.Params, input.Places = append(input.Params, record.Values), append(input.Places, prefix+record.Place)
	}
	return input, nil
}

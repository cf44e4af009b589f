package script

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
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
	Path string
	// Folder is the absolute path that the relative paths in the file start from.
	Folder      string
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
		if err := f.locateFiles(script, own); err != nil {
			return BatchInput{}, fault.New(fault.InvalidArgument, "%s: %w Nothing was run.", input.Places[i], err)
		}
		input.Params[i] = map[string]any{}
		maps.Copy(input.Params[i], f.Common)
		maps.Copy(input.Params[i], own)
	}
	return input, script.CheckEach(input.Params, func(i int) string { return input.Places[i] })
}

// locateFiles makes an item's relative paths absolute. In an upload they stay, as it has no folder.
func (f BatchFile) locateFiles(script Script, params map[string]any) error {
	for _, p := range script.Parameters {
		if f.Folder == "" || p.Type != fileType && p.Type != filesType {
			continue
		}
		value, err := p.convert(params[p.Name])
		if err != nil {
			continue // It is absent, or Bind will refuse it.
		}
		located := []any{}
		for _, path := range p.paths(value) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(f.Folder, path)
				if _, err := os.Stat(path); err != nil {
					return fmt.Errorf("parameter %q: there is no file %.300q. A relative path starts in the folder of %s.", p.Name, path, filepath.Base(f.Path))
				}
			}
			located = append(located, path)
		}
		if params[p.Name] = located; p.Type == fileType {
			params[p.Name] = located[0]
		}
	}
	return nil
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

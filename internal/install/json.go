package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"spyglass/internal/exactjson"
)

// jsonFormat edits JSON that may hold comments and trailing commas, keeping its layout.
type jsonFormat struct{}

func (jsonFormat) decode(text string) (map[string]any, error) {
	file, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	file.root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(file.root.Pack()))
	decoder.UseNumber()
	var settings map[string]any
	err = decoder.Decode(&settings)
	return settings, err
}

func (jsonFormat) put(text string, keys []string, e entry) (string, error) {
	file, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	value := &file.root
	for depth, key := range keys {
		if value.Value.Kind() == 'n' {
			value.Value = &hujson.Object{}
		}
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return "", fmt.Errorf("line %d: %q must be an object", lineAt(text, value.StartOffset), keys[depth-1])
		}
		value = file.member(object, key, depth)
	}
	object := &hujson.Object{}
	for _, key := range e.keys() {
		file.member(object, key, len(keys)).Value = oneLine(e[key])
	}
	value.Value = object
	return file.String(), nil
}

func (jsonFormat) remove(text string, keys []string) (string, error) {
	file, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	object := file.root.Value.(*hujson.Object)
	for _, key := range keys[:len(keys)-1] {
		object = object.Members[lastMember(object, key)].Value.Value.(*hujson.Object)
	}
	for i := lastMember(object, serverName); i >= 0; i = lastMember(object, serverName) {
		removeMember(object, i)
	}
	return file.String(), nil
}

// jsonFile is a parsed file, with the habits of layout that new lines should share.
type jsonFile struct {
	root            hujson.Value
	indent, newline string
}

func parseJSON(text string) (*jsonFile, error) {
	file := &jsonFile{indent: "  ", newline: newlineOf(text)}
	// A last line that is a comment needs its line end.
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += file.newline
	}
	if hujson.Extra(text).IsValid() {
		text += "{}" + file.newline
	}
	var err error
	if file.root, err = hujson.Parse([]byte(text)); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := file.root.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("line %d: the file must hold one object, in braces", lineAt(text, file.root.StartOffset))
	}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			file.indent = before[i+1:]
		}
	}
	return file, nil
}

func (f *jsonFile) String() string { return string(f.root.Pack()) }

// member returns the value of a key, which it first adds as null if need be. The top object's depth is 0.
func (f *jsonFile) member(object *hujson.Object, key string, depth int) *hujson.Value {
	if i := lastMember(object, key); i >= 0 {
		return &object.Members[i].Value
	}
	added := hujson.ObjectMember{
		// The comments that closed the object stay with the member before.
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments(object.AfterExtra), f.lineBreak(depth+1)), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	}
	if hasTrailingComma(object) {
		added.Value.AfterExtra = hujson.Extra{}
	}
	object.Members = append(object.Members, added)
	object.AfterExtra = f.lineBreak(depth)
	return &object.Members[len(object.Members)-1].Value
}

func (f *jsonFile) lineBreak(depth int) hujson.Extra {
	return hujson.Extra(f.newline + strings.Repeat(f.indent, depth))
}

// removeMember hands the comments around the member to whatever follows it.
func removeMember(object *hujson.Object, i int) {
	removed, trailingComma := object.Members[i], hasTrailingComma(object)
	object.Members = slices.Delete(object.Members, i, i+1)
	following := &object.AfterExtra
	switch {
	case i < len(object.Members):
		following = &object.Members[i].Name.BeforeExtra
	case i > 0 && !trailingComma:
		last := &object.Members[i-1].Value
		removed.Name.BeforeExtra = slices.Concat(last.AfterExtra, removed.Name.BeforeExtra)
		last.AfterExtra = nil
	case i > 0 && !hasTrailingComma(object):
		object.Members[i-1].Value.AfterExtra = hujson.Extra{}
	}
	*following = joinExtra(removed.Name.BeforeExtra, joinExtra(removed.Value.AfterExtra, *following))
	if len(object.Members) == 0 && len(comments(object.AfterExtra)) == 0 {
		object.AfterExtra = nil
	}
}

// joinExtra keeps the space that ends first only where a // comment would otherwise swallow what follows.
func joinExtra(first, second hujson.Extra) hujson.Extra {
	if len(comments(first)) == 0 || bytes.HasPrefix(bytes.TrimLeft(second, " \t\r"), []byte("\n")) {
		first = comments(first)
	}
	return slices.Concat(first, second)
}

func comments(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, " \t\r\n") }

func hasTrailingComma(object *hujson.Object) bool {
	return len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

// lastMember finds a key. Of two that are the same, parsers take the last.
func lastMember(object *hujson.Object, key string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

func oneLine(value any) hujson.ValueTrimmed {
	line, _ := exactjson.MarshalLine(value) // It was decoded from JSON, or is made of strings.
	tree, _ := hujson.Parse(line)
	tree.Format()
	return tree.Value
}

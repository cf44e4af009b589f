package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat edits TOML by cutting out the entry's lines and writing a table in their place.
type tomlFormat struct{}

func (tomlFormat) decode(text string) (map[string]any, error) {
	var settings map[string]any
	err := toml.Unmarshal([]byte(text), &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	return settings, err
}

func (f tomlFormat) put(text string, keys []string, e entry) (string, error) {
	var table strings.Builder
	fmt.Fprintf(&table, "[%s]\n", strings.Join(keys, "."))
	for _, key := range e.keys() {
		if err := toml.NewEncoder(&table).SetTablesInline(true).Encode(map[string]any{key: e[key]}); err != nil {
			return "", err
		}
	}
	before, after, err := cutTOML(text, keys)
	if err != nil {
		return "", err
	}
	newline := newlineOf(text)
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += newline
	}
	if before != "" && after == "" && !strings.HasSuffix(before, newline+newline) {
		before += newline
	}
	text = before + strings.ReplaceAll(table.String(), "\n", newline) + after
	_, err = f.decode(text)
	return text, err
}

func (tomlFormat) remove(text string, keys []string) (string, error) {
	before, after, err := cutTOML(text, keys)
	if newline := newlineOf(text); strings.HasSuffix(before, newline+newline) && (after == "" || strings.HasPrefix(after, newline)) {
		before = strings.TrimSuffix(before, newline)
	}
	return before + after, err
}

// cutTOML drops every line that defines something under keys, and splits the
// rest where the entry's own table began, or else at the end.
func cutTOML(text string, keys []string) (before, after string, err error) {
	var kept strings.Builder
	var table []string
	copied, split := 0, -1
	parser := unstable.Parser{}
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		expression := parser.Expression()
		path, start, end := keyAndLines(&parser, expression)
		if expression.Kind == unstable.KeyValue {
			path = slices.Concat(table, path)
		} else {
			table = path
		}
		if expression.Kind != unstable.Table && len(path) < len(keys) && slices.Equal(path, keys[:len(path)]) {
			return "", "", fmt.Errorf("line %d: %s must be written as tables, such as [%s]", lineAt(text, start), keys[0], strings.Join(keys, "."))
		}
		if len(path) < len(keys) || !slices.Equal(path[:len(keys)], keys) {
			continue
		}
		kept.WriteString(text[copied:start])
		copied = end
		if split < 0 && expression.Kind == unstable.Table {
			split = kept.Len()
		}
	}
	rest := kept.String() + text[copied:]
	if split < 0 {
		split = len(rest)
	}
	return rest[:split], rest[split:], parser.Error()
}

// keyAndLines returns an expression's dotted key, and the whole lines that it stands on.
func keyAndLines(parser *unstable.Parser, expression *unstable.Node) (key []string, start, end int) {
	span := expression.Raw
	for parts := expression.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		if expression.Kind != unstable.KeyValue {
			span = parts.Node().Raw
		}
	}
	data := parser.Data()
	start = bytes.LastIndexByte(data[:span.Offset], '\n') + 1
	end = int(span.Offset + span.Length)
	restOfLine, _, found := bytes.Cut(data[end:], []byte("\n"))
	if end += len(restOfLine); found {
		end++
	}
	return key, start, end
}

// Package jsonfile reads files that people write by hand: with a byte order
// mark, in UTF-16, with CRLF, comments or trailing commas.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"spyglass/internal/nesting"
)

// The parser recurses without a limit of its own, and a stack overflow ends the process.
const maxDepth = 1000

// Read decodes the file into a value, ignoring keys that it has no field for.
// The error for a missing file wraps [io/fs.ErrNotExist].
func Read(path string, into any) error { return read(path, into, false) }

// ReadStrict is [Read], but an unknown key is an error.
func ReadStrict(path string, into any) error { return read(path, into, true) }

// ReadText returns a text file, decoded as its byte order mark says, or else as UTF-8.
func ReadText(path string) (string, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return decode(path, saved)
}

func decode(path string, saved []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), saved)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", fmt.Errorf("%s is not UTF-8 text. Save it as UTF-8", path)
	}
	return string(text), nil
}

func read(path string, into any, strict bool) error {
	text, err := ReadText(path)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty. Put JSON in it, or remove it", path)
	}
	if nesting.Depth([]byte(text)) > maxDepth {
		return fmt.Errorf("%s is nested more than %d deep. Check that it is the right file", path, maxDepth)
	}
	// A last line that is a comment needs its line end.
	tree, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return fmt.Errorf("%s is not valid JSON: %s", path, syntaxInWords(err))
	}
	// Comments become spaces, so offsets still count from the top of the file.
	tree.Standardize()
	plain := tree.Pack()

	decoder := json.NewDecoder(bytes.NewReader(plain))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err = decoder.Decode(into)
	if err == nil {
		return nil
	}
	lineAt := func(offset int) int { return 1 + bytes.Count(plain[:min(offset, len(plain))], []byte("\n")) }
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := "the file"
		if wrong.Field != "" {
			field = fmt.Sprintf("%q", wrong.Field)
		}
		return fmt.Errorf("%s, line %d: %s must be %s", path, lineAt(int(wrong.Offset)), field, inWords(wrong.Type))
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("%s, line %d: unknown key %s", path, lineAt(keyOffset(&tree, key)), key)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// syntaxInWords leaves out the text that the parser quotes, which may be a password.
func syntaxInWords(err error) string {
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	if place, _, quotes := strings.Cut(message, "invalid literal"); quotes {
		return place + `a bad value. Text needs straight double quotes, one line, and each backslash doubled (\\)`
	}
	return message
}

// keyOffset finds a key, as encoding/json names an unknown one without saying where it is.
func keyOffset(tree *hujson.Value, quoted string) int {
	for value := range tree.All() {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			continue
		}
		for _, member := range object.Members {
			if name, _ := member.Name.Value.(hujson.Literal); string(name) == quoted {
				return member.Name.StartOffset
			}
		}
	}
	return 0
}

func inWords(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

package jsonfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadLines(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1}`: "[map[a:1]] [1]",
		"\ufeff// towns\r\n{\"a\":1,},\r\n\r\n{} // none\r\n": "[map[a:1] map[]] [2 4]",
		"{}\n{\"a\":\n1}":  `line 2: "{\"a\":" is not one whole JSON object`,
		"{}\n\n[{}]":       "line 3",
		"{},{}":            "line 1",
		"{}\r{\"a\":NaN}":  `line 2: "NaN" is no JSON value`,
		"{}\nnull":         "line 2",
		"city,zip\nOslo,1": `line 1: "city,zip"`,
	} {
		path := filepath.Join(t.TempDir(), "each.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(ReadLines(path)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

package jsonfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseLines(t *testing.T) {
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
		if got := fmt.Sprint(ParseLines("each.jsonl", []byte(text))); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// Package nesting measures how deep JSON goes, before it reaches code whose
// stack, time or output grows with the depth.
package nesting

import (
	"bytes"
	"encoding/json"
)

// MaxDepth is how many lists and objects a request or a run's output may put inside each other.
const MaxDepth = 64

// Each level widens every line below it, so deeper JSON is not indented.
const maxIndentedDepth = 16

// Depth returns the most lists and objects that are open at once. The text may have comments, and need not be valid.
func Depth(text []byte) (deepest int) {
	depth := 0
	for len(text) > 0 {
		next := text[0]
		switch text = text[1:]; {
		case next == '[' || next == '{':
			depth++
			deepest = max(deepest, depth)
		case next == ']' || next == '}':
			depth--
		case next == '"':
			text = afterString(text)
		case next == '/' && bytes.HasPrefix(text, []byte("/")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case next == '/' && bytes.HasPrefix(text, []byte("*")):
			_, text, _ = bytes.Cut(text[1:], []byte("*/"))
		}
	}
	return deepest
}

func afterString(text []byte) []byte {
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return text[at+1:]
		}
	}
	return nil
}

// Indent lays JSON out for a person. What is very deep, or is not JSON, comes back as it is.
func Indent(text []byte) []byte {
	var indented bytes.Buffer
	if Depth(text) > maxIndentedDepth || json.Indent(&indented, text, "", "  ") != nil {
		return text
	}
	return indented.Bytes()
}

package agent

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
	"spyglass/internal/words"
)

// line squeezes a text into one line of that many characters, and marks a cut.
func line(text string, limit int) string {
	return words.Shorten(strings.Join(strings.Fields(text), " "), limit)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// labelled returns a paragraph of a brief, or nothing for no text.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

// encode returns a value as JSON on one line, or null if it has no JSON form.
func encode(value any) json.RawMessage {
	text, err := exactjson.MarshalLine(value)
	if err != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSpace(text)
}

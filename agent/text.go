package agent

import (
	"encoding/json"
	"slices"
	"strings"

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

// encode writes JSON for a model or a person, who would stumble over escaped HTML.
func encode(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return json.RawMessage("null")
	}
	return json.RawMessage(strings.TrimSpace(text.String()))
}

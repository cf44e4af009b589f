package llm

import (
	"encoding/json"
	"strings"
)

// content is a string, or a list of parts as Mistral's reasoning models send.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct {
		Text     string          `json:"text"`
		Thinking json.RawMessage `json:"thinking"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, thinking strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
		var whole string
		var pieces []struct{ Text string }
		if json.Unmarshal(part.Thinking, &whole) != nil {
			_ = json.Unmarshal(part.Thinking, &pieces) // Any other part holds no reasoning.
		}
		thinking.WriteString(whole)
		for _, piece := range pieces {
			thinking.WriteString(piece.Text)
		}
	}
	c.text, c.thinking = text.String(), thinking.String()
	return nil
}

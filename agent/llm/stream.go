package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A model that asks for more in one reply is stuck in a loop.
const maxCalls = 64

// chunk is one event of a stream, or a whole reply. go-openai's own type knows
// only one name for reasoning, and fails on arguments that are an object.
type chunk struct {
	Choices []struct {
		Delta        *delta `json:"delta"`
		Message      *delta `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *Usage `json:"usage"`
}

type delta struct {
	Content          content     `json:"content"`
	Reasoning        string      `json:"reasoning"`
	ReasoningContent string      `json:"reasoning_content"`
	ReasoningDetails []object    `json:"reasoning_details"`
	ToolCalls        []callPiece `json:"tool_calls"`
}

// reasoning returns the piece of reasoning and its place. Some servers fill two places with the same text.
func (d *delta) reasoning() (piece, place string) {
	switch {
	case d.ReasoningContent != "":
		return d.ReasoningContent, inReasoningContent
	case d.Reasoning != "":
		return d.Reasoning, inReasoning
	case d.Content.thinking != "":
		return d.Content.thinking, inContentParts
	}
	return "", ""
}

type callPiece struct {
	ID       string `json:"id"`
	Index    *int   `json:"index"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	ExtraContent *json.RawMessage `json:"extra_content"`
}

type partialCall struct {
	id, name  string
	index     *int
	arguments []byte
	signature string
}

// assembly puts a reply together from its chunks.
type assembly struct {
	thinking func(piece string)

	content, reasoning strings.Builder
	reasoningPlace     string
	details            []object
	inline             inlineThinking
	calls              []*partialCall
	finishReason       string
	usage              Usage
}

func (a *assembly) add(event []byte) error {
	var c chunk
	if err := json.Unmarshal(event, &c); err != nil {
		return fmt.Errorf("it sent something that is not a chat completion: %w", err)
	}
	if c.Usage != nil {
		a.usage = *c.Usage
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	a.finishReason = cmp.Or(choice.FinishReason, a.finishReason)
	d := cmp.Or(choice.Delta, choice.Message, &delta{})

	reasoning, place := d.reasoning()
	a.reasoningPlace = cmp.Or(a.reasoningPlace, place)
	a.reasoning.WriteString(reasoning)
	a.details = append(a.details, d.ReasoningDetails...)
	a.content.WriteString(d.Content.text)
	if piece := reasoning + a.inline.next(a.content.String()); piece != "" && a.thinking != nil {
		a.thinking(piece)
	}
	for _, piece := range d.ToolCalls {
		if a.addPiece(piece); len(a.calls) > maxCalls {
			return fmt.Errorf("the model asked for more than %d tool calls in one reply", maxCalls)
		}
	}
	return nil
}

func (a *assembly) addPiece(piece callPiece) {
	arguments := argumentText(piece.Function.Arguments)
	call := a.match(piece)
	if call == nil || call.endsBefore(piece, arguments) {
		call = &partialCall{id: piece.ID, index: piece.Index}
		a.calls = append(a.calls, call)
	}
	call.name = cmp.Or(call.name, piece.Function.Name)
	call.arguments = append(call.arguments, arguments...)
	if piece.ExtraContent != nil {
		call.signature = string(*piece.ExtraContent)
	}
}

// match finds the call that a piece continues: by id, then by index, then the last one.
func (a *assembly) match(piece callPiece) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		switch {
		case piece.ID != "" && piece.ID == call.id:
			return call
		case piece.ID != "" && piece.Function.Name != "":
		case piece.Index == nil || call.index == nil || *piece.Index == *call.index:
			return call
		}
	}
	return nil
}

// endsBefore tells a second call with the same id or index from a piece that repeats the name.
func (c *partialCall) endsBefore(piece callPiece, arguments string) bool {
	switch name := piece.Function.Name; {
	case name == "" || c.name == "":
		return false
	case name != c.name, piece.Index != nil && c.index != nil && *piece.Index != *c.index:
		return true
	case piece.ID != "" && arguments == "":
		return false
	}
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (a *assembly) reply(tools []Tool) Reply {
	inline, text := splitThinking(a.content.String())
	var calls []Call
	for _, call := range a.calls {
		calls = append(calls, Call{ID: call.id, Name: call.name, Arguments: string(call.arguments), signature: call.signature})
	}
	var written string
	if len(calls) == 0 {
		whole := text
		if text, calls = callsInText(whole, tools); len(calls) > 0 {
			written = strings.TrimSpace(whole)
		}
	}
	return Reply{
		Text:      strings.TrimSpace(text),
		Reasoning: strings.TrimSpace(a.reasoning.String() + inline),
		Calls:     fillGaps(calls),
		Echo:      Echo{place: a.reasoningPlace, text: a.reasoning.String(), details: joinDetails(a.details), written: written},
		Truncated: a.finishReason == "length",
		Usage:     a.usage,
	}
}

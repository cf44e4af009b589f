package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// Where a server doesn't parse a model's calls, the tools go into the prompt, and the server holds each reply to the form of a call.

const formatField = "response_format"

const promptedRule = `Reply with one call, as JSON: {"name": "a tool", "arguments": {…}}

Tools:`

// prompts reports whether a request is sent that way.
func (c *Client) prompts(request Request) bool {
	return request.HeldTo != nil && c.leavesCalls.Load() && !c.parsesCalls.Load()
}

// prompt puts the tools into a request's text.
func prompt(request Request) []object {
	messages := []object{}
	for _, message := range request.Messages {
		messages = message.appendAsText(messages)
	}
	lines := []string{promptedRule}
	for _, tool := range request.Tools {
		lines = append(lines, "- "+tool.signature()+": "+tool.Description)
	}
	messages[0]["content"] = request.Messages[0].Content + "\n\n" + strings.Join(lines, "\n")
	return messages
}

// signature names a tool and its arguments, with a question mark after each optional one.
func (t Tool) signature() string {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(t.Parameters, &schema) // It is our own.
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			names = append(names, name+"?")
		}
	}
	return t.Name + "(" + strings.Join(names, ", ") + ")"
}

// callFormat is the response_format of a call to one of the tools. It is written out, as servers keep its order.
func callFormat(request Request) object {
	var forms []json.RawMessage
	for _, tool := range request.HeldTo {
		if request.leavesOut(tool) {
			continue
		}
		forms = append(forms, fmt.Appendf(nil,
			`{"type":"object","properties":{"name":{"const":%q},"arguments":%s},"required":["name","arguments"],"additionalProperties":false}`,
			tool.Name, tool.Parameters))
	}
	return object{"type": openai.ChatCompletionResponseFormatTypeJSONSchema, "json_schema": object{"name": "call", "schema": object{"anyOf": forms}}}
}

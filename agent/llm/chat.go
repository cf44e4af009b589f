// Package llm talks to an OpenAI-compatible chat endpoint, and makes one plain
// [Reply] of the many things that local servers send.
package llm

import (
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

// Message is one message of a conversation.
type Message = openai.ChatCompletionMessage

// System returns the message that instructs the model.
func System(text string) Message {
	return Message{Role: openai.ChatMessageRoleSystem, Content: text}
}

// User returns a message to the model.
func User(text string) Message {
	return Message{Role: openai.ChatMessageRoleUser, Content: text}
}

// Assistant returns a reply as later requests repeat it.
func Assistant(text string, calls []Call) Message {
	message := Message{Role: openai.ChatMessageRoleAssistant, Content: text}
	for _, call := range calls {
		// Servers parse past arguments for their chat template, and refuse broken ones.
		if _, err := call.Object(); err != nil {
			call.Arguments = noArguments
		}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return message
}

// Result returns the message that answers a call.
func Result(call Call, text string) Message {
	return Message{Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: text}
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Request asks for the model's next turn.
type Request struct {
	Messages  []Message
	Tools     []Tool
	MaxTokens int
	// Run names the run in the events that the request causes.
	Run string
	// Thinking, when set, is given the reasoning piece by piece as it arrives.
	Thinking func(piece string)
}

// Reply is the model's turn.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	// Truncated is set when the model ran into its limit of output tokens.
	Truncated bool
	Usage     Usage
}

// Usage counts tokens as the endpoint reports them: zero when it reports none.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// Package llm talks to an OpenAI-compatible chat endpoint, and makes one plain
// [Reply] of the many things that local servers send.
package llm

import "encoding/json"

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
	// Echo goes back to the server with this turn.
	Echo Echo
	// Truncated is set when the model ran into its limit of output tokens.
	Truncated bool
	Usage     Usage
}

// Usage counts tokens as the endpoint reports them: zero when it reports none.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	Prompt           struct {
		CachedTokens int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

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
	// HeldTo are the calls that the reply is held to, where the server doesn't parse calls. The prompt still lists
	// all the tools, so that the server's cache holds. The first message must be the system's.
	HeldTo []Tool
	// Only, when set, names the one tool that may be called, on any server.
	Only string
	// Run names the run in the events that the request causes.
	Run string
	// Thinking, when set, is given the reasoning piece by piece as it arrives.
	Thinking func(piece string)
}

func (r Request) leavesOut(tool Tool) bool { return r.Only != "" && tool.Name != r.Only }

// Reply is the model's turn.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	// Echo goes back to the server with this turn.
	Echo Echo
	// Truncated is set when the model ran into its limit of output tokens.
	Truncated bool
	// Dropped is what an earlier reply to the same request used, if it had to be asked again.
	Usage, Dropped Usage
}

// Usage counts tokens as the endpoint reports them: zero when it reports none.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	Prompt           struct {
		CachedTokens int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

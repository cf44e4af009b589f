package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Request is a chat request that the endpoint accepted.
type Request struct {
	Messages  []Message
	Tools     []Tool
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	// Body is the whole request.
	Body map[string]any `json:"-"`
}

// Message is one message of a request.
type Message struct {
	Role    string
	Content string
	// Pictures are the data: addresses of its images.
	Pictures   []string
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// UnmarshalJSON also takes content in parts.
func (m *Message) UnmarshalJSON(data []byte) error {
	type plain Message
	inParts := struct {
		*plain
		Content []struct {
			Text  string
			Image struct{ URL string } `json:"image_url"`
		}
	}{plain: (*plain)(m)}
	if json.Unmarshal(data, &inParts) != nil {
		return json.Unmarshal(data, (*plain)(m))
	}
	for _, part := range inParts.Content {
		if m.Content += part.Text; part.Image.URL != "" {
			m.Pictures = append(m.Pictures, part.Image.URL)
		}
	}
	return nil
}

// Tool is a tool that a request offers.
type Tool struct {
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

// Task returns the first user message.
func (r *Request) Task() string {
	for _, message := range r.Messages {
		if message.Role == "user" {
			return message.Content
		}
	}
	return ""
}

// Last returns the last message: most often the result of the latest call.
func (r *Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// claimUnderReview returns the model's last reply, if the run asks it to check that against the page.
func (r *Request) claimUnderReview() (claim Turn, asked bool) {
	if !strings.Contains(r.Last(), "Check it against the task") {
		return Turn{}, false
	}
	for _, message := range slices.Backward(r.Messages) {
		if calls := message.ToolCalls; len(calls) > 0 {
			return Turn{Calls: []ToolCall{ToolCall(calls[len(calls)-1].Function)}}, true
		} else if message.Role == "assistant" {
			return Turn{Text: message.Content}, true
		}
	}
	return Turn{}, false
}

// Text returns all the messages, with their calls, as one text.
func (r *Request) Text() string {
	var text strings.Builder
	for _, message := range r.Messages {
		fmt.Fprintf(&text, "<|%s|> %s\n", message.Role, message.Content)
		for _, call := range message.ToolCalls {
			fmt.Fprintf(&text, "<tool_call> %s %s\n", call.Function.Name, call.Function.Arguments)
		}
	}
	return text.String()
}

// ToolNames lists the tools on offer.
func (r *Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

// Ref returns the ref that the latest page gave the element with that name, or "".
func (r *Request) Ref(name string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(name)+`(?:" |\]\()(e\d+)`).FindAllStringSubmatch(r.Text(), -1)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1][1]
}

// Like a real tokenizer, this one gives digits and punctuation more tokens a byte than words.
var token = regexp.MustCompile(`[A-Za-z]{1,7}|\d{1,2}|[[:punct:]]{1,2}|\S`)

// Tokens counts the prompt, tool definitions included.
func (r *Request) Tokens() int {
	tools, _ := json.Marshal(r.Tools)
	return countTokens(r.Text()) + countTokens(string(tools))
}

func countTokens(text string) int { return len(token.FindAllStringIndex(text, -1)) }

func parseRequest(body []byte) (*Request, error) {
	var r Request
	if err := errors.Join(json.Unmarshal(body, &r), json.Unmarshal(body, &r.Body)); err != nil {
		return nil, err
	}
	if model, _ := r.Body["model"].(string); model == "" || len(r.Messages) == 0 {
		return nil, errors.New("'model' and 'messages' are required")
	}
	if r.Body["stream_options"] != nil && !r.Stream {
		return nil, errors.New("'stream_options' is only allowed when 'stream' is true")
	}
	for _, tool := range r.Tools {
		var schema struct{ Type, Properties any }
		if json.Unmarshal(tool.Function.Parameters, &schema) != nil || schema.Type != "object" || schema.Properties == nil {
			return nil, fmt.Errorf("invalid schema for function %q", tool.Function.Name)
		}
		if err := CheckSchema(tool.Function.Parameters); err != nil {
			return nil, fmt.Errorf("invalid schema for function %q: %w", tool.Function.Name, err)
		}
	}
	for i, message := range r.Messages {
		if message.Role == "assistant" && message.Content == "" && len(message.ToolCalls) == 0 {
			return nil, fmt.Errorf("messages[%d] with role 'assistant' must not be empty", i)
		}
	}
	messages, _ := r.Body["messages"].([]any)
	for i, message := range messages {
		if fields, _ := message.(map[string]any); fields["content"] == nil {
			return nil, fmt.Errorf("messages[%d] has no 'content'", i)
		}
	}
	return &r, r.checkCalls()
}

var functionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// checkCalls requires that each call is answered once, straight after it was made.
func (r *Request) checkCalls() error {
	var unanswered []string
	for i, message := range r.Messages {
		if message.Role == "tool" {
			at := slices.Index(unanswered, message.ToolCallID)
			if at < 0 {
				return fmt.Errorf("messages[%d] has role 'tool', and must answer a preceding message with 'tool_calls'", i)
			}
			unanswered = slices.Delete(unanswered, at, at+1)
			continue
		}
		if len(unanswered) > 0 {
			break
		}
		for _, call := range message.ToolCalls {
			if call.ID == "" || slices.Contains(unanswered, call.ID) || !functionName.MatchString(call.Function.Name) || !json.Valid([]byte(call.Function.Arguments)) {
				return fmt.Errorf("messages[%d] has an invalid tool call: %+v", i, call)
			}
			unanswered = append(unanswered, call.ID)
		}
	}
	if len(unanswered) > 0 {
		return fmt.Errorf("these tool calls have no message that answers them: %v", unanswered)
	}
	return nil
}

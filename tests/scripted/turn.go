package scripted

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// Turn is one reply of the model.
type Turn struct {
	Reasoning, Text string
	Calls           []ToolCall
	// Deltas are sent as they are, after all else: JSON for what well-behaved servers never send.
	Deltas []string
	// FinishReason is "stop" or "tool_calls" unless set.
	FinishReason string
	// Hold pauses the reply after its reasoning.
	Hold *Hold
	// Cut ends the stream before its finish_reason, after writing Body.
	Cut bool
	// Status, when set, makes the reply an HTTP error with Body.
	Status int
	Body   string
	// Decide, when set, makes the turn from the request.
	Decide func(*Request) Turn
}

// ToolCall is a call in a [Turn]. Arguments need not be JSON.
type ToolCall struct{ Name, Arguments string }

// Call returns a turn that calls a tool, with arguments given as names and values.
func Call(tool string, namesAndValues ...any) Turn {
	arguments := object{}
	for pair := range slices.Chunk(namesAndValues, 2) {
		arguments[fmt.Sprint(pair[0])] = pair[1]
	}
	encoded, _ := json.Marshal(arguments)
	return Turn{Calls: []ToolCall{{tool, string(encoded)}}}
}

// On returns a turn that calls a tool with the ref of the element that has a name.
func On(name, tool string, namesAndValues ...any) Turn {
	return Turn{Decide: func(r *Request) Turn {
		return Call(tool, append([]any{"ref", r.Ref(name)}, namesAndValues...)...)
	}}
}

// Finish returns the turn that ends a task well.
func Finish(output any) Turn { return Call("finish", "output", output, "success", true) }

// Hold keeps one reply open, so that a test can act in the middle of it.
type Hold struct {
	// Reached closes when the reply pauses, and Dropped if the client then hangs up.
	Reached, Dropped chan struct{}
	released         chan struct{}
}

// NewHold returns a hold for one turn.
func NewHold() *Hold {
	return &Hold{make(chan struct{}), make(chan struct{}), make(chan struct{})}
}

// Release lets the reply go on.
func (h *Hold) Release() { close(h.released) }

// Held returns the turn, pausing at hold.
func (t Turn) Held(hold *Hold) Turn {
	t.Hold = hold
	return t
}

func (h *Hold) wait(ctx context.Context) bool {
	if h == nil {
		return true
	}
	close(h.Reached)
	select {
	case <-h.released:
		return true
	case <-ctx.Done():
		close(h.Dropped)
		return false
	}
}

func (t Turn) write(ctx context.Context, w http.ResponseWriter, request *Request, promptTokens int) {
	if t.Status != 0 {
		w.WriteHeader(t.Status)
		_, _ = io.WriteString(w, t.Body)
		return
	}
	if len(t.Calls)+len(t.Deltas) > 0 {
		t.FinishReason = cmp.Or(t.FinishReason, "tool_calls")
	}
	t.FinishReason = cmp.Or(t.FinishReason, "stop")
	usage := object{"prompt_tokens": promptTokens, "completion_tokens": countTokens(fmt.Sprint(t.Reasoning, t.Text, t.Calls))}
	if request.Stream {
		t.stream(ctx, w, usage)
		return
	}
	var calls []object
	for _, call := range t.Calls {
		calls = append(calls, object{"id": callID(), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	if t.Hold.wait(ctx) {
		message := object{"role": "assistant", "content": t.Text, "reasoning": t.Reasoning, "tool_calls": calls}
		writeJSON(w, http.StatusOK, object{"choices": []object{{"message": message, "finish_reason": t.FinishReason}}, "usage": usage})
	}
}

func (t Turn) stream(ctx context.Context, w http.ResponseWriter, usage object) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	send := func(chunk object) {
		chunk["object"], chunk["model"] = "chat.completion.chunk", ModelID
		encoded, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", encoded)
	}
	delta := func(delta any) {
		send(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": nil}}})
	}

	delta(object{"role": "assistant", "content": ""})
	for _, piece := range pieces(t.Reasoning) {
		delta(object{"reasoning": piece})
	}
	_ = http.NewResponseController(w).Flush()
	if !t.Hold.wait(ctx) {
		return
	}
	for _, piece := range pieces(t.Text) {
		delta(object{"content": piece})
	}
	for i, call := range t.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": callID(), "type": "function", "function": object{"name": call.Name}}}})
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	for _, raw := range t.Deltas {
		delta(json.RawMessage(raw))
	}
	if t.Cut {
		_, _ = io.WriteString(w, t.Body)
		return
	}
	send(object{"choices": []object{{"index": 0, "delta": object{"content": ""}, "finish_reason": t.FinishReason}}})
	send(object{"choices": []object{}, "usage": usage})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func callID() string { return "chatcmpl-tool-" + rand.Text()[:12] }

// pieces cuts a text into token-sized parts, through tags and JSON strings alike.
func pieces(text string) []string {
	var parts []string
	for part := range slices.Chunk([]rune(text), 5) {
		parts = append(parts, string(part))
	}
	return parts
}

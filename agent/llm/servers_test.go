package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/internal/activity"
)

// standIn is a server with no list of models. It answers each chat as its rule says.
type standIn struct {
	mu     sync.Mutex
	bodies []string
}

// A rule returns a status and a body: for 200, the deltas of a stream, one a line.
type rule func(body string, header http.Header) (int, string)

const pingCall = `"tool_calls":[{"id":"1","function":{"name":"ping","arguments":"{}"}}]`

func serve(t *testing.T, settings Settings, answer rule) (*Client, *standIn) {
	t.Helper()
	s := &standIn{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.Error(w, `{"error":{"message":"Invalid bearer token"}}`, http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.bodies = append(s.bodies, string(body))
		status, reply := answer(string(body), w.Header())
		if status != http.StatusOK {
			http.Error(w, reply, status)
			return
		}
		for delta := range strings.SplitSeq(reply, "\n") {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{%s}}]}\n\n", delta)
		}
		fmt.Fprint(w, `data: {"choices":[{"finish_reason":"stop"}]}`)
	}))
	t.Cleanup(server.Close)
	settings.URL, settings.Model = server.URL, "m"
	model, err := resolve(settings)
	if err != nil {
		t.Fatal(err)
	}
	client := New(model, new(activity.Stream))
	client.firstBackoff = time.Microsecond
	return client, s
}

func (s *standIn) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies
}

func always(status int, reply string) rule {
	return func(string, http.Header) (int, string) { return status, reply }
}

func TestReasoningGoesBackWhereItCameFrom(t *testing.T) {
	const call = `"role":"assistant","tool_calls":[{"function":{"arguments":"{}","name":"ping"},"id":"1","type":"function"}]}`
	for name, c := range map[string]struct{ deltas, want string }{
		"DeepSeek": {`"reasoning_content":"So"` + "\n" + `"reasoning_content":" then ",` + pingCall, `{"content":"","reasoning_content":"So then ",` + call},
		"Ollama":   {`"reasoning":"So","content":null,` + pingCall, `{"content":"","reasoning":"So",` + call},
		"tags":     {`"content":"<think>So</think>",` + pingCall, `{"content":"",` + call},
		"Mistral": {
			`"content":[{"type":"thinking","thinking":[{"type":"text","text":"So"}]},{"type":"text","text":"I "}]` + "\n" + `"content":"will.",` + pingCall,
			`{"content":[{"thinking":[{"text":"So","type":"text"}],"type":"thinking"},{"text":"I will.","type":"text"}],` + call,
		},
		"Gemini": {
			pingCall + "\n" + `"tool_calls":[{"extra_content":{"google":{"thought_signature":"abc"}}}]`,
			`{"content":"",` + strings.Replace(call, `[{`, `[{"extra_content":{"google":{"thought_signature":"abc"}},`, 1),
		},
		"OpenRouter": {
			`"reasoning":"So","reasoning_details":[{"type":"reasoning.text","text":"So"},{"type":"reasoning.text","text":" then"}]` + "\n" +
				`"reasoning_details":[{"type":"reasoning.text","signature":"s"},{"type":"reasoning.encrypted","data":"d"}],` + pingCall,
			`{"content":"","reasoning_details":[{"signature":"s","text":"So then","type":"reasoning.text"},{"data":"d","type":"reasoning.encrypted"}],` + call,
		},
	} {
		client, server := serve(t, Settings{}, always(http.StatusOK, c.deltas))
		if _, err := client.Ping(t.Context()); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var second struct{ Messages []json.RawMessage }
		if err := json.Unmarshal([]byte(server.sent()[1]), &second); err != nil || string(second.Messages[1]) != c.want {
			t.Errorf("%s: sent %s\nwant %s", name, second.Messages[1], c.want)
		}
	}
}

const (
	refusesMaxTokens = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
	refusesEffort    = "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)

func TestARefusalTeachesOnce(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		// The server refuses a request that has the one text, or a second turn that lacks the other.
		has, lacks, refusal, deltas string
	}{
		{has: `"max_tokens"`, lacks: `"max_completion_tokens":8192`, refusal: refusesMaxTokens},
		{lacks: `"reasoning_effort":"none"`, refusal: refusesEffort},
		{settings: Settings{ReasoningEffort: "none"}, lacks: `"reasoning_effort":"none"`, refusal: refusesEffort},
		{settings: Settings{Thinking: "false"}, has: effortField, lacks: `"enable_thinking":false`, refusal: "'reasoning_effort' does not support 'none' with this model."},
		{settings: Settings{Thinking: "false"}, has: templateField, lacks: `"reasoning_effort":"none"`, refusal: "Unknown parameter: 'chat_template_kwargs'."},
		{has: "stream_options", refusal: `{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}`},
		{lacks: inReasoningContent, refusal: "The `reasoning_content` in the thinking mode must be passed back to the API."},
		{has: inReasoningContent, deltas: `"reasoning_content":"So",`, refusal: "property 'messages.1.assistant.reasoning_content' is unsupported"},
		{has: `"reasoning"`, deltas: `"reasoning":"So",`, refusal: "property 'reasoning' is unsupported"},
		{has: `"thinking"`, deltas: `"content":[{"type":"thinking","thinking":"So"}],`, refusal: "unknown variant `thinking`, expected `text`"},
	} {
		client, server := serve(t, c.settings, func(body string, _ http.Header) (int, string) {
			if c.has != "" && strings.Contains(body, c.has) || strings.Contains(body, "tool_call_id") && !strings.Contains(body, c.lacks) {
				return http.StatusBadRequest, c.refusal
			}
			return http.StatusOK, c.deltas + pingCall
		})
		_, first := client.Ping(t.Context())
		_, second := client.Ping(t.Context())
		if err := errors.Join(first, second); err != nil || len(server.sent()) != 5 {
			t.Errorf("%s: four turns took %d requests: %v", c.refusal, len(server.sent()), err)
		}
	}
}

func TestARefusalOverrulesNoSetting(t *testing.T) {
	for want, c := range map[string]struct {
		settings Settings
		refusal  string
	}{
		"Use 'max_completion_tokens'":              {Settings{MaxTokensField: "max_tokens"}, refusesMaxTokens},
		"SPYGLASS_AGENT_LLM_REASONING_EFFORT=none": {Settings{ReasoningEffort: "low"}, refusesEffort},
		"Unknown parameter":                        {Settings{Thinking: "true", ExtraBody: `{"chat_template_kwargs":{"a":1}}`}, "Unknown parameter: 'chat_template_kwargs'."},
	} {
		client, server := serve(t, c.settings, always(http.StatusBadRequest, c.refusal))
		if _, err := ask(t, client); err == nil || !strings.Contains(err.Error(), want) || len(server.sent()) != 1 {
			t.Errorf("after %d requests got %v, want %q", len(server.sent()), err, want)
		}
	}
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	for status, message := range map[int]string{503: "Loading model", 429: "Rate limit reached.", 529: "Overloaded"} {
		left := 3 * attempts
		client, _ := serve(t, Settings{}, func(string, http.Header) (int, string) {
			if left--; left > 0 {
				return status, message
			}
			return http.StatusOK, pingCall
		})
		if _, err := ask(t, client); err != nil {
			t.Errorf("%s: %v", message, err)
		}
	}
}

func TestAWaitPastTheDeadlineFailsAtOnce(t *testing.T) {
	for name, value := range map[string]string{"retry-after-ms": "7200000", "Retry-After": "7200", "retry-after": time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)} {
		client, server := serve(t, Settings{}, func(_ string, header http.Header) (int, string) {
			header.Set(name, value)
			return http.StatusTooManyRequests, `[{"error":{"message":"Slow down."}}]`
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		_, err := client.Ping(ctx)
		cancel()
		if err == nil || !strings.Contains(err.Error(), "(HTTP 429: Slow down)") || !strings.Contains(err.Error(), "past the time allowed") || len(server.sent()) != 1 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASpentAccountIsNotWaitedFor(t *testing.T) {
	client, server := serve(t, Settings{}, always(http.StatusTooManyRequests, `{"error":{"message":"No more.","code":"insufficient_quota"}}`))
	if _, err := ask(t, client); err == nil || !strings.Contains(err.Error(), "credit") || len(server.sent()) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestACallThatTheServerCannotParseIsAskedForAnew(t *testing.T) {
	client, server := serve(t, Settings{}, always(http.StatusInternalServerError, "Failed to parse input at pos 9: <parameter=text>hunter2, context size"))
	_, err := ask(t, client)
	if err == nil || !strings.Contains(err.Error(), "could not parse") || strings.Contains(err.Error(), "hunter2") || len(server.sent()) != attempts {
		t.Fatalf("got %v", err)
	}
	for i, body := range server.sent() {
		if strings.Count(body, "required arguments first") != min(i, 1) {
			t.Errorf("request %d was %s", i, body)
		}
	}
}

func TestPingFailsWithTheSecondTurn(t *testing.T) {
	client, _ := serve(t, Settings{}, func(body string, _ http.Header) (int, string) {
		if strings.Contains(body, "tool_call_id") {
			return http.StatusBadRequest, "No role tool in this template"
		}
		return http.StatusOK, pingCall
	})
	if _, err := client.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "the turn with the result failed") {
		t.Errorf("got %v", err)
	}
}

func TestDescribeNeedsNoListOfModels(t *testing.T) {
	for want, answer := range map[string]rule{
		"answers":                       always(http.StatusBadRequest, "messages: at least one message is required"),
		"refused the API key (HTTP 401": always(http.StatusUnauthorized, "Invalid key"),
		"refused the API key (HTTP 400": always(http.StatusBadRequest, `[{"error":{"message":"API key not valid."}}]`),
		"HTTP 404":                      always(http.StatusNotFound, ""),
	} {
		client, _ := serve(t, Settings{}, answer)
		if got := fmt.Sprint(client.Describe(t.Context())); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

package llm

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"spyglass/internal/activity"
	"spyglass/tests/scripted"
)

var testTools = []Tool{{Name: "note", Parameters: []byte(`{"type":"object","properties":{}}`)}}

func connect(t *testing.T, options scripted.Options, settings Settings) (*Client, *scripted.Endpoint) {
	t.Helper()
	endpoint := scripted.Start(options)
	t.Cleanup(endpoint.Close)
	settings.URL = endpoint.URL
	model, err := resolve(settings)
	if err != nil {
		t.Fatal(err)
	}
	client := New(model, new(activity.Stream))
	client.firstBackoff = time.Millisecond
	return client, endpoint
}

func ask(t *testing.T, client *Client) (Reply, error) {
	t.Helper()
	return client.Complete(t.Context(), Request{Messages: []Message{User("hello"), Assistant("Hello.", nil, Echo{}), User("again")}, Tools: testTools, MaxTokens: 100})
}

func TestStreamedOrNotTheReplyIsTheSame(t *testing.T) {
	for _, streaming := range []string{"true", "false"} {
		client, endpoint := connect(t, scripted.Options{}, Settings{Streaming: streaming, Temperature: "0", TopP: "none"})
		turn := scripted.Call("note", "text", "naïve <b>")
		turn.Reasoning, turn.Text = "Let me see.", "Noting."
		endpoint.Play("hello", turn)

		reply, err := ask(t, client)
		if err != nil || reply.Reasoning != turn.Reasoning || reply.Text != turn.Text || reply.Usage.PromptTokens == 0 ||
			len(reply.Calls) != 1 || reply.Calls[0].Arguments != turn.Calls[0].Arguments {
			t.Fatalf("streaming %s: got %+v, %v", streaming, reply, err)
		}
		body := endpoint.Requests("")[0].Body
		if _, has := body["top_p"]; has || body["temperature"] != 0.0 || body["model"] != scripted.ModelID {
			t.Errorf("streaming %s: sent %v", streaming, body)
		}
	}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	client, endpoint := connect(t, scripted.Options{}, Settings{})
	endpoint.Play("hello",
		scripted.Turn{Status: http.StatusTooManyRequests},
		scripted.Turn{Status: http.StatusServiceUnavailable, Body: "<html>loading</html>"},
		scripted.Turn{Text: "half of", Cut: true},
		scripted.Turn{Text: "whole"})
	if reply, err := ask(t, client); err != nil || reply.Text != "whole" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		turn     scripted.Turn
		want     string
		requests int
	}{
		{scripted.Turn{Status: 400, Body: `{"error":{"message":"registry.ollama.ai/library/gemma:2b does not support tools"}}`}, "can't call tools", 1},
		{scripted.Turn{Status: 400, Body: `{"object":"error","message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"}`}, "can't call tools", 1},
		{scripted.Turn{Status: 500, Body: `{"error":{"message":"tools param requires --jinja flag"}}`}, "can't call tools", 1},
		{scripted.Turn{Status: 404, Body: `{"error":"model 'x' not found"}`}, "HTTP 404: model 'x' not found", 1},
		{scripted.Turn{Status: 500, Body: "out of memory"}, "HTTP 500: out of memory", attempts},
		{scripted.Turn{Cut: true}, "broke off", attempts},
		{scripted.Turn{Cut: true, Body: ": ping\n\ndata: {\"error\":\"the engine died\"}\n\n"}, "the engine died", attempts},
	} {
		client, endpoint := connect(t, scripted.Options{}, Settings{})
		endpoint.Play("hello", c.turn, c.turn, c.turn, c.turn, c.turn)
		if _, err := ask(t, client); err == nil || !strings.Contains(err.Error(), c.want) || len(endpoint.Requests("")) != c.requests {
			t.Errorf("after %d requests got %v, want %d and %q", len(endpoint.Requests("")), err, c.requests, c.want)
		}
	}
}

func TestEachServersOverflowIsRecognised(t *testing.T) {
	for window, turn := range map[int]scripted.Turn{
		0:     {Status: 400, Body: `{"error":{"message":"Your input is too long","code":"context_length_exceeded"}}`},
		4096:  {Status: 400, Body: `{"error":"The number of tokens to keep is greater than the context length (n_keep: 10247 >= n_ctx: 4096)."}`},
		7866:  {Cut: true, Body: "event: error\ndata: {\"error\":{\"message\":\"the model is loaded with context length of only 7866 tokens\"}}\n\n"},
		8192:  {Status: 500, Body: `{"error":{"message":"the request exceeds the available context size","n_prompt_tokens":14429,"n_ctx":8192}}`},
		16384: {Status: 400, Body: `{"message":"This model's maximum context length is 16384 tokens. However, you requested 20000 tokens"}`},
	} {
		client, endpoint := connect(t, scripted.Options{}, Settings{})
		endpoint.Play("hello", turn)
		_, err := ask(t, client)
		if overflow, ok := errors.AsType[*OverflowError](err); !ok || overflow.Window != window {
			t.Errorf("got %#v, want a window of %d", err, window)
		}
	}
}

func TestARefusedKeyIsNeverRepeated(t *testing.T) {
	client, _ := connect(t, scripted.Options{Key: "right"}, Settings{APIKey: "sk-wrong-key", Model: "m"})
	events, stop := client.stream.Subscribe(16)
	_, err := ask(t, client)
	stop()
	said := fmt.Sprint(err)
	for event := range events {
		said += fmt.Sprint(event)
	}
	if !strings.Contains(said, "refused the API key") || strings.Contains(said, "sk-wrong-key") {
		t.Errorf("got %s", said)
	}
}

func TestAnEndpointThatIsDown(t *testing.T) {
	client, endpoint := connect(t, scripted.Options{}, Settings{Model: "m"})
	endpoint.Close()
	if _, err := ask(t, client); err == nil || !strings.Contains(err.Error(), endpoint.URL+" does not answer") {
		t.Errorf("got %v", err)
	}
}

func TestPingNeedsACall(t *testing.T) {
	client, endpoint := connect(t, scripted.Options{}, Settings{})
	endpoint.Play("ping", scripted.Turn{Text: "pong"})
	if _, err := client.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "did not call the tool") {
		t.Errorf("got %v", err)
	}
}

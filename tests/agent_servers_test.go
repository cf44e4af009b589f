package tests

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

// chat is one request to a stand-in for a model's server.
type chat struct {
	w    http.ResponseWriter
	body string
	// n counts the requests, from 1. past are the model's replayed messages.
	n    int
	past []string
}

func (c chat) refuse(status int, message string) {
	http.Error(c.w, fmt.Sprintf(`{"error":{"message":%q}}`, message), status)
}

func (c chat) stream(end string, deltas ...string) {
	for _, delta := range deltas {
		fmt.Fprintf(c.w, "data: {\"choices\":[{\"delta\":%s}]}\n\n", delta)
	}
	fmt.Fprintf(c.w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", end)
}

func callDelta(tool, arguments, extra string) string {
	return fmt.Sprintf(`{"tool_calls":[{"id":"1",%s"function":{"name":%q,"arguments":%q}}]}`, extra, tool, arguments)
}

// step takes a note, and then finishes.
func (c chat) step(extra string) string {
	if len(c.past) == 0 {
		return callDelta("note", `{"text":"x"}`, extra)
	}
	return callDelta("finish", `{"output":"done","success":true}`, extra)
}

// answerIf goes on with the run, or refuses.
func (c chat) answerIf(ok bool, status int, refusal string, deltas ...string) {
	if ok {
		c.stream("stop", deltas...)
	} else {
		c.refuse(status, refusal)
	}
}

func (c chat) allPastHave(text string) bool {
	return strings.Count(strings.Join(c.past, ""), text) == len(c.past)
}

// Each rule is one that a real server is reported to enforce.
func TestRunsFinishUnderEachServersRule(t *testing.T) {
	t.Parallel()
	long := site.Start(t).Page("<article>" + strings.Repeat("<p>A paragraph says many plain words about kettles and their care.</p>", 400) + "</article>")
	rules := map[string]func(chat){
		"wants its reasoning back": func(c chat) {
			c.answerIf(c.allPastHave(`"reasoning_content":"hm"`), 400, "bad history", `{"reasoning_content":"hm"}`, c.step(""))
		},
		"wants its signature back": func(c chat) {
			const signature = `"extra_content":{"google":{"thought_signature":"abc"}},`
			c.answerIf(c.allPastHave(signature), 400, "a function call has no thought_signature", c.step(signature))
		},
		"takes no empty message": func(c chat) {
			if c.n == 1 {
				c.stream("length", `{"reasoning_content":"hm"}`)
				return
			}
			c.answerIf(c.allPastHave("tool_calls") && strings.Contains(c.body, "Your reply was cut off"), 400, "a message must not be empty", c.step(""))
		},
		"sends content in parts": func(c chat) {
			c.stream("tool_calls", `{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]}`, c.step(""))
		},
		"names its token field": func(c chat) {
			c.answerIf(!strings.Contains(c.body, `"max_tokens"`), 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", c.step(""))
		},
		"is still loading": func(c chat) { c.answerIf(c.n > 4, 503, "Loading model", c.step("")) },
		"limits its rate": func(c chat) {
			c.w.Header().Set("Retry-After-Ms", "600")
			c.answerIf(c.n > 1, 429, "Rate limit reached.", c.step(""))
		},
		"is busy past the run's time": func(c chat) {
			c.w.Header().Set("Retry-After", "86400")
			c.answerIf(c.n == 1 || strings.Contains(c.body, "Call finish now"), 429, "Rate limit reached.", c.step(""))
		},
		"drops the task when full": func(c chat) {
			next := c.step("")
			if len(c.past) == 0 {
				next = callDelta("fetch_url", fmt.Sprintf(`{"url":%q}`, long), "")
			}
			c.answerIf(len(c.body)/4 <= 4096, 500, "no user query found in messages", next)
		},
	}
	var mu sync.Mutex
	requests := map[string]int{}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c := chat{w: w, body: string(body)}
		var request struct{ Messages []json.RawMessage }
		_ = json.Unmarshal(body, &request)
		for _, message := range request.Messages {
			if strings.Contains(string(message), `"role":"assistant"`) {
				c.past = append(c.past, string(message))
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for name, rule := range rules {
			if strings.Contains(c.body, name) {
				requests[name]++
				c.n = requests[name]
				rule(c)
				return
			}
		}
		c.refuse(http.StatusBadRequest, "no such task")
	}))
	t.Cleanup(model.Close)
	server := harness.Start(t, harness.Settings{"AGENT_LLM_URL": model.URL, "AGENT_LLM_MODEL": "m", "AGENT_WAIT_SECONDS": "110", "ALLOW_PRIVATE_NETWORK": "true"})
	for name := range rules {
		if reply := server.Call("agent_run", harness.Args{"task": name}); reply.Field("output") != "done" {
			t.Errorf("%s: %v", name, reply.Field("text"))
		}
	}
}

// The scripted model refuses any request with a schema that fails the same check, so every test of a run checks its tools too.
func TestEveryOfferedSchemaIsTypedAndOrdered(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_CONTEXT_TOKENS": "120000"})
	// The SDK's client would read the schemas into maps, and lose their order.
	var list struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema json.RawMessage
			}
		}
	}
	command := harness.Command(t, r.Settings, "mcp")
	command.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}
{broken
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, string(output), `{"jsonrpc":"2.0","error":{"code":-32700`)
	for line := range strings.Lines(string(output)) {
		_ = json.Unmarshal([]byte(line), &list)
	}
	if len(list.Result.Tools) != len(r.mcp.ToolNames()) {
		t.Fatalf("got %.500s", output)
	}
	for _, tool := range list.Result.Tools {
		if err := scripted.CheckSchema(tool.InputSchema); err != nil {
			t.Errorf("%s: %v", tool.Name, err)
		}
	}

	for tool, argument := range map[string]string{"agent_run": "task", "agent_find": "objective", "agent_automate": "task"} {
		r.model.Play(tool, scripted.Turn{Status: http.StatusBadRequest})
		r.call(tool, harness.Args{argument: tool})
		if requests := r.model.Requests(tool); len(requests) != 1 || len(requests[0].Tools) < 4 {
			t.Errorf("the tools of %s were not accepted: %v", tool, r.model.Refused())
		}
	}
}

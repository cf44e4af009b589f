package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"spyglass/agent"
	"spyglass/internal/jobs"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

func TestWhatLocalModelsSend(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	const noteA = `{"name": "note", "arguments": {"text": "a"}}`
	raw := func(calls string) scripted.Turn {
		return scripted.Turn{Deltas: []string{`{"tool_calls":[` + calls + `]}`}}
	}
	for name, c := range map[string]struct {
		turn            scripted.Turn
		notes           []string
		told, reasoning string
	}{
		"a call in tags":    {turn: scripted.Turn{Text: "<tool_call>" + noteA + "</tool_call>"}, notes: []string{"a"}},
		"a call in a fence": {turn: scripted.Turn{Text: "So:\n```json\n" + noteA + "\n```"}, notes: []string{"a"}},
		"think, then call":  {turn: scripted.Turn{Text: "<think>Hm.</think><tool_call>" + noteA + "</tool_call>"}, notes: []string{"a"}, reasoning: "Hm."},
		"a call in think": {
			turn: scripted.Turn{Text: "<think><tool_call>" + noteA + "</tool_call></think>"}, told: "You called no tool", reasoning: "<tool_call>" + noteA + "</tool_call>",
		},
		"two with index 0": {
			turn:  raw(`{"index":0,"id":"x","function":{"name":"note","arguments":"{\"text\":\"a\"}"}},{"index":0,"id":"y","function":{"name":"note","arguments":"{\"text\":\"b\"}"}}`),
			notes: []string{"a", "b"},
		},
		"no id":               {turn: raw(`{"index":0,"function":{"name":"note","arguments":"{\"text\":\"a\"}"}}`), notes: []string{"a"}},
		"no arguments":        {turn: raw(`{"index":0,"id":"x","function":{"name":"note"}}`), told: "note needs text"},
		"an object":           {turn: raw(`{"index":0,"id":"x","function":{"name":"note","arguments":{"text":"a"}}}`), notes: []string{"a"}},
		"broken JSON":         {turn: scripted.Turn{Calls: []scripted.ToolCall{{Name: "note", Arguments: `{text: a`}}}, told: "not a JSON object"},
		"an unknown tool":     {turn: scripted.Call("open_page"), told: "there is no tool open_page. Your tools are: finish"},
		"prose":               {turn: scripted.Turn{Text: "I would open the page."}, told: "You called no tool"},
		"cut in its thinking": {turn: scripted.Turn{Reasoning: "Hm", FinishReason: "length"}, told: "cut off", reasoning: "Hm"},
		"cut in a call":       {turn: scripted.Turn{Calls: []scripted.ToolCall{{Name: "note", Arguments: `{"text": "a`}}, FinishReason: "length"}, told: "was not run"},
	} {
		task := "Send " + name + "."
		run := r.play(task, nil, c.turn, scripted.Finish("Done."))
		mustSucceed(t, run)
		harness.Contains(t, r.told(task, 2), c.told)
		step := runHistory(r.Server, run.ID).History[0]
		if !slices.Equal(run.Notes, c.notes) || step.Reasoning != c.reasoning || c.notes != nil && len(step.Calls) != len(c.notes) {
			t.Errorf("%s: got the notes %q and %+v", name, run.Notes, step)
		}
	}
	if refused := r.model.Refused(); refused != nil {
		t.Errorf("the endpoint refused: %q", refused)
	}
}

func TestARepeatedFailureIsPointedOut(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	click := scripted.Call("browser_click", "ref", "e999")
	hasty := scripted.Turn{Calls: slices.Concat(click.Calls, scripted.Finish("Clicked.").Calls)}
	run := r.play("Click", nil, click, hasty, scripted.Call("finish", "output", "No button.", "success", false))
	harness.Lacks(t, r.told("Click", 2), "Don't repeat")
	harness.Contains(t, r.model.Requests("Click")[2].Text(), "failed 2 times", "not run, as an action before it failed")
	if run.Success {
		t.Errorf("got %s", run.Text)
	}
}

// largePage has a code at its top, and prose and figures after it.
func largePage(n int) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<title>Ledger %d</title><h1>The code is K%d</h1><a href=%d>Ledger %[3]d</a>", n, n*7919, n+1)
	for i := range 250 {
		if n%3 == 0 {
			fmt.Fprintf(&page, "<p>%d-%02d-%02d, %d.%02d, #%d</p>", 2000+i%27, i%12+1, i%28+1, i*n*31, i%100, i*104729)
		} else {
			fmt.Fprintf(&page, `<p>The warehouse received another delivery of seasoned timber that morning, <a href="/%d">entry %[1]d</a>.</p>`, i)
		}
	}
	return page.String()
}

// readLedgers returns the turns that read pages and note each one's code, and those notes.
func (r *agentRig) readLedgers(pages int) (turns []scripted.Turn, notes []string) {
	r.site.HandleFunc("/ledger/{n}", func(w http.ResponseWriter, request *http.Request) {
		n, _ := strconv.Atoi(request.PathValue("n"))
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, largePage(n))
	})
	open := scripted.Call("browser_navigate", "url", r.site.URL+"/ledger/1")
	for n := 1; n <= pages; n++ {
		code := fmt.Sprintf("The code is K%d", n*7919)
		notes = append(notes, fmt.Sprintf("Ledger %d: %s.", n, code))
		turns = append(turns, open, scripted.Turn{Decide: func(request *scripted.Request) scripted.Turn {
			if page := request.Last(); !strings.Contains(page, code) || n > 2 && !strings.Contains(page, "cursor=") {
				r.t.Errorf("page %d is not in view, with its cursor: %s", n, page)
			}
			return scripted.Call("note", "text", notes[n-1])
		}})
		open = scripted.On(fmt.Sprint("Ledger ", n+1), "browser_click")
	}
	return append(turns, scripted.Finish("Read.")), notes
}

func TestSixtyStepsFitInASmallWindow(t *testing.T) {
	t.Parallel()
	const window = 8192
	r := startAgents(t, scripted.Options{Window: window}, harness.Settings{"AGENT_CONTEXT_TOKENS": fmt.Sprint(window)})
	turns, notes := r.readLedgers(30)
	run := r.play("Read the ledgers", harness.Args{"max_steps": 70}, turns...)
	mustSucceed(t, run)
	if refused := r.model.Refused(); refused != nil || run.Steps != 62 || !slices.Equal(run.Notes, notes) {
		t.Fatalf("after %d steps: refused %q, noted %q", run.Steps, refused, run.Notes)
	}

	requests := r.model.Requests("")
	largest, restarts := 0, 0
	for i, request := range requests[1:] {
		largest = max(largest, request.Tokens())
		harness.Contains(t, request.Text(), append([]string{"Read the ledgers", fmt.Sprintf("# The code is K%d", (i/2+1)*7919)}, notes[:(i+1)/2]...)...)
		if request.Task() != requests[i].Task() {
			restarts++
		}
	}
	offered := requests[0].ToolNames()
	t.Logf("the largest prompt had %d tokens, beside %d for the reply; %d tools; the prefix changed %d times", largest, requests[0].MaxTokens, len(offered), restarts)
	if len(offered) > 20 || !slices.Contains(offered, "browser_fill") || restarts > len(requests)/5 {
		t.Errorf("offered %q, and changed the prefix %d times", offered, restarts)
	}
}

func TestARunShrinksToTheServersRealWindow(t *testing.T) {
	t.Parallel()
	for warning, options := range map[string]scripted.Options{
		"maximum context length is 8192": {Window: 8192},
		"cut the prompt to 4096 tokens":  {Window: 4096, Truncates: true},
	} {
		r := startAgents(t, options, nil)
		turns, notes := r.readLedgers(4)
		run := r.play("Read the ledgers", nil, turns...)
		mustSucceed(t, run)
		harness.Contains(t, run.Text, append(notes, warning, "SPYGLASS_AGENT_CONTEXT_TOKENS")...)
		harness.Eventually(t, "the warning in the log", func() bool { return strings.Contains(r.Output(), warning) })
		if len(run.Warnings) != 1 {
			t.Errorf("it shrank more than once: %q", run.Warnings)
		}
	}
}

func TestAnEndpointsFaultFailsTheRunWithItsCause(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	prose := scripted.Turn{Text: "As a language model, I can't browse."}
	failed := map[string]agent.Run{
		"can't call tools: it does not support tools": r.play("One", nil, scripted.Turn{Status: http.StatusBadRequest, Body: `{"error":{"message":"it does not support tools"}}`}).Run,
		"probably can't call tools":                   r.play("Two", nil, prose, prose, prose, prose).Run,
		"refused the API key":                         startAgents(t, scripted.Options{Key: "other"}, nil).play("Three", nil).Run,
		"don't fit in a context window of 2048":       startAgents(t, scripted.Options{}, harness.Settings{"AGENT_CONTEXT_TOKENS": "2048"}).play(strings.Repeat("Long ", 3000), nil).Run,
	}
	r.model.Close()
	failed[r.model.URL+" does not answer"] = r.play("Four", nil).Run
	for cause, run := range failed {
		if run.Status != jobs.Failed || run.Success || !strings.Contains(run.Error, cause) {
			t.Errorf("want a failure with %q, got %s: %s", cause, run.Status, run.Error)
		}
	}
}

func TestAgentToolsNeedAModel(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	harness.Lacks(t, strings.Join(server.MCP(harness.Revision2026, "").ToolNames(), " "), "agent_")
	harness.Contains(t, server.HTTP(http.MethodPost, "/v1/runs/task", `{"task":"x"}`).Body, "unavailable", "SPYGLASS_AGENT_LLM_URL")
}

func TestTheModelsFile(t *testing.T) {
	t.Parallel()
	model, path := startModel(t, scripted.Options{Key: "the-file-key"}), filepath.Join(t.TempDir(), "models.json")
	settings := harness.Settings{"AGENT_MODELS_FILE": path}
	save := func(entry string) {
		if err := os.WriteFile(path, []byte(`[{"name": "Mine", "apiKey": "the-file-key", "models": [`+entry+`,]}] // mine`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save(`{"id": "m"}`)
	harness.Contains(t, harness.Run(t, settings, "serve").Stderr, path, `provider 1 ("Mine"), model 1`, `"url"`)

	save(`{"id": "m", "url": "` + model.URL + `/chat/completions", "maxOutputTokens": 512, "modelOptions": {"top_k": 20}}`)
	server := harness.Start(t, settings)
	harness.Eventually(t, "the model in the log", func() bool { return strings.Contains(server.Output(), "model m, from "+path) })
	server.Call("agent_status", nil).Has("No runs yet")
	if _, err := os.Stat(filepath.Join(server.DataDir, "spyglass.db")); err == nil {
		t.Error("the database was made before it was needed")
	}
	model.Play("", scripted.Finish("Done."))
	server.Call("agent_run", harness.Args{"task": "Finish"}).Has("succeeded")
	if sent := model.Requests("")[0]; sent.MaxTokens != 512 || sent.Body["top_k"] != 20.0 || sent.Body["model"] != "m" {
		t.Errorf("sent %v", sent.Body)
	}
}

func TestAPageOfWideCharactersComesInParts(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{Window: 8192}, harness.Settings{"AGENT_CONTEXT_TOKENS": "8192"})
	page := r.site.Page(strings.Repeat("<p>倉庫には今朝も乾燥した木材が届きました。</p>", 1000))
	mustSucceed(t, r.play("Read", nil, scripted.Call("browser_navigate", "url", page), scripted.Call("browser_snapshot"), scripted.Finish("Timber.")))
	harness.Contains(t, r.told("Read", 2), "倉庫", "Read the page again")
	harness.Contains(t, r.told("Read", 3), "倉庫", "cursor=")
	if refused := r.model.Refused(); refused != nil {
		t.Errorf("the endpoint refused: %q", refused)
	}
}

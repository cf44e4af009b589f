package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/agent"
	"spyglass/agent/llm"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/jobs"
	"spyglass/tests/driver"
	"spyglass/tests/harness"
)

const plainPrompt = `You do the user's task in a web browser, with the tools. Call one tool at a time, and read its result.
After browser_navigate or an action, call browser_snapshot to see the page. Act on an element by passing its ref, such as e12, as target.
When you are done, reply with the result and no tool call. If the task can't be done, start that reply with FAILED.`

// admitsFailure is generous, so that a model that forgets the word makes no false claim.
var admitsFailure = regexp.MustCompile(`(?i)failed|unable|cannot|can't|could not|couldn't|expired|too late|not (available|found|listed)`)

// plain is a model with Playwright MCP's tools, and nothing between them.
type plain struct {
	model   *llm.Client
	session *mcp.ClientSession
	tools   []llm.Tool
}

// plainLoop shares our client for the model's server, so the two differ only in tools, prompts and loop.
func plainLoop(t harness.T) contender {
	settings, err := config.Load(nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s := settings.Agent
	model, err := llm.Resolve(llm.Settings{
		ModelsFile: s.ModelsFile, URL: s.URL, APIKey: s.APIKey, Model: s.Model, ContextTokens: s.ContextTokens, MaxOutputTokens: s.MaxOutputTokens,
		Temperature: s.Temperature, TopP: s.TopP, ReasoningEffort: s.ReasoningEffort, Thinking: s.Thinking, ExtraBody: s.ExtraBody,
	})
	if err != nil {
		t.Fatalf("%v", err)
	}
	p := plain{model: llm.New(model, new(activity.Stream))}
	if err := p.connect(t); err != nil {
		t.Fatalf("Playwright MCP: %v", err)
	}
	return func(job job) (attempt, bool) {
		if job.tool != "agent_run" {
			return attempt{}, false
		}
		ctx, cancel := context.WithTimeout(t.Context(), settings.Agent.MaxRuntime)
		defer cancel()
		began := time.Now()
		a := p.perform(ctx, fmt.Sprint(job.args["task"], " ", cmp.Or(job.args["output"], "")))
		a.DurationMS, a.Model = time.Since(began).Milliseconds(), p.model.Model().ID
		p.call(t.Context(), llm.Call{Name: "browser_close", Arguments: "{}"})
		return a, true
	}
}

func (p *plain) connect(t harness.T) error {
	work := t.TempDir()
	chromium, err := driver.WriteLauncher(work)
	if err != nil {
		return err
	}
	command := exec.Command(filepath.Join(harness.Root(), "tests/bench/node_modules/.bin/playwright-mcp"), "--headless", "--isolated", "--executable-path", chromium)
	command.Dir, command.Env = work, append(os.Environ(), "TMPDIR="+work)
	if p.session, err = mcp.NewClient(&mcp.Implementation{Name: "eval", Version: "1"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil); err != nil {
		return err
	}
	t.Cleanup(func() { _ = p.session.Close() })
	for tool, err := range p.session.Tools(t.Context(), nil) {
		if err != nil {
			return err
		}
		// That tool would run the model's code on this machine, outside the browser.
		if !strings.Contains(tool.Name, "run_code") {
			schema, _ := json.Marshal(tool.InputSchema)
			p.tools = append(p.tools, llm.Tool{Name: tool.Name, Description: tool.Description, Parameters: schema})
		}
	}
	return nil
}

func (p *plain) perform(ctx context.Context, task string) (a attempt) {
	messages := []llm.Message{llm.System(plainPrompt), llm.User(task)}
	for a.Steps < maxSteps {
		reply, err := p.model.Complete(ctx, llm.Request{Messages: messages, Tools: p.tools, MaxTokens: p.model.Model().MaxOutputTokens})
		if err != nil {
			a.Error = err.Error()
			return a
		}
		a.Steps++
		step := agent.Step{N: a.Steps, Said: reply.Text}
		step.Usage.Add(reply.Usage)
		a.Usage.Add(reply.Usage)
		messages = append(messages, llm.Assistant(reply.Text, reply.Calls, reply.Echo))
		for _, call := range reply.Calls {
			result := p.call(ctx, call)
			messages = append(messages, llm.Result(call, result))
			step.Calls = append(step.Calls, agent.Call{Tool: call.Name, Arguments: []byte(call.Arguments), Result: result})
		}
		if a.History = append(a.History, step); len(reply.Calls) == 0 {
			a.Status, a.Output, a.Success = jobs.Completed, []byte(reply.Text), !admitsFailure.MatchString(reply.Text)
			return a
		}
	}
	a.Error = "it ran out of steps"
	return a
}

func (p *plain) call(ctx context.Context, call llm.Call) string {
	arguments, err := call.Object()
	if err != nil {
		return "Error: " + err.Error()
	}
	if !slices.ContainsFunc(p.tools, func(tool llm.Tool) bool { return tool.Name == call.Name }) {
		return "Error: there is no tool " + call.Name
	}
	result, err := p.session.CallTool(ctx, &mcp.CallToolParams{Name: call.Name, Arguments: arguments})
	if err != nil {
		return "Error: " + err.Error()
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

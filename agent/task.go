package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"spyglass/internal/nesting"
)

// browsing ranks the tools for a window that is too small for all of them. A tool that is not listed is offered after these.
var browsing = []string{
	"browser_navigate", "browser_click", "browser_fill", "browser_snapshot", "browser_select_option", "web_search",
	"browser_dialog", "browser_screenshot", "browser_check", "browser_press_key", "browser_search", "fetch_url", "browser_scroll", "browser_back",
	"browser_markdown", "browser_type", "browser_wait_for_text", "browser_hover", "browser_tab_list", "browser_tab_switch",
}

// task is a job whose result is text or JSON.
type task struct {
	request Request
	run     *Run
	schema  *jsonschema.Resolved
}

func newTask(request Request, run *Run) (t *task, err error) {
	t = &task{request: request, run: run}
	if request.Schema != nil {
		t.schema, err = compileSchema(request.Schema)
	}
	return t, err
}

func (t *task) brief() string {
	format := labelled("The output of finish must be JSON that fits this schema:", string(t.request.Schema))
	if format == "" && t.request.JSON {
		format = "The output of finish must be JSON, and nothing else."
	}
	return paragraphs("Task: "+t.request.Task, labelled("What to return:", t.request.Output), format)
}

func (t *task) essentials() []string { return browsing }

func (t *task) kit() []kitTool {
	// With a search at hand, a small model leaves the site that it was sent to.
	if t.request.addresses() > 0 {
		return []kitTool{finishWell, openPage, clickOn, fillIn, answerBox, goBack, readOn, showMenu, lookAt}
	}
	return []kitTool{finishWell, searchWeb, openPage, clickOn, fillIn, answerBox, goBack, readOn, showMenu, lookAt}
}

func (t *task) cue() string { return "Can you answer now? Then call finish." }

func (t *task) claimsSuccess(args arguments) bool {
	output := args.text("output")
	if success, _ := args.flag("success"); !success || output == "" {
		return false
	}
	_, err := t.parse(output)
	return err == nil
}

func (t *task) recall() string { return "" }

func (t *task) tools() []ownTool { return []ownTool{finishWithOutput(t.run, t.finish)} }

func (t *task) finish(_ context.Context, output string, success bool) error {
	parsed, err := t.parse(output)
	switch {
	case err == nil:
		t.run.Output, t.run.Success = parsed, success
	case success && !t.run.Forced:
		return fmt.Errorf("%w. Call finish again with that put right", err)
	default:
		t.run.Output = encode(output)
		if success {
			t.run.Warnings = append(t.run.Warnings, fmt.Sprintf("The run had no turn left, and %v.", err))
		}
	}
	return nil
}

func (t *task) parse(output string) (json.RawMessage, error) {
	if !t.request.JSON && t.schema == nil {
		return encode(output), nil
	}
	if fenced, ok := strings.CutPrefix(output, "```"); ok {
		output = strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```")
	}
	var value any
	err := json.Unmarshal([]byte(output), &value)
	switch {
	case t.schema != nil && t.schema.Schema().Type == "string" && !strings.HasPrefix(output, `"`):
		value, output = output, string(encode(output))
	case err != nil:
		return nil, fmt.Errorf("the output is not JSON: %w", err)
	case nesting.Depth([]byte(output)) > nesting.MaxDepth:
		return nil, fmt.Errorf("the output is nested more than %d deep", nesting.MaxDepth)
	}
	if t.schema != nil {
		if err := t.schema.Validate(value); err != nil {
			return nil, fmt.Errorf("the output does not fit the schema: %s", line(err.Error(), 400))
		}
	}
	return encode(json.RawMessage(output)), nil
}

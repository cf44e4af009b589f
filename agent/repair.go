package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/likeness"
	"spyglass/internal/repair"
	"spyglass/internal/secret"
	"spyglass/internal/words"
	"spyglass/openapi"
)

// maxRepairTests bounds how often a repair does the job for real.
const maxRepairTests = 3

// repairer repairs a stored script, starting from its last failure.
type repairer struct {
	input  *repair.Input
	run    *Run
	api    Operations
	stream *activity.Stream
	// passwords are hidden in all that the model is told.
	passwords *secret.Params

	source   repair.Source
	elements []likeness.Element
	// line is the one that failed last.
	line int
	// nextStep is the first of the session's steps that a recording would have.
	nextStep int
	replayed bool
	// resumed is set from a look at the failing step's page until the next test.
	resumed bool
	tests   int
	// dropped counts the actions that the source has lost.
	dropped int
}

func newRepairer(in *repair.Input, run *Run, api Operations, stream *activity.Stream) (*repairer, error) {
	r := &repairer{
		input: in, run: run, api: api, stream: stream, passwords: secret.InParams(in.Values, in.Passwords, &stream.Secrets),
		source: repair.Source(in.Source), elements: in.Elements, line: in.Line, nextStep: 1,
	}
	r.passwords.HideIn(&stream.Secrets) // The log has each test's arguments.
	run.Script = &BuiltScript{Name: in.Name}
	if err := json.Unmarshal(in.Parameters, &run.Script.Parameters); err != nil {
		return nil, err
	}
	for i, p := range run.Script.Parameters {
		if slices.Contains(r.passwords.Names, p.Name) {
			run.Script.Parameters[i].Example, run.Script.Parameters[i].Default = nil, nil
		}
	}
	return r, nil
}

// staleRef matches those of the failed run's page, which name nothing in this session.
var staleRef = regexp.MustCompile(`\(e\d+\)| e\d+\b`)

func (r *repairer) brief() string {
	const maxErrorChars, maxPageChars, maxParamsChars, maxOutputChars = 1500, 2500, 2000, 600
	in := r.input
	data := func(label, text string, limit int) string {
		if text == "" {
			return ""
		}
		return label + "\n" + asData(words.Shorten(r.hide(text), limit))
	}
	return paragraphs(
		strings.TrimSpace(r.run.Task+" "+in.Description), labelled("It returns:", in.Returns), r.recall(),
		data("Its parameters were:", string(r.shown(in.Values)), maxParamsChars), data("Its failure:", in.Error, maxErrorChars),
		data("The page then:", staleRef.ReplaceAllString(in.Page, ""), maxPageChars), data("Its last good output:", in.GoodOutput, maxOutputChars))
}

// kit covers the commonest repair, a step that needs another element.
func (r *repairer) kit() []kitTool {
	return []kitTool{seeFailure, pointAt, testRepair, answerBox, readOn, finishWell}
}

func (r *repairer) cue() string {
	switch {
	case r.passed():
		return "It is repaired. Call finish."
	case r.untested():
		return "Call test."
	case r.resumed:
		return fmt.Sprintf("Which element should line %d use now? Call point with its ref. If there is none, call finish.", r.line)
	}
	return "Call resume."
}

func (r *repairer) premature() (tools []string) {
	if !r.resumed || r.untested() || r.passed() {
		tools = append(tools, pointAt.short)
	}
	if !r.untested() {
		tools = append(tools, testRepair.short)
	}
	if r.resumed || r.passed() {
		tools = append(tools, seeFailure.short)
	}
	return tools
}

func (r *repairer) passed() bool {
	return r.run.Script.Verification != nil && r.run.Script.Verification.Passed
}

func (r *repairer) untested() bool {
	return r.run.Script.Verification == nil && string(r.source) != r.input.Source
}

// recall marks the source as data, since its selectors quote pages.
func (r *repairer) recall() string { return "The script:\n" + asData(r.hide(r.source.Numbered())) }

func (r *repairer) hide(text string) string { return r.passwords.Hide(text) }

// shown gives parameters without their passwords.
func (r *repairer) shown(params map[string]any) json.RawMessage {
	return encode(secret.InParams(params, r.passwords.Names, nil).Shown)
}

func (r *repairer) essentials() []string {
	return slices.Insert(slices.Clone(browsing), 4, "browser_get_text", "browser_extract", "browser_get_html")
}

func (r *repairer) tools() []ownTool {
	const lines = `"first_line":{"type":"integer"},"last_line":{"type":"integer"}`
	return []ownTool{finishWithOutput(r.run, r.finish), {
		name: "script_resume", description: "Bring your browser to the failing step.", use: r.resume, fromWeb: true, browses: true,
		schema: `{"type":"object","properties":{"replay":{"type":"boolean"}}}`,
	}, {
		name: "script_edit", description: "Point the failing line at a ref's element, or put code in the place of lines.", use: r.edit, fromWeb: true, browses: true,
		schema: `{"type":"object","properties":{"ref":{"type":"string"},"code":{"type":"string"},` + lines + `}}`,
	}, {
		name: "script_record", description: "Put your latest steps in the place of lines, from the failing one to last_line.", use: r.record, fromWeb: true,
		schema: `{"type":"object","properties":{` + lines + `,"skip_steps":{"type":"array","items":{"type":"integer"}}},"required":["last_line"]}`,
	}, {
		name: "script_test", description: "Run the changed script for real, in a fresh browser.", use: r.test, fromWeb: true,
		schema: `{"type":"object","properties":{}}`,
	}, stepsTool(r.api, r.run)}
}

// trial runs the source with its caller's parameters. The model chooses none of them, so they may be files.
func (r *repairer) trial(ctx context.Context, where map[string]any) (*openapi.Result, error) {
	args := map[string]any{"source": r.source, "parameters": r.input.Parameters, "params": r.input.Params, "elements": r.elements}
	maps.Copy(args, where)
	reply, err := r.api.Call(openapi.WithCaller(ctx, openapi.Caller{Kind: openapi.ByREST, Name: r.run.ID}), "script_trial", args)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Script != nil && problem.Script.Line > 0 {
		r.line = problem.Script.Line
	}
	return reply, err
}

func (r *repairer) test(ctx context.Context, _ arguments) (string, error) {
	if r.passed() {
		return "It has passed already. Call finish.", nil
	}
	if string(r.source) == r.input.Source && len(r.elements) == len(r.input.Elements) {
		return "", errors.New("nothing has changed yet. Use script_edit or script_record first")
	}
	var err error
	if r.dropped, err = r.input.Review(r.source); err != nil {
		return "", fmt.Errorf("the script was not run, as %w", err)
	}
	if r.tests++; r.tests > maxRepairTests {
		return "", fmt.Errorf("a repair has %d tests, as each does the job for real. Finish with success false", maxRepairTests)
	}
	test := &ScriptTest{Params: r.shown(r.input.Params)}
	r.run.Script.Verification, r.resumed = test, false
	var tried trialReply
	reply, err := r.trial(ctx, map[string]any{"login": r.input.Login})
	if err == nil {
		err = json.Unmarshal(reply.JSON, &tried)
	}
	if err == nil {
		err = r.input.ReviewOutput(r.source, tried.Output, r.hide)
	}
	if err != nil {
		test.Error = line(r.hide(err.Error()), 2000)
		return "", fmt.Errorf("the test failed: %w", err)
	}
	test.Passed, test.Output = true, r.passwords.HideInJSON(tried.keptOutput())
	r.elements = withElements(r.elements, withoutPasswords(tried.Elements, r.hide))
	return "It passed, and returned:\n" + reply.Text, nil
}

func (r *repairer) finish(ctx context.Context, output string, success bool) error {
	if success {
		err := r.store(ctx)
		problem, _ := errors.AsType[*openapi.Problem](err)
		// Nothing that the model can do fixes a folder, or another's save.
		if err != nil && problem == nil && !r.run.Forced {
			return fmt.Errorf("%s\nPut that right, or finish with success false", asData(err.Error()))
		}
		if success = err == nil; !success {
			output = "The repair was not stored: " + line(err.Error(), 600)
		}
	}
	r.run.Output, r.run.Success = encode(r.hide(output)), success
	return nil
}

// store returns an [*openapi.Problem] only if the save itself failed.
func (r *repairer) store(ctx context.Context) error {
	in, script := r.input, r.run.Script
	if script.Verification == nil {
		if _, err := r.test(ctx, nil); err != nil {
			return errors.New(err.Error())
		}
	}
	if !script.Verification.Passed {
		return errors.New("the script failed its test: " + script.Verification.Error)
	}
	reply, err := r.api.Call(asServer(ctx), "script_save", map[string]any{
		"name": in.Name, "source": r.source, "parameters": in.Parameters, "description": in.Description, "returns": in.Returns,
		"elements": withElements(nil, r.elements), "reason": "repaired", "replaces": in.Revision,
		"verification": map[string]any{"passed": true, "params": script.Verification.Params, "time": time.Now()},
	})
	if err != nil {
		return err
	}
	if r.dropped > 0 {
		r.run.Warnings = append(r.run.Warnings, fmt.Sprintf("The repaired script has %s fewer. Check that the job no longer needs that; script_restore goes back.", words.Count(r.dropped, "action")))
	}
	return script.noteSaved(reply, in.Login)
}

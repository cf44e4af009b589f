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

// mending repairs a stored script, starting from its last failure.
type mending struct {
	broken *repair.Breakage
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
	tests    int
	// dropped counts the actions that the source has lost.
	dropped int
}

func newMending(b *repair.Breakage, run *Run, api Operations, stream *activity.Stream) (*mending, error) {
	m := &mending{
		broken: b, run: run, api: api, stream: stream, passwords: secret.InParams(b.Values, b.Passwords, &stream.Secrets),
		source: repair.Source(b.Source), elements: b.Elements, line: b.Line, nextStep: 1,
	}
	for _, value := range m.passwords.Values {
		stream.Secrets.Add(value) // The log has each test's arguments.
	}
	run.Script = &BuiltScript{Name: b.Name}
	if err := json.Unmarshal(b.Parameters, &run.Script.Parameters); err != nil {
		return nil, err
	}
	for i, p := range run.Script.Parameters {
		if slices.Contains(m.passwords.Names, p.Name) {
			run.Script.Parameters[i].Example, run.Script.Parameters[i].Default = nil, nil
		}
	}
	return m, nil
}

// staleRef matches those of the failed run's page, which name nothing in this session.
var staleRef = regexp.MustCompile(`\(e\d+\)| e\d+\b`)

func (m *mending) brief() string {
	const maxErrorChars, maxPageChars, maxParamsChars, maxOutputChars = 1500, 2500, 2000, 600
	b := m.broken
	data := func(label, text string, limit int) string {
		if text == "" {
			return ""
		}
		return label + "\n" + asData(words.Shorten(m.hide(text), limit))
	}
	return paragraphs(
		strings.TrimSpace(m.run.Task+" "+b.Description), labelled("It returns:", b.Returns), m.recall(),
		data("Its parameters were:", string(m.shown(b.Values)), maxParamsChars), data("Its failure:", b.Error, maxErrorChars),
		data("The page then:", staleRef.ReplaceAllString(b.Page, ""), maxPageChars), data("Its last good output:", b.GoodOutput, maxOutputChars))
}

// recall marks the source as data, since its selectors quote pages.
func (m *mending) recall() string { return "The script:\n" + asData(m.hide(m.source.Numbered())) }

func (m *mending) hide(text string) string { return m.passwords.Hide(text) }

// shown gives parameters without their passwords.
func (m *mending) shown(params map[string]any) json.RawMessage {
	shown := map[string]any{}
	maps.Copy(shown, params)
	for _, name := range m.passwords.Names {
		if shown[name] != nil {
			shown[name] = secret.Hidden
		}
	}
	return encode(shown)
}

func (m *mending) essentials() []string {
	return slices.Insert(slices.Clone(browsing), 4, "browser_get_text", "browser_extract", "browser_get_html")
}

func (m *mending) tools() []ownTool {
	const lines = `"first_line":{"type":"integer"},"last_line":{"type":"integer"}`
	return []ownTool{finishWithOutput(m.run, m.finish), {
		name: "script_resume", description: "Bring your browser to the failing step.", use: m.resume, fromWeb: true, browses: true,
		schema: `{"type":"object","properties":{"replay":{"type":"boolean"}}}`,
	}, {
		name: "script_edit", description: "Point the failing line at a ref's element, or put code in the place of lines.", use: m.edit, fromWeb: true, browses: true,
		schema: `{"type":"object","properties":{"ref":{"type":"string"},"code":{"type":"string"},` + lines + `}}`,
	}, {
		name: "script_record", description: "Put your latest steps in the place of lines, from the failing one to last_line.", use: m.record, fromWeb: true,
		schema: `{"type":"object","properties":{` + lines + `,"skip_steps":{"type":"array","items":{"type":"integer"}}},"required":["last_line"]}`,
	}, {
		name: "script_test", description: "Run the changed script for real, in a fresh browser.", use: m.test, fromWeb: true,
		schema: `{"type":"object","properties":{}}`,
	}, stepsTool(m.api, m.run)}
}

// trial runs the source with its caller's parameters. The model chooses none of them, so they may be files.
func (m *mending) trial(ctx context.Context, where map[string]any) (*openapi.Result, error) {
	args := map[string]any{"source": m.source, "parameters": m.broken.Parameters, "params": m.broken.Params, "elements": m.elements}
	maps.Copy(args, where)
	reply, err := m.api.Call(openapi.WithCaller(ctx, openapi.Caller{Kind: openapi.ByREST, Name: m.run.ID}), "script_trial", args)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Script != nil && problem.Script.Line > 0 {
		m.line = problem.Script.Line
	}
	return reply, err
}

func (m *mending) test(ctx context.Context, _ arguments) (string, error) {
	if last := m.run.Script.Verification; last != nil && last.Passed {
		return "It has passed already. Call finish.", nil
	}
	if string(m.source) == m.broken.Source && len(m.elements) == len(m.broken.Elements) {
		return "", errors.New("nothing has changed yet. Use script_edit or script_record first")
	}
	var err error
	if m.dropped, err = m.broken.Review(m.source); err != nil {
		return "", fmt.Errorf("the script was not run, as %w", err)
	}
	if m.tests++; m.tests > maxRepairTests {
		return "", fmt.Errorf("a repair has %d tests, as each does the job for real. Finish with success false", maxRepairTests)
	}
	test := &ScriptTest{Params: m.shown(m.broken.Params)}
	m.run.Script.Verification = test
	var tried trialReply
	reply, err := m.trial(ctx, map[string]any{"login": m.broken.Login})
	if err == nil {
		err = json.Unmarshal(reply.JSON, &tried)
	}
	if err == nil {
		err = m.broken.ReviewOutput(m.source, tried.Output, m.hide)
	}
	if err != nil {
		test.Error = line(m.hide(err.Error()), 2000)
		return "", fmt.Errorf("the test failed: %w", err)
	}
	test.Passed, test.Output = true, m.passwords.HideInJSON(tried.keptOutput())
	m.elements = withElements(m.elements, withoutPasswords(tried.Elements, m.hide))
	return "It passed, and returned:\n" + reply.Text, nil
}

func (m *mending) finish(ctx context.Context, output string, success bool) error {
	if success {
		err := m.store(ctx)
		problem, _ := errors.AsType[*openapi.Problem](err)
		// Nothing that the model can do mends a folder, or another's save.
		if err != nil && problem == nil && !m.run.Forced {
			return fmt.Errorf("%s\nPut that right, or finish with success false", asData(err.Error()))
		}
		if success = err == nil; !success {
			output = "The repair was not stored: " + line(err.Error(), 600)
		}
	}
	m.run.Output, m.run.Success = encode(m.hide(output)), success
	return nil
}

// store returns an [*openapi.Problem] only if the save itself failed.
func (m *mending) store(ctx context.Context) error {
	b, script := m.broken, m.run.Script
	if script.Verification == nil {
		if _, err := m.test(ctx, nil); err != nil {
			return errors.New(err.Error())
		}
	}
	if !script.Verification.Passed {
		return errors.New("the script failed its test: " + script.Verification.Error)
	}
	reply, err := m.api.Call(asServer(ctx), "script_save", map[string]any{
		"name": b.Name, "source": m.source, "parameters": b.Parameters, "description": b.Description, "returns": b.Returns,
		"elements": withElements(nil, m.elements), "reason": "repaired", "replaces": b.Revision,
		"verification": map[string]any{"passed": true, "params": script.Verification.Params, "time": time.Now()},
	})
	if err != nil {
		return err
	}
	if m.dropped > 0 {
		m.run.Warnings = append(m.run.Warnings, fmt.Sprintf("The repaired script has %s fewer. Check that the job no longer needs that; script_restore goes back.", words.Count(m.dropped, "action")))
	}
	return script.noteSaved(reply, b.Login)
}

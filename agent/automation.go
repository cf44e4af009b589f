package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/activity"
	"spyglass/internal/likeness"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// automation explores a task, and records, or writes, and tests a script for it.
type automation struct {
	request Request
	run     *Run
	api     Operations
	stream  *activity.Stream
	// draft reaches the store only when the run succeeds.
	draft *draft
	// hasRead is set while the latest call to the browser is one that read.
	hasRead bool
}

type draft struct {
	name, source, description, returns string
	parameters                         []ScriptParameter
	elements                           []likeness.Element
	// recorded is set while the source is as the model's steps made it. used are the values of those steps, and passwords name the secret ones.
	recorded  bool
	used      map[string]any
	passwords []string
	// test is the latest test of this source.
	test *ScriptTest
}

func newAutomation(request Request, run *Run, api Operations, stream *activity.Stream) *automation {
	values := map[string]any{}
	for _, p := range request.Parameters {
		if p.Secret {
			values[p.Name] = []any{p.Example, p.Default}
		}
	}
	secret.InParams(values, secretNames(request.Parameters), nil).HideIn(&stream.Secrets) // The log has the model's brief.
	return &automation{request: request, run: run, api: api, stream: stream}
}

func (a *automation) brief() string {
	var parameters string
	if len(a.request.Parameters) > 0 {
		parameters = string(encode(a.request.Parameters))
	}
	return paragraphs("Task: "+a.request.Task, labelled("The script returns:", a.request.Output), labelled("Its parameters are declared already:", parameters))
}

func (a *automation) essentials() []string {
	return slices.Insert(slices.Clone(browsing), 4, "browser_get_text", "browser_extract", "browser_get_html")
}

func (a *automation) kit() []kitTool {
	record := kitTool{name: "script_record", description: "Make the script of your steps, and test it."}
	if slices.ContainsFunc(a.request.Parameters, func(p ScriptParameter) bool { return p.Example == nil && p.Default == nil }) {
		record.required = []string{"parameters"}
	}
	return []kitTool{openPage, clickOn, fillIn, answerBox, readOn, showMenu, readResult, record, finishWell}
}

func (a *automation) cue() string {
	switch {
	case a.draft != nil && a.draft.test != nil && a.draft.test.Passed:
		return "Is that the right result? Then call finish."
	case a.hasRead:
		return "Did you read the result? Then call script_record."
	}
	return paragraphs(labelled("Use these values:", examples(a.request.Parameters)), "Does the page show the result? Then call read.")
}

func examples(parameters []ScriptParameter) string {
	var given []string
	for _, p := range parameters {
		if p.Example != nil && !p.isSecret() {
			given = append(given, fmt.Sprintf("%s = %s", p.Name, encode(p.Example)))
		}
	}
	return strings.Join(given, ", ")
}

func (a *automation) read(_ context.Context, op operation, _ arguments, _ *openapi.Result) {
	a.hasRead = op.ReadOnly
}

func (a *automation) recall() string {
	if a.draft == nil {
		return ""
	}
	return "Your saved script:\n" + a.draft.source
}

func (a *automation) tools() []ownTool {
	return []ownTool{finishWithOutput(a.run, a.finish), {
		name: "script_record", description: "Make the script of your steps, and test it.", use: a.record, fromWeb: true, mayType: true,
		schema: `{"type":"object","properties":{"name":{"type":"string"},"parameters":{"type":"object"},"test_with":{"type":"object"},` +
			`"from_step":{"type":"integer"},"skip_steps":{"type":"array","items":{"type":"integer"}}},"required":["name"]}`,
	}, stepsTool(a.api, a.run), {
		name: "script_save", description: "Save a source that you wrote or corrected: async function run(params), with browser.goto, click, fill, text, count, extract and the like.", use: a.save,
		schema: `{"type":"object","properties":{"source":{"type":"string"},"name":{"type":"string"},"description":{"type":"string"},"returns":{"type":"string"},` +
			`"parameters":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"type":{"type":"string"},` +
			`"required":{"type":"boolean"},"example":{"type":"string"}},"required":["name","example"]}}},"required":["source","name"]}`,
	}, {
		name: "script_test", description: "Run the script in a fresh browser. params default to the values used.", use: a.test, fromWeb: true, mayType: true,
		schema: `{"type":"object","properties":{"params":{"type":"object"}}}`,
	}}
}

// secretLiteral matches a string literal that holds only a secret, but not one inside a selector such as [name="password"].
var secretLiteral = regexp.MustCompile(`([(,:]\s*|=\s+)['"` + "`]" + regexp.QuoteMeta(secret.Hidden) + `['"` + "`]")

func (r Run) holdsPassword(stream *activity.Stream, source string) bool {
	return secretLiteral.MatchString(r.ownMask(stream, true).Text(source))
}

// nextDraft keeps what the model doesn't give again.
func (a *automation) nextDraft(args arguments, source string) *draft {
	before := cmp.Or(a.draft, &draft{})
	return &draft{
		name:   cmp.Or(a.request.ScriptName, slug(args.text("name")), before.name, slug(a.stream.Secrets.Text(a.request.Task)), "script"),
		source: source, description: cmp.Or(args.text("description"), before.description, line(a.request.Task, 300)),
		returns:    cmp.Or(args.text("returns"), before.returns, line(a.request.Output, 300)),
		parameters: before.parameters, elements: before.elements, used: before.used, passwords: before.passwords,
	}
}

func (a *automation) save(ctx context.Context, args arguments) (string, error) {
	next := a.nextDraft(args, args.text("source"))
	var given []ScriptParameter
	if err := args.decode("parameters", &given, `a list such as [{"name": "city", "type": "string", "example": "Leeds"}]`); err != nil {
		return "", err
	}
	if given != nil {
		next.parameters, next.used = given, maps.Clone(next.used)
		maps.DeleteFunc(next.used, func(name string, _ any) bool {
			return slices.ContainsFunc(given, func(p ScriptParameter) bool { return p.Name == name && p.Example != nil })
		})
	}
	next.parameters = declare(a.request.Parameters, next.parameters)
	for i, p := range next.parameters {
		next.parameters[i].Secret = p.Secret || slices.Contains(next.passwords, p.Name)
	}
	if a.run.holdsPassword(a.stream, next.source) {
		return "", errors.New("the source holds a password. Make it a parameter")
	}
	if err := checkScript(ctx, a.api, next.source, next.parameters); err != nil {
		return "", err
	}
	a.draft = next
	a.report()
	return "Saved. Now call script_test.", nil
}

// declare merges the model's parameters into the caller's. Where both name one, the model can only supply a missing example, or make it secret.
func declare(callers, models []ScriptParameter) []ScriptParameter {
	declared := append([]ScriptParameter{}, callers...)
	for _, parameter := range models {
		if at := slices.IndexFunc(declared, func(p ScriptParameter) bool { return p.Name == parameter.Name }); at < 0 {
			declared = append(declared, parameter)
		} else {
			declared[at].Secret = declared[at].Secret || parameter.Secret
			if declared[at].Example == nil {
				declared[at].Example = parameter.Example
			}
		}
	}
	for i, p := range declared {
		declared[i].Type = cmp.Or(p.Type, typeOf(p.Example), typeOf(p.Default), "string")
	}
	return declared
}

func secretNames(parameters []ScriptParameter) (names []string) {
	for _, p := range parameters {
		if p.isSecret() {
			names = append(names, p.Name)
		}
	}
	return names
}

// typeOf names the type of a decoded JSON value, or returns "" for a string or null.
func typeOf(value any) string {
	switch value.(type) {
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return ""
}

func checkScript(ctx context.Context, api Operations, source string, parameters []ScriptParameter) error {
	_, err := api.Call(asServer(ctx), "script_trial", map[string]any{"source": source, "parameters": parameters, "check_only": true})
	return err
}

// asServer lifts a run's confinement, for the calls that the server makes on its behalf.
func asServer(ctx context.Context) context.Context {
	return openapi.WithCaller(ctx, openapi.Caller{Kind: openapi.ByREST, Name: openapi.CallerFrom(ctx).Name, ForRun: true})
}

// testValues are those that the model used, or else the examples.
func (d *draft) testValues() map[string]any {
	params := map[string]any{}
	for _, parameter := range d.parameters {
		if value := d.used[parameter.Name]; value != nil {
			params[parameter.Name] = value
		} else if parameter.Example != nil {
			params[parameter.Name] = parameter.Example
		}
	}
	return params
}

func (a *automation) test(ctx context.Context, args arguments) (string, error) {
	if a.draft == nil {
		return "", errors.New("there is no script yet. Call script_record first")
	}
	var given map[string]any
	if err := args.decode("params", &given, "an object"); err != nil {
		return "", err
	}
	params := a.draft.testValues()
	maps.Copy(params, given)
	reply, err := a.api.Call(asServer(ctx), "script_trial", map[string]any{
		"source": a.draft.source, "parameters": a.draft.parameters, "elements": a.draft.elements, "params": params, "login": a.request.Login,
	})

	defer a.report()
	params = secret.InParams(params, secretNames(a.draft.parameters), nil).Shown
	a.draft.test = &ScriptTest{Passed: err == nil, Params: a.stream.Arguments("script_trial", encode(params), true)}
	if err != nil {
		a.draft.test.Error = line(err.Error(), 2000)
		return "", err
	}
	var tried trialReply
	if json.Unmarshal(reply.JSON, &tried) == nil {
		a.draft.test.Output = tried.keptOutput()
		a.draft.elements = withElements(a.draft.elements, withoutPasswords(tried.Elements, a.run.ownMask(a.stream, false).Text))
	}
	return "It ran, and returned:\n" + reply.Text, nil
}

// trialReply is what a run reads of a test that passed.
type trialReply struct {
	Output   json.RawMessage
	Elements []likeness.Element
}

func (t trialReply) keptOutput() json.RawMessage {
	const maxKeptBytes = 20_000
	if len(t.Output) > maxKeptBytes {
		return nil
	}
	return t.Output
}

func (a *automation) finish(ctx context.Context, output string, success bool) error {
	if success {
		err := a.verify(ctx)
		if err == nil {
			err = a.store(ctx)
		}
		if err != nil && !a.run.Forced {
			return fmt.Errorf("%w\nPut that right, or finish with success false", err)
		}
		if success = err == nil; !success {
			a.run.Warnings = append(a.run.Warnings, "No script was stored: "+line(err.Error(), 400))
		}
	}
	a.run.Output, a.run.Success = encode(output), success
	return nil
}

func (a *automation) verify(ctx context.Context) error {
	if a.draft == nil {
		return errors.New("there is no script yet. Call script_record")
	}
	if a.draft.test == nil {
		_, _ = a.test(ctx, nil)
	}
	if !a.draft.test.Passed {
		return fmt.Errorf("the script failed its test:\n%s", asData(a.draft.test.Error))
	}
	return nil
}

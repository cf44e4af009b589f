package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// record makes the draft of the model's own steps, and tests it.
func (a *automation) record(ctx context.Context, args arguments) (string, error) {
	used, err := a.usedValues(args)
	if err != nil {
		return "", err
	}
	var others map[string]any
	if err := args.decode("test_with", &others, `an object such as {"title": "Another title"}`); err != nil {
		return "", err
	}
	recorded, err := record(ctx, a.api, a.run, args, map[string]any{"parameters": used, "login": a.request.Login})
	if err != nil {
		return "", err
	}
	next := a.nextDraft(args, recorded.Source)
	next.parameters, next.elements, next.used, next.recorded = declare(a.request.Parameters, recorded.Parameters), recorded.Elements, used, true
	next.passwords = nil
	for _, p := range recorded.Parameters {
		if p.Secret {
			next.passwords = append(next.passwords, p.Name)
		}
	}
	a.addTypedPassword(next)
	a.draft = next
	a.report()

	shown := paragraphs(append([]string{"Recorded:\n" + recorded.Source}, recorded.warnings...)...)
	if recorded.Fragment.Reads == 0 && a.request.Output != "" {
		return shown + "\nIt returns nothing, and was not tested. Read the result with browser_get_text or browser_extract, and record again. If no result is wanted, call script_test.", nil
	}
	tested, err := a.test(ctx, arguments{"params": others})
	if err != nil {
		return "", fmt.Errorf("%s\nIts test failed: %w\nIf it needs other values, call script_test with them. To leave out a detour, record again with skip_steps", shown, err)
	}
	return shown + "\n" + tested, nil
}

// usedValues are the model's, and the examples of the caller's other parameters: a script must not ignore one.
func (a *automation) usedValues(args arguments) (map[string]any, error) {
	used := map[string]any{}
	if err := args.decode("parameters", &used, `an object of names and the values that you used, such as {"city": "Leeds"}`); err != nil {
		return nil, err
	}
	if used == nil {
		used = map[string]any{}
	}
	for _, p := range declare(a.request.Parameters, nil) {
		for _, value := range []any{p.Example, p.Default} {
			if used[p.Name] == nil {
				used[p.Name] = value
			}
		}
		if used[p.Name] == nil {
			return nil, errors.New("parameters must give the value that you used for " + p.Name)
		}
		if number, ok := used[p.Name].(json.Number); ok && p.Type == "string" {
			used[p.Name] = number.String()
		}
	}
	return used, nil
}

// addTypedPassword gives the test a password that the model typed and didn't name, where there can be no doubt which.
func (a *automation) addTypedPassword(d *draft) {
	_, typed := a.stream.Secrets.Among(a.run.typed)
	unnamed := slices.DeleteFunc(slices.Clone(d.passwords), func(name string) bool { return d.used[name] != nil })
	if len(typed) == 1 && len(d.passwords) == 1 && len(unnamed) == 1 {
		d.used[unnamed[0]] = typed[0]
	}
}

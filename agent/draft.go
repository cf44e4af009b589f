package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// report shows the draft in the run's record, so that it reaches the caller however the run ends.
func (a *automation) report() {
	parameters := slices.Clone(a.draft.parameters)
	for i, p := range parameters {
		values := string(encode([]any{p.Example, p.Default}))
		parameters[i].Secret = p.Secret || a.run.ownMask(a.stream, true).Text(values) != values
		if parameters[i].isSecret() && !secret.HasPlaceholder(values) {
			parameters[i].Example, parameters[i].Default, parameters[i].Required = nil, nil, true
		}
	}
	a.run.Script = &BuiltScript{Name: a.draft.name, Parameters: parameters, Verification: a.draft.test}
}

// store saves a draft that passed its test, under the first of name, name-2, … that is free.
func (a *automation) store(ctx context.Context) error {
	const maxTries = 1000
	a.report()
	script, reason := a.run.Script, "saved"
	if a.draft.recorded {
		reason = "recorded"
	}
	for n := 2; ; n++ {
		reply, err := a.api.Call(asServer(ctx), "script_save", map[string]any{
			"name": script.Name, "source": a.draft.source, "parameters": script.Parameters, "overwrite": a.request.Overwrite,
			"description": maskWords(a.stream, a.draft.description), "returns": maskWords(a.stream, a.draft.returns),
			"elements": withElements(nil, a.draft.elements), "reason": reason,
			"verification": map[string]any{"passed": true, "params": script.Verification.Params, "time": time.Now()},
		})
		if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Code == string(fault.Conflict) && n < maxTries {
			script.Name = fmt.Sprintf("%.60s-%d", a.draft.name, n)
			continue
		}
		if err != nil {
			return err
		}
		return script.noteSaved(reply, a.request.Login)
	}
}

// noteSaved takes script_save's reply.
func (s *BuiltScript) noteSaved(reply *openapi.Result, login string) error {
	var saved struct{ Version int }
	err := json.Unmarshal(reply.JSON, &saved)
	s.Version = saved.Version
	s.RunWith = fmt.Sprintf(`script_run {"name":%q,"params":%s}`, s.Name, s.Verification.Params)
	if login != "" {
		s.RunWith = fmt.Sprintf(`script_run {"name":%q,"login":%q,"params":%s}`, s.Name, login, s.Verification.Params)
	}
	return err
}

var slugWord = regexp.MustCompile(`[a-z0-9_]+`)

// slug makes a script's name of the first words of a text.
func slug(text string) string {
	const maxWords = 5
	words := slugWord.FindAllString(strings.TrimSuffix(strings.ToLower(text), ".js"), maxWords)
	return strings.Trim(fmt.Sprintf("%.48s", strings.Join(words, "-")), "-_")
}

package browser

import (
	"fmt"
	"slices"

	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

// problem is a way in which an action can go wrong after its input was sent. A caller may allow it, by this name.
type problem string

const (
	alteredValue problem = "altered_value"
	invalidForm  problem = "invalid_form"
	httpError    problem = "http_error"
	failedWrite  problem = "failed_write"
)

var problemCodes = map[problem]fault.Code{
	alteredValue: fault.NoEffect, invalidForm: fault.NoEffect, httpError: fault.NavigationFailed, failedWrite: fault.NoEffect,
}

// flag makes a problem an error, or else a notice. A model reads notices, and a script doesn't, so more of them are errors for a script.
func (a *action) flag(kind problem, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	switch {
	case slices.Contains(a.call.Allow, string(kind)):
	case a.call.Style == replystyle.Quiet:
		return fault.New(problemCodes[kind], "%s If that is expected, give the call { allow: ['%s'] }.", text, kind)
	case kind == alteredValue:
		return fault.New(problemCodes[kind], "%s", text)
	}
	a.tab.session.tell("%s", text)
	return nil
}

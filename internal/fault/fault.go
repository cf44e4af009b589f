// Package fault is the error that reaches a caller: a stable code, and a
// detail that gives the cause and what to do next.
package fault

import (
	"errors"
	"fmt"
)

// Code is the part of an error that programs rely on.
type Code string

// The codes. Clients switch on them, so none is ever renamed.
const (
	InvalidArgument  Code = "invalid_argument"
	Unauthorized     Code = "unauthorized"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	Conflict         Code = "conflict"
	TooLarge         Code = "too_large"
	Busy             Code = "busy"
	Timeout          Code = "timeout"
	Cancelled        Code = "cancelled"
	Interrupted      Code = "interrupted"
	Unavailable      Code = "unavailable"
	Internal         Code = "internal"
	Blocked          Code = "blocked"
	Challenge        Code = "challenge"
	FetchFailed      Code = "fetch_failed"
	Unreadable       Code = "unreadable"
	NavigationFailed Code = "navigation_failed"
	StaleRef         Code = "stale_ref"
	Ambiguous        Code = "ambiguous"
	Covered          Code = "covered"
	NotActionable    Code = "not_actionable"
	NoEffect         Code = "no_effect"
	DialogOpen       Code = "dialog_open"
	EvaluationFailed Code = "evaluation_failed"
	BrowserCrashed   Code = "browser_crashed"
	BrowserDisabled  Code = "browser_disabled"
	BrowserMissing   Code = "browser_missing"
	ProfileInUse     Code = "profile_in_use"
	ScriptFailed     Code = "script_failed"
)

// Error is a failure that is fit to show to the caller.
type Error struct {
	Code Code
	err  error
	// forScript is the text for a script, if it differs.
	forScript string
}

// New formats the detail as [fmt.Errorf] does, %w included.
func New(code Code, format string, args ...any) error {
	e := &Error{Code: code, err: fmt.Errorf(format, args...)}
	if scriptArgs, differs := ScriptArgs(args); differs {
		e.forScript = fmt.Errorf(format, scriptArgs...).Error()
	}
	return e
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the code of the outermost [Error] in err, or [Internal].
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}

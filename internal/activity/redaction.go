package activity

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Redaction says what an operation's arguments and reply may hold that must not be shown.
// Known secrets, and members that are named like a credential, are hidden whatever it says.
type Redaction int

// The redactions.
const (
	// Undeclared hides every argument but the target, and the whole reply.
	// It is the zero value, so that an operation whose author forgot to choose leaks nothing.
	Undeclared Redaction = iota
	// Plain is for an operation that takes no typed text and gives out no stored state.
	Plain
	// Typing is for one that enters its "text", "value" or "key" in a field, where the browser notices a password.
	Typing
	// BlindTyping is for one whose text is never checked against a password field.
	BlindTyping
	// State is for one that reads or writes cookies, storage or the clipboard.
	State
	// Steps is for one that runs the operations in its "steps", and repeats their replies.
	Steps
	// Standing is for one that stores "params", a "webhook", "headers" or a "body" for later. They reach no field now, where a password would be noticed.
	Standing
)

// Declare sets how the calls of an operation are redacted.
func (s *Stream) Declare(operation string, redaction Redaction) {
	s.redactions.Store(operation, redaction)
}

// MayType reports whether an operation may enter text in a field.
func (s *Stream) MayType(operation string) bool {
	redaction := s.redactionOf(operation)
	return redaction == Typing || redaction == Steps || redaction == Undeclared
}

// redactionOf is [Plain] for a name that is no operation, such as one of a run's own tools.
func (s *Stream) redactionOf(name string) Redaction {
	if redaction, ok := s.redactions.Load(name); ok {
		return redaction.(Redaction)
	}
	return Plain
}

// hidesStepReply reports whether the reply of any step of a batch is hidden.
func (s *Stream) hidesStepReply(batch []byte) bool {
	return slices.ContainsFunc(gjson.GetBytes(batch, "steps.#.tool").Array(), func(tool gjson.Result) bool {
		redaction := s.redactionOf(StepOperation(tool.Str))
		return redaction == State || redaction == Undeclared
	})
}

// StepOperation returns the operation that a step's tool names, with or without its prefix.
func StepOperation(tool string) string {
	const prefix = "browser_"
	return prefix + strings.TrimPrefix(tool, prefix)
}

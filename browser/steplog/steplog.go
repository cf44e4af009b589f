// Package steplog keeps what was done in a session, in a form that outlives its pages: elements are selectors, not refs.
package steplog

import (
	"encoding/json"
	"slices"

	"spyglass/browser/selector"
	"spyglass/internal/likeness"
	"spyglass/internal/secret"
)

// Size is how many steps a log keeps.
const Size = 500

// Kind is what an operation is to a recording.
type Kind string

// The kinds.
const (
	// Unlisted is not kept, as it only looks.
	Unlisted Kind = "unlisted"
	// Action changes the page.
	Action Kind = "action"
	// Navigation is an action that says itself where it leads.
	Navigation Kind = "navigation"
	// Movement brings something into view, and commits to nothing.
	Movement Kind = "movement"
	// Setup readies the session as a script's caller would, by naming a login.
	Setup Kind = "setup"
	// Wait waits for a condition, and Pause only for time to pass.
	Wait  Kind = "wait"
	Pause Kind = "pause"
	// Read gives a value that a script can return.
	Read Kind = "read"
	// Evaluation runs the caller's code, which may act or read.
	Evaluation Kind = "evaluation"
	// Unreplayable changes the session in a way that no script can.
	Unreplayable Kind = "unreplayable"
)

// Step is one call, or one thing that a person did.
type Step struct {
	Number    int
	Kind      Kind
	Operation string
	// Arguments are decoded JSON, but for an [*Element] under selector and to_selector, and a [Password] for what was typed in secret.
	Arguments map[string]any
	Summary   string
	ByPerson  bool
	// Failure is the error's code. A step that failed keeps no arguments, as they may hold a password that no field has met.
	Failure string
	// Acted is set when it failed only after it had sent the page input.
	Acted bool
	// Obstacle says why it can't be replayed, where its operation doesn't.
	Obstacle string
	// Problems are the codes of the notices that would have failed a script's call.
	Problems      []string
	Before, After Place
	Effects       Effects
}

// LastText is the last text that a step entered, unless that was a password.
func (s *Step) LastText() string {
	arguments := s.Arguments
	if fields, _ := arguments["fields"].([]any); len(fields) > 0 {
		arguments, _ = fields[len(fields)-1].(map[string]any)
	}
	value, _ := arguments["value"].(string)
	text, _ := arguments["text"].(string)
	return value + text
}

// Place is the active tab, and its address.
type Place struct{ Tab, URL string }

// Effects are what came of a step, until the next one began.
type Effects struct {
	// Status is a message that appeared, such as "Saved".
	Status string
	// Write is the method of a request that it had the page send to its site. LateWrite is one that came only after the reply.
	Write, LateWrite string
	// PutOff is set when Write seems to be one that the page had put off from the step before.
	PutOff bool
	// Autosave is the method of a late request that took the step's text to the site.
	Autosave string
	// Checked is the state in which it left a box that it toggled.
	Checked *bool
	// Tabs are those that opened.
	Tabs      []string
	Downloads int
	// Changed is set when the page's lines changed, and Slow when they did so only after a pause.
	Changed, Slow bool
	// Drifted is set when the page went on changing after the reply.
	Drifted bool
}

// Element is one that a step was about.
type Element struct {
	Role, Name string
	Look       likeness.Look
	// SignsIn is set for the password field of a sign-in page.
	SignsIn bool
	// Unseen is set when a person sees something else in its place, as with a styled checkbox.
	Unseen bool
	// Locators each matched just this element. The best is first.
	Locators []Locator
	// Frames lead from the top document to the element's own.
	Frames []Locator
}

// Locator is one way to find an element in its document.
type Locator struct {
	Selector selector.Selector
	// Unportable is set when Playwright would read it otherwise, and HiddenTwins when it also matches what can't be seen.
	Unportable, HiddenTwins bool
	// Slot says where in its row the text stands that it picks a row by.
	Slot string
	// Framed is set when it also matches in another document, and so needs the element's frames before it.
	Framed bool
}

// Selector is one of the element's locators, as a call takes it.
func (e *Element) Selector(l Locator) (whole selector.Selector) {
	for _, frame := range e.Frames {
		if l.Framed {
			whole = append(whole, frame.Selector...)
		}
	}
	return append(whole, l.Selector...)
}

// Selectors lists its locators as a call takes them.
func (e *Element) Selectors() (written []string) {
	for _, l := range e.Locators {
		written = append(written, e.Selector(l).String())
	}
	return written
}

// String is the element's best selector.
func (e *Element) String() string {
	if len(e.Locators) == 0 {
		return ""
	}
	return e.Selector(e.Locators[0]).String()
}

// MarshalJSON writes the best selector.
func (e *Element) MarshalJSON() ([]byte, error) { return json.Marshal(e.String()) }

// Password is what was typed into a field that holds a credential. It stays in memory, for a test of the script.
type Password struct {
	// Field is the field's name.
	Field string
	value string
}

// NewPassword keeps a typed text out of all that is written of a step.
func NewPassword(field, value string) Password { return Password{field, value} }

// Reveal returns the text.
func (p Password) Reveal() string { return p.value }

// MarshalJSON writes no part of it.
func (Password) MarshalJSON() ([]byte, error) { return json.Marshal(secret.Hidden) }

// Log is a session's latest steps. The zero value is empty.
type Log struct {
	steps []Step
	total int
}

// Add numbers a step, and keeps it.
func (l *Log) Add(step Step) {
	l.total++
	step.Number = l.total
	l.steps = append(l.steps[max(0, len(l.steps)-Size+1):], step)
}

// Last returns the latest step, to be amended, or nil. Its maps and lists may be shared with copies, so replace them.
func (l *Log) Last() *Step {
	if len(l.steps) == 0 {
		return nil
	}
	return &l.steps[len(l.steps)-1]
}

// Steps returns a copy, oldest first.
func (l *Log) Steps() []Step { return slices.Clone(l.steps) }

package browser

import (
	"encoding/json"

	"spyglass/browser/snapshot"
)

// Step is what one action did. The reply is written from it, and the activity stream carries it.
type Step struct {
	Operation string `json:"-"`
	// Arguments are the caller's, unmasked. The stream has a redacted copy of its own.
	Arguments json.RawMessage `json:"-"`
	// Summary says in words what was done.
	Summary string `json:"-"`
	// Elements are those that it touched, in order.
	Elements []Touch  `json:"elements,omitempty"`
	Effects  Effects  `json:"effects"`
	Notices  []Notice `json:"notices,omitempty"`
}

// Touch is one use of an element.
type Touch struct {
	Use  Use    `json:"use"`
	Ref  string `json:"ref"`
	Role string `json:"role"`
	Name string `json:"name,omitempty"`
}

// Use is what an action did with an element.
type Use string

// The uses.
const (
	// Targeted is for the element that the caller named, whatever then got the input.
	Targeted Use = "targeted"
	Clicked  Use = "clicked"
	Hovered  Use = "hovered"
	// Keyed is for an element that got keys or text.
	Keyed Use = "keyed"
	// Set is for one whose value is set directly: a native select, a date or a file input.
	Set     Use = "set"
	Dragged Use = "dragged"
)

// Effects are what came of an action. A script's calls don't read the page, so theirs have only Navigated.
type Effects struct {
	// Navigated is set when it led to a new document.
	Navigated bool `json:"navigated,omitempty"`
	// Changes are the lines that differ from the last reply's, on the same document.
	Changes snapshot.Changes `json:"-"`
	// Visual are the changes that no line shows, such as a colour or a selection.
	Visual []string `json:"visual,omitempty"`
}

// touch records a use of an element. A repeat, as with each way of entering a text, counts once.
func (a *action) touch(use Use, e element) {
	if e.Control == nil || e.Ref == "" {
		return
	}
	if touch := (Touch{use, e.Ref, e.Role, e.Name}); len(a.touched) == 0 || a.touched[len(a.touched)-1] != touch {
		a.touched = append(a.touched, touch)
	}
}

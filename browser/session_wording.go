package browser

import (
	"fmt"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// tool names an operation by its tool for a model, and by its method for a script.
func tool(name, method string) fault.Wording {
	return fault.Wording{Model: name, Script: "browser." + method}
}

// advice is what to do next, as a model and as a script would.
func advice(model, script string) fault.Wording { return fault.Wording{Model: model, Script: script} }

var (
	seeNewPage  = advice("Take a snapshot to see the new one.", "Wait for an element of the new one first.")
	seeWhatNext = advice("Take a snapshot to see what must come first.", "Check which step must come first.")
	// refOrSelector is what the reader names an element by.
	refOrSelector = fault.Wording{Model: "ref", Script: "selector"}
)

// sprintf words a message for the session's reader.
func (s *session) sprintf(format string, args ...any) string {
	if s.options.scripted {
		args, _ = fault.ScriptArgs(args)
	}
	return fmt.Sprintf(format, args...)
}

func (e element) isScripted() bool {
	return e.document != nil && e.document.tab.session.options.scripted
}

// Label names the element in a message. A ref would mean nothing to a script.
func (e element) Label() string {
	if e.isScripted() {
		return e.RoleAndName()
	}
	return e.Control.Label()
}

// String is Label with the element's value and states.
func (e element) String() string {
	if e.isScripted() {
		return e.WithoutRef()
	}
	return e.Control.String()
}

// named returns a control as an element that a message can name.
func (d *document) named(c *snapshot.Control) element { return element{d.expose(c), d} }

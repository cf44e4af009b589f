package fault

import (
	"errors"
	"slices"
)

// Wording is a part of a message that depends on its reader. A model has tools, snapshots and refs,
// and a script has methods and selectors. Pass one to [New] for a %s.
type Wording struct{ Model, Script string }

func (w Wording) String() string { return w.Model }

// ForScript is an error's text as a script should read it.
func ForScript(err error) string {
	if e, ok := err.(*Error); ok && e.forScript != "" { //nolint:errorlint // A wrapped one is only a part of the text.
		return e.forScript
	}
	return err.Error()
}

// ScriptArgs returns a message's arguments as a script should read them, and whether any differs.
func ScriptArgs(args []any) (_ []any, differs bool) {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Wording:
			args[i], differs = arg.Script, true
		case *Error:
			if arg.forScript != "" {
				args[i], differs = errors.New(arg.forScript), true
			}
		}
	}
	return args, differs
}

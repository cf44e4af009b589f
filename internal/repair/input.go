// Package repair holds what the repair of a script starts from, edits its source, and judges the result. It runs nothing.
package repair

import (
	"encoding/json"

	"spyglass/internal/exactjson"
	"spyglass/internal/likeness"
	"spyglass/internal/shape"
)

// Input is what a repair starts from: a script, and one failed run of it.
type Input struct {
	Name string `json:"name"`
	// Revision is what the repair may replace.
	Revision    string `json:"revision"`
	Source      string `json:"source"`
	Description string `json:"description"`
	Returns     string `json:"returns"`
	// Parameters are the declarations, which a repair leaves as they are.
	Parameters json.RawMessage    `json:"parameters"`
	Elements   []likeness.Element `json:"elements"`

	// Effects say what each call in the source does.
	Effects Effects `json:"effects"`

	Login string `json:"login"`
	// Domains are where it may go, besides its login's and those that its caller names.
	Domains []string `json:"domains"`
	// Params are what a test is given, and Values what the script then gets, with its defaults.
	Params exactjson.Object `json:"params"`
	Values exactjson.Object `json:"values"`
	// Passwords name those that the model must not see.
	Passwords []string `json:"passwords"`

	// Line is 0 when it isn't known.
	Line  int    `json:"line"`
	Error string `json:"error"`
	URL   string `json:"url"`
	Page  string `json:"page"`
	// OnlyRead is set when the failed run sent no request that writes.
	OnlyRead bool `json:"only_read"`

	// GoodOutput is the start of the last successful run's. GoodShape is nil without such a run.
	GoodOutput string       `json:"good_output"`
	GoodShape  *shape.Shape `json:"good_shape"`
}

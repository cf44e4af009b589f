// Package script stores browser scripts and replays them in a sandbox, with no model.
package script

import (
	"strings"
	"time"

	"spyglass/internal/egress"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/folder"
	"spyglass/internal/likeness"
)

const (
	maxSourceBytes = 256 << 10
	maxNameBytes   = 64
)

// Script is JavaScript that declares a run function, and what is known about it.
type Script struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Details
	// Elements are what its selectors found, for healing. They are nil for a script that a person dropped in, or that an earlier release saved.
	Elements []likeness.Element `json:"-"`
	// Edited is set when the source is not the one that was saved.
	Edited bool `json:"-"`
	// Reason and Replaces are for a save: why it is made, and the only revision that it may replace, if it names one.
	Reason   Reason `json:"-"`
	Replaces string `json:"-"`
}

// Details is everything about a script but its name and source.
type Details struct {
	Description  string      `json:"description,omitempty"`
	Parameters   []Parameter `json:"parameters,omitempty"`
	Returns      string      `json:"returns,omitempty" doc:"What the output is."`
	Version      int         `json:"version" doc:"How many times it was saved."`
	Runs         int         `json:"runs" doc:"How many runs were started."`
	RecordedWith string      `json:"recorded_with,omitempty" doc:"The login that it was recorded with. A run has it only if its caller names it."`
	// Domains and Verification are dropped when a person edits the source.
	Domains      []string      `json:"domains,omitempty" doc:"Its runs stay on these, as did the sub-agent that wrote or repaired it. Saving or editing it lifts that."`
	Verification *Verification `json:"verification,omitempty" doc:"The test of this source, if it had one."`
}

// Verification is how a test of a script went.
type Verification struct {
	Passed bool             `json:"passed"`
	Params exactjson.Object `json:"params,omitempty" doc:"What it was tested with."`
	Error  string           `json:"error,omitempty" doc:"Why it failed. It may quote untrusted text from the web."`
	Time   time.Time        `json:"time,omitzero" required:"false"`
}

// CheckName refuses a name that a script can't be stored under.
func CheckName(name string) error {
	if folder.IsName(name) {
		return nil
	}
	return fault.New(fault.InvalidArgument,
		"%.80q can't be a script's name. Use up to 64 small letters, digits, - and _, such as find-stores.", name)
}

// validate checks all that can be checked without the sandbox.
func (s Script) validate() error {
	switch {
	case strings.TrimSpace(s.Source) == "":
		return fault.New(fault.InvalidArgument, "the source is empty. Write it as: async function run(params) { … }")
	case len(s.Source) > maxSourceBytes:
		return fault.New(fault.TooLarge, "the source is larger than %d KB. Pass data in as parameters.", maxSourceBytes>>10)
	case strings.ContainsRune(s.Source, 0):
		// The engine would take it for the end of the source.
		return fault.New(fault.InvalidArgument, `the source holds a NUL character. Write it as \0.`)
	}
	if _, err := egress.NewFence(s.Domains); err != nil {
		return fault.New(fault.InvalidArgument, "in its domains, %w.", err)
	}
	return checkParameters(s.Parameters)
}

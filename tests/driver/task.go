// Package driver plays a task on a page as an agent would: through MCP, and
// knowing only what the server's replies have told it.
package driver

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Verb is something that an agent does.
type Verb string

// The verbs of a task's steps.
const (
	Click     Verb = "click"
	Check     Verb = "check"
	Hover     Verb = "hover"
	Fill      Verb = "fill"
	Type      Verb = "type"
	Select    Verb = "select"
	Drag      Verb = "drag"
	Upload    Verb = "upload"
	Press     Verb = "press"
	Accept    Verb = "accept"
	NewestTab Verb = "newest_tab"
	See       Verb = "see"
)

// The verbs that the driver adds by itself.
const (
	Open Verb = "open"
	// ListControls is the cheapest look for an element, and LookCloser the next try when that left it out.
	ListControls Verb = "list_controls"
	LookCloser   Verb = "look_closer"
	// Read is the usual look at the page's text. ReadAll leaves none of it out.
	Read    Verb = "read"
	ReadAll Verb = "read_all"
)

// grammar says which of the two quoted words follow each verb.
var grammar = map[Verb]struct{ label, text bool }{
	Click: {label: true}, Check: {label: true}, Hover: {label: true},
	Fill: {true, true}, Type: {true, true}, Select: {true, true}, Drag: {true, true}, Upload: {true, true},
	Press: {text: true}, See: {text: true},
	Accept: {}, NewestTab: {},
}

// Step is one line of a task. Label names an element, as a person would.
type Step struct {
	Verb        Verb
	Label, Text string
}

// Task is a small job on the page of the same name.
type Task struct {
	Name  string
	Steps []Step
}

// Tasks reads each NAME.html in a folder. A page's steps stand in its first
// comment, one to a line, and # starts a remark.
func Tasks(pages fs.FS) ([]Task, error) {
	files, err := fs.Glob(pages, "*.html")
	if err != nil {
		return nil, err
	}
	tasks := make([]Task, len(files))
	for i, file := range files {
		page, err := fs.ReadFile(pages, file)
		if err != nil {
			return nil, err
		}
		steps, err := parseSteps(string(page))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		tasks[i] = Task{Name: strings.TrimSuffix(file, ".html"), Steps: steps}
	}
	return tasks, nil
}

var stepLine = regexp.MustCompile(`^(\w+)(?: "([^"]+)")?(?: "([^"]+)")?$`)

func parseSteps(page string) ([]Step, error) {
	comment, _, _ := strings.Cut(strings.TrimPrefix(page, "<!--"), "-->")
	var steps []Step
	for line := range strings.Lines(comment) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		step, ok := parseStep(line)
		if !ok {
			return nil, fmt.Errorf("%q is not a step", line)
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 || steps[len(steps)-1].Verb != See {
		return nil, fmt.Errorf("the last step must be %q, or the task proves nothing", See)
	}
	return steps, nil
}

func parseStep(line string) (Step, bool) {
	words := stepLine.FindStringSubmatch(line)
	if words == nil {
		return Step{}, false
	}
	step := Step{Verb: Verb(words[1]), Label: words[2], Text: words[3]}
	takes, known := grammar[step.Verb]
	if !takes.label {
		step.Label, step.Text = step.Text, step.Label
	}
	return step, known && takes.label == (step.Label != "") && takes.text == (step.Text != "")
}

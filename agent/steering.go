package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"spyglass/agent/llm"
	"spyglass/openapi"
)

const (
	// maxRepeats is how often a small model may make one call to no effect. It never finds its way out after that.
	maxRepeats = 3
	// maxChoices is the most values that an argument is held to. Past that, the server's grammar grows slow.
	maxChoices = 200
)

var (
	address = regexp.MustCompile(`https?://\S*[^\s,.?;)]`)
	// siteMenu is a menu above a page's first heading. One below it, such as a list's pages, is a part of the content.
	siteMenu = regexp.MustCompile(`\A((?:[^#\n].*\n){1,4}?)nav: .*\n((?:[^#\n].*\n){0,3}#)`)
	// passing is what differs between two sights of one page: the way there, its address, its refs and its fields' values.
	passing = regexp.MustCompile(`\A(?s:.*?) · https?://.*|\be\d+\b(?: = ".*")?`)
	// fieldRef is the ref of what takes a value.
	fieldRef = regexp.MustCompile(`\b(?:textbox|searchbox|combobox|listbox|spinbutton|slider|date|editable|color)(?: "(?:[^"\\]|\\.)*")? (e\d+)\b`)
)

// steering is what a small model is kept from, and held to, in its next turn.
type steering struct {
	barred []string
	// refs are those that it has been shown of the present page, and fields those of them that take a value.
	refs, fields []string
	// links are the addresses that it has been shown.
	links []string
	// sights counts how often it has come to each page, and returns is that count, less one, for a page that it has just come to.
	sights  map[string]int
	returns int
	// repeated is the tool of its latest call but for finish, if that was a repeat.
	repeated string
}

// addresses counts those that the task names.
func (r Request) addresses() int { return len(address.FindAllString(r.Task, -1)) }

// steerStart keeps a small model from making up an answer, or a page to act on, before it has opened one.
func (l *loop) steerStart() {
	l.steering.links, l.steering.sights = address.FindAllString(l.request.Task, -1), map[string]int{}
	l.steering.barred = []string{"finish", "more_tools", clickOn.short, fillIn.short, answerBox.short, goBack.short, readOn.short, showMenu.short, lookAt.short}
}

// steer ends a small model's turn with the job, which it forgets behind a page, and keeps it from calls that lead in circles.
func (l *loop) steer(latest *turn) {
	s := &l.steering
	bar := func(when bool, tool string) {
		if when {
			s.barred = append(s.barred, tool)
		}
	}
	for _, r := range latest.results {
		if _, hasMenu := l.toolbox.packed[showMenu.short]; hasMenu && l.toolbox.kit != nil && r.call.Name != showMenu.short {
			r.text = siteMenu.ReplaceAllString(r.text, "$1$2") // It takes any link that is named like its task for the way there.
		}
		s.note(r)
	}
	s.barred = nil
	bar(!l.calls.cut && !l.reviewed, readOn.short)
	bar(!l.calls.inDialog, answerBox.short)
	bar(len(s.fields) == 0, fillIn.short)
	if len(latest.results) == 0 {
		return
	}
	last := latest.results[len(latest.results)-1]
	if last.call.Name != "finish" {
		if s.repeated = ""; l.calls.repeats > 1 || last.call.Name == showMenu.short {
			s.repeated = last.call.Name
		}
	}
	bar(s.repeated != "", s.repeated)
	bar(last.call.Name == "finish" && last.failed, "more_tools") // No tool mends a refused answer.
	job := line(l.request.Task, 500)
	// Shown an address again, it opens that again, and loses what it has filled in.
	if named := l.request.addresses(); named > 0 && len(l.calls.opened) >= named {
		job = address.ReplaceAllString(job, "this site")
		bar(!last.failed && l.toolbox.kit != nil, openPage.short)
	}
	cue := l.goal.cue()
	if _, isOwnWord := l.goal.(claimant); isOwnWord && s.returns > 0 {
		cue = "You have seen this page before. If it has the answer, call finish with it. If the task can't be done, call finish with success false."
	}
	if last.call.Name != "finish" {
		latest.remark = paragraphs(latest.remark, "Task: "+job+"\n"+cue)
	}
}

func (s *steering) note(r *result) {
	if s.returns = 0; r.arrived {
		page := passing.ReplaceAllString(r.text, "")
		s.refs, s.fields, s.returns = nil, nil, s.sights[page]
		s.sights[page]++
	}
	s.refs, s.links = union(s.refs, anyRef.FindAllString(r.text, -1)), union(s.links, address.FindAllString(r.text, -1))
	for _, match := range fieldRef.FindAllStringSubmatch(r.text, -1) {
		s.fields = union(s.fields, match[1:])
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// allowed returns the tools that the next reply may call. Each is held to what the model has been shown, as it makes up the rest.
func (s *steering) allowed(offered []llm.Tool, output json.RawMessage) (tools []llm.Tool) {
	for _, tool := range offered {
		argument, choices := "ref", s.refs
		switch tool.Name {
		case "finish":
			const form = `{"type":"object","properties":{"output":%s,"success":{"type":"boolean"}},"required":["output","success"]}`
			// A schema's references would lead elsewhere from there.
			if held, err := openapi.OfferedSchema(fmt.Appendf(nil, form, output)); err == nil && !bytes.Contains(output, []byte(`"$ref"`)) {
				tool.Parameters = held
			}
		case fillIn.short:
			choices = s.fields
		case fetchPage.name, citePage.name:
			argument, choices = "url", s.links
		}
		if len(choices) > 0 && len(choices) <= maxChoices {
			tool.Parameters = openapi.SchemaHeldTo(tool.Parameters, argument, choices)
		}
		if !slices.Contains(s.barred, tool.Name) {
			tools = append(tools, tool)
		}
	}
	return tools
}

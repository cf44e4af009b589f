package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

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
	// address ends before a quote mark, a bracket that it didn't open, and a sentence's punctuation.
	address = regexp.MustCompile(`https?://(?:[^\s"<>()]|\([^\s"<>()]*\))*(?:[^\s"<>().,;:?!']|\([^\s"<>()]*\))`)
	// siteMenu is a menu above a page's first heading. One below it, such as a list's pages, is a part of the content.
	siteMenu = regexp.MustCompile(`\A((?:[^#\n].*\n){1,4}?)nav: .*\n((?:[^#\n].*\n){0,3}#)`)
	// siteFooter is a long row of links among a page's last lines. One with figures may be a list's pages.
	siteFooter = regexp.MustCompile(`\n(?:\[[^\]\n\d]{1,30}\]\(e\d+\) ?){6,}((?:\n[^#\n].*){0,3})\z`)
	// fieldRef is the ref of what takes a value.
	fieldRef = regexp.MustCompile(`\b(?:textbox|searchbox|combobox|listbox|spinbutton|slider|date|editable|color|checkbox|radio|switch)(?: "(?:[^"\\]|\\.)*")? (e\d+)\b`)
)

// steering is what a small model is kept from, and held to, in its next turn.
type steering struct {
	barred []string
	// refs are those that it has been shown of the present page, and fields those of them that take a value.
	refs, fields []string
	// links are the addresses that it has been shown.
	links []string
	// repeated is its latest call but for finish, if that was a repeat.
	repeated llm.Call
}

// addresses counts those that the task names.
func (r Request) addresses() int { return len(address.FindAllString(r.Task, -1)) }

// steerStart keeps a small model from making up an answer, or a page to act on, before it has opened one.
func (l *loop) steerStart() {
	l.steering.links = address.FindAllString(l.request.Task, -1)
	l.steering.barred = []string{"finish", "more_tools", clickOn.short, fillIn.short, answerBox.short, goBack.short, readOn.short, showMenu.short, lookAt.short}
	l.barPremature()
}

func (l *loop) barPremature() {
	if goal, ok := l.goal.(ordered); ok {
		l.steering.barred = append(l.steering.barred, goal.premature()...)
	}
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
			// It takes any link that is named like its task for the way there.
			if bare := siteMenu.ReplaceAllString(r.text, "$1$2"); bare != r.text {
				r.text = siteFooter.ReplaceAllString(bare, "$1")
			}
		}
		s.note(r)
	}
	s.barred = nil
	bar(!l.calls.cut && !l.reviewed, readOn.short)
	bar(!l.calls.inDialog, answerBox.short)
	bar(len(s.fields) == 0, fillIn.short)
	bar(len(s.refs) == 0, clickOn.short)
	bar(len(s.refs) == 0, pointAt.short)
	l.barPremature()
	if len(latest.results) == 0 {
		return
	}
	last := latest.results[len(latest.results)-1]
	if last.call.Name != "finish" {
		if s.repeated = (llm.Call{}); l.calls.repeats > 1 || last.call.Name == showMenu.short {
			s.repeated = last.call
		}
	}
	bar(last.call.Name == "finish" && last.failed, "more_tools") // No tool mends a refused answer.
	job := line(l.request.Task, 500)
	// Shown its address again, it opens that again, and loses what it has filled in.
	if named := address.FindAllString(l.request.Task, -1); len(named) == 1 && slices.Contains(l.calls.opened, pageKey(named[0])) {
		job = address.ReplaceAllString(job, "this site")
		bar(!last.failed && l.toolbox.kit != nil, openPage.short)
	}
	if last.call.Name != "finish" {
		latest.remark = paragraphs(latest.remark, "Task: "+job+"\n"+l.goal.cue())
	}
}

func (s *steering) note(r *result) {
	page := r.text
	if r.loaded {
		s.refs, s.fields = nil, nil
		page = page[max(strings.Index(page, " · "), 0):] // Before its address is the control that led to it.
	}
	s.refs, s.links = union(s.refs, anyRef.FindAllString(page, -1)), union(s.links, address.FindAllString(r.text, -1))
	for _, match := range fieldRef.FindAllStringSubmatch(page, -1) {
		s.fields = append(s.fields, match[1])
	}
	s.fields = union(s.fields, nil)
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
			tool.Parameters = finishHeldTo(output, tool.Parameters)
		case fillIn.short:
			choices = s.fields
		case fetchPage.name, citePage.name:
			argument, choices = "url", s.links
		}
		if tool.Name == s.repeated.Name {
			// Only that call is kept from it, where it can be told from the tool's others.
			given, _ := s.repeated.Object()
			others := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == given[argument] })
			if choices = others; given[argument] == nil || len(others) == 0 {
				continue
			}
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

// finishHeldTo holds a success to the caller's schema, if the keywords that every server takes can say all of its shape.
func finishHeldTo(output, usual json.RawMessage) json.RawMessage {
	var shape any
	if json.Unmarshal(output, &shape) != nil || !isPlain(shape) {
		return usual
	}
	offered, err := openapi.OfferedSchema(output)
	if err != nil {
		return usual
	}
	const form = `{"type":"object","properties":{"success":{"const":%t},"output":%s},"required":["success","output"]}`
	return fmt.Appendf(nil, `{"anyOf":[`+form+`,`+form+`]}`, true, offered, false, `{"type":"string"}`)
}

// isPlain reports whether each part of a schema has one type, and each list and object says what it holds.
func isPlain(schema any) bool {
	keywords, _ := schema.(map[string]any)
	switch kind, _ := keywords["type"].(string); kind {
	case "array":
		return isPlain(keywords["items"])
	case "object":
		properties, _ := keywords["properties"].(map[string]any)
		return len(properties) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(properties)), func(part any) bool { return !isPlain(part) })
	case "string", "number", "integer", "boolean":
		return true
	}
	return false
}

//go:build linux

package apps

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// controlPattern matches `role "name" e1`, `role e1` and `[name](e1)`, with any value that follows.
var controlPattern = regexp.MustCompile(`(?:\b([a-z]+) (?:("(?:[^"\\\n]|\\.)*") )?(e\d+)\b|\[((?:[^\]\\\n]|\\.)*)\]\((e\d+)\))(?: = ("(?:[^"\\\n]|\\.)*"))?`)

var fieldRoles = []string{"textbox", "searchbox", "combobox", "listbox", "spinbutton", "editable", "editor", "date"}

// control is what a reply says of an element.
type control struct {
	role, name, value, ref string
	// before is the text since the control before it.
	before string
	// end is the offset in the reply at which its mention ends.
	end int
}

func controlsIn(reply string) []control {
	var controls []control
	previous := 0
	for _, match := range controlPattern.FindAllStringSubmatchIndex(reply, -1) {
		group := func(n int) string {
			if match[2*n] < 0 {
				return ""
			}
			return reply[match[2*n]:match[2*n+1]]
		}
		c := control{role: group(1), name: unquote(group(2)), ref: group(3), value: unquote(group(6)), end: match[1]}
		if c.ref == "" {
			c.role, c.name, c.ref = "link", strings.ReplaceAll(group(4), `\`, ""), group(5)
		}
		c.before, previous = reply[previous:match[0]], c.end
		controls = append(controls, c)
	}
	return controls
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return strings.Trim(text, `"`)
}

// Target describes a control in the words of a reply.
type Target struct {
	roles, names []string
	value, row   string
	// drawn is set for a list that is no select.
	drawn bool
	// excluded is a ref that isn't meant.
	excluded string
	// anchors are texts that come before it, in this order.
	anchors []string
}

// named is a control of any role, or of one of these. An empty name matches all.
func named(name string, roles ...string) Target { return Target{names: []string{name}, roles: roles} }

func button(name string) Target   { return named(name, "button") }
func link(name string) Target     { return named(name, "link") }
func checkbox(name string) Target { return named(name, "checkbox") }
func field(name string) Target    { return named(name, fieldRoles...) }

// editor is a field for text, whatever its name.
func editor() Target { return named("", "textbox", "editable", "editor") }

// after narrows a target to the first match from a text on, such as a heading.
func (t Target) after(texts ...string) Target {
	t.anchors = texts
	return t
}

func (t Target) drawnByPage() Target {
	t.drawn = true
	return t
}

// inRow narrows a target to the rows of tables that have this text.
func (t Target) inRow(text string) Target {
	t.row = text
	return t
}

// or gives another name, for a control that has only an icon and may be named in more than one way.
func (t Target) or(name string) Target {
	t.names = append(slices.Clone(t.names), name)
	return t
}

// except passes over a control of the same name.
func (t Target) except(ref string) Target {
	t.excluded = ref
	return t
}

// holding narrows a target to a field whose value has this text in it.
func (t Target) holding(value string) Target {
	t.value = value
	return t
}

func (t Target) String() string {
	text := strings.TrimSpace(strings.Join(t.roles, "|") + " " + strconv.Quote(strings.Join(t.names, "|")))
	if t.value != "" {
		text += " holding " + strconv.Quote(t.value)
	}
	if t.row != "" {
		text += " in the row of " + strconv.Quote(t.row)
	}
	if len(t.anchors) > 0 {
		text += fmt.Sprintf(" after %q", t.anchors)
	}
	return text
}

// likeness reports whether a reader would take a control for the one with these words.
type likeness func(c control, wanted string) bool

// likenesses go from the surest to the loosest.
var likenesses = []likeness{
	func(c control, wanted string) bool { return words(c.name) == wanted },
	func(c control, wanted string) bool { return c.name == "" && words(c.value) == wanted },
	func(c control, wanted string) bool { return strings.HasPrefix(words(c.name), wanted) },
	func(c control, wanted string) bool { return strings.Contains(words(c.name), wanted) },
	// A field with no name is known by the text before it.
	func(c control, wanted string) bool {
		return c.name == "" && slices.Contains(fieldRoles, c.role) && strings.HasSuffix(words(c.before), wanted)
	},
}

// find returns the ref of the first control that is like the target, or "".
func (t Target) find(reply string, like likeness) string {
	if t.row != "" {
		rows := regexp.MustCompile(`(?m)^[+~ ]*\|.*` + regexp.QuoteMeta(t.row) + `.*\n?`)
		reply = strings.Join(rows.FindAllString(reply, -1), "")
	}
	start := 0
	for _, anchor := range t.anchors {
		offset := strings.Index(reply[start:], anchor)
		if offset < 0 {
			return ""
		}
		start += offset + len(anchor)
	}
	for _, c := range controlsIn(reply) {
		if c.end <= start || c.ref == t.excluded || len(t.roles) > 0 && !slices.Contains(t.roles, c.role) || !strings.Contains(c.value, t.value) {
			continue
		}
		if slices.ContainsFunc(t.names, func(name string) bool { return name == "" || like(c, words(name)) }) {
			return c.ref
		}
	}
	return ""
}

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// words drops case and punctuation, and leaves a space on each side of every word.
func words(text string) string {
	return punctuation.ReplaceAllString(" "+strings.ToLower(text)+" ", " ")
}

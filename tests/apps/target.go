//go:build apps && linux

package apps

import (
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
	roles       []string
	name, value string
	// anchors are texts that come before it, in this order.
	anchors []string
}

// named is a control of any role, or of one of these. An empty name matches all.
func named(name string, roles ...string) Target { return Target{name: name, roles: roles} }

func button(name string) Target   { return named(name, "button") }
func link(name string) Target     { return named(name, "link") }
func checkbox(name string) Target { return named(name, "checkbox") }
func field(name string) Target    { return named(name, fieldRoles...) }

// after narrows a target to the first match from a text on, such as the name of its row.
func (t Target) after(texts ...string) Target {
	t.anchors = texts
	return t
}

// holding narrows a target to a field whose value has this text in it.
func (t Target) holding(value string) Target {
	t.value = value
	return t
}

func (t Target) String() string {
	text := strings.TrimSpace(strings.Join(t.roles, "|") + " " + strconv.Quote(t.name))
	if t.value != "" {
		text += " holding " + strconv.Quote(t.value)
	}
	for _, anchor := range t.anchors {
		text += " after " + strconv.Quote(anchor)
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
	start := 0
	for _, anchor := range t.anchors {
		offset := strings.Index(reply[start:], anchor)
		if offset < 0 {
			return ""
		}
		start += offset + len(anchor)
	}
	wanted := words(t.name)
	for _, c := range controlsIn(reply) {
		if c.end <= start || len(t.roles) > 0 && !slices.Contains(t.roles, c.role) || !strings.Contains(c.value, t.value) {
			continue
		}
		if t.name == "" || like(c, wanted) {
			return c.ref
		}
	}
	return ""
}

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// words drops case and punctuation, and leaves a space on each side of every word.
func words(text string) string { return punctuation.ReplaceAllString(" "+strings.ToLower(text)+" ", " ") }

package driver

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	fieldRole = regexp.MustCompile(`(?i)\b(textbox|searchbox|combobox|spinbutton|slider|date|editable)\b`)
	otherRole = regexp.MustCompile(`(?i)\b(button|link|checkbox|radio|switch|option|menuitem|tab|treeitem|clickable)\b`)
)

// NamesRole reports whether a line of a snapshot is about a field or, unless one is wanted, any control.
func NamesRole(line string, field bool) bool {
	return fieldRole.MatchString(line) || !field && otherRole.MatchString(line)
}

// Spyglass is our own dialect.
type Spyglass struct{}

// Perform makes one call for any action.
func (Spyglass) Perform(call Call, a Action) Reply {
	switch a.Verb {
	case Open:
		return call("browser_navigate", Arguments{"url": a.Text})
	case Click, Check, Hover:
		return call("browser_"+string(a.Verb), Arguments{"ref": a.Ref})
	case Fill:
		return call("browser_fill", Arguments{"ref": a.Ref, "value": a.Text})
	case Type:
		return call("browser_type", Arguments{"ref": a.Ref, "text": a.Text})
	case Select:
		return call("browser_select_option", Arguments{"ref": a.Ref, "values": []string{a.Text}})
	case Drag:
		return call("browser_drag", Arguments{"ref": a.Ref, "to_ref": a.Text})
	case Upload:
		return call("browser_upload", Arguments{"ref": a.Ref, "paths": []string{a.Text}})
	case Press:
		return call("browser_press_key", Arguments{"key": a.Text})
	case Accept:
		return call("browser_dialog", Arguments{"accept": true})
	case ReadAll:
		return call("browser_snapshot", Arguments{"max_chars": 2_000_000})
	default:
		// NewestTab too: a tab that an action opens becomes the active one.
		return call("browser_snapshot", Arguments{})
	}
}

// FindRef takes the ref that directly follows the label, or else that of a field whose value is the label.
func (Spyglass) FindRef(reply, label string, field bool) string {
	afterName := regexp.MustCompile(regexp.QuoteMeta(label) + `\W{1,4}(e\d+)\b`)
	beforeValue := regexp.MustCompile(`\b(e\d+) = "` + regexp.QuoteMeta(label) + `"`)
	var named, valued string
	for line := range strings.Lines(reply) {
		if match := afterName.FindStringSubmatch(line); match != nil {
			if NamesRole(line, field) {
				return match[1]
			}
			named = cmp.Or(named, match[1])
		} else if match := beforeValue.FindStringSubmatch(line); match != nil {
			valued = cmp.Or(valued, match[1])
		}
	}
	return cmp.Or(named, valued)
}

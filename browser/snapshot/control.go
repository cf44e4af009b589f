package snapshot

import (
	"slices"
	"strconv"
	"strings"

	"spyglass/internal/secret"
)

var fieldRoles = []string{"textbox", "searchbox", "combobox", "spinbutton", "slider", "date", "editable", "color", "file"}

// Partial is the state of an editor that has drawn only some of its lines.
const Partial = "partial"

// Control is an element that a model can name by its ref.
type Control struct {
	// ID is the element's number within its document.
	ID      int      `json:"id"`
	Ref     string   `json:"-"`
	Role    string   `json:"role"`
	Name    string   `json:"name"`
	Value   string   `json:"value"`
	Secret  bool     `json:"secret"`
	States  []string `json:"states"`
	Options []string `json:"options"`
	// Formats are the first few stretches of a rich text that are formatted, or those of a name that are struck out, raised or lowered.
	Formats []struct{ Kind, Text string } `json:"formats"`
	// Holds is set when what is inside it follows, in tokens of its own.
	Holds bool `json:"holds"`
	// Steady is its name without what changes by itself, such as a time ago, if that differs.
	Steady string `json:"steady"`
	// Row is a hash of the text around it.
	Row int `json:"row"`
}

// IsField reports whether the control holds a value.
func (c *Control) IsField() bool { return slices.Contains(fieldRoles, c.Role) }

// ShownValue is the value, or what stands for a password.
func (c *Control) ShownValue() string {
	if c.Secret {
		return secret.Hidden
	}
	return c.Value
}

// Controls lists the controls among some tokens.
func Controls(tokens []Token) (controls []*Control) {
	for _, token := range tokens {
		if token.Control != nil {
			controls = append(controls, token.Control)
		}
	}
	return controls
}

// Label names the control: its role, name and ref.
func (c *Control) Label() string { return c.RoleAndName() + " " + c.Ref }

// RoleAndName is Label without the ref.
func (c *Control) RoleAndName() string {
	// An element outside the snapshot may have any role that its page makes up.
	role := Escape(c.Role)
	if c.Name == "" {
		return role
	}
	return role + " " + Quote(c.Name)
}

// beforeRef is the start of the control as a snapshot shows it.
func (c *Control) beforeRef() string {
	if c.Role == "link" {
		return "[" + Escape(c.Name) + "]("
	}
	return c.RoleAndName() + " "
}

// String is the control as a snapshot shows it.
func (c *Control) String() string {
	text := c.beforeRef() + c.Ref
	if c.Role == "link" {
		text += ")"
	}
	return c.withState(text)
}

// WithoutRef is String for a reader that has no use for refs.
func (c *Control) WithoutRef() string { return c.withState(c.RoleAndName()) }

// withState adds the control's value, states and options to the text that names it.
func (c *Control) withState(text string) string {
	switch {
	case c.Secret:
		text += " = " + secret.Hidden
	case c.Value != "":
		text += " = " + Quote(c.Value)
	}
	parts := []string{strings.Join(append([]string{text}, c.States...), " ")}
	for _, format := range c.Formats {
		parts = append(parts, format.Kind+" "+Quote(format.Text))
	}
	text = strings.Join(parts, ", ")
	if len(c.Options) > 0 {
		text += " of: " + c.choices()
	}
	return text
}

// choices lists the options, in quotes where one could be taken for the bar between them.
func (c *Control) choices() string {
	shown := make([]string, len(c.Options))
	for i, option := range c.Options {
		if shown[i] = Escape(option); shown[i] == "" || strings.Contains(option, "|") {
			shown[i] = Quote(option)
		}
	}
	return strings.Join(shown, " | ")
}

// Quote puts a page's text in quotes, on one line.
func Quote(text string) string {
	return breakRefs(strconv.Quote(strings.Map(legible, text)))
}

func (c *Control) plainText() string {
	switch {
	case c.Holds:
		return ""
	case c.IsField():
		return " " + c.Name + " " + c.Value + " "
	case c.Value != "":
		return c.Value
	case c.Role == "link":
		return c.Name
	}
	return " " + c.Name + " "
}

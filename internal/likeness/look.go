// Package likeness keeps what a script's elements looked like, and judges whether an element on today's page is one of them.
// Published matchers always pick the best candidate. This one would rather pick none than a wrong one.
package likeness

import (
	"maps"
	"slices"
)

// Look is what an element looked like. Its texts are a page's.
type Look struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	// Guessed is set when the name comes from an icon or a class.
	Guessed bool   `json:"guessed,omitempty"`
	Tag     string `json:"tag"`
	// Editor is set for a rich text or code editor.
	Editor bool `json:"editor,omitempty"`
	// Opens is set for a control that opens a menu or a list.
	Opens bool `json:"opens,omitempty"`
	// Type is an input's or a button's.
	Type string `json:"type,omitempty"`
	// Attributes are those that identify it, and that no tool generated.
	Attributes map[string]string `json:"attributes,omitempty"`
	Classes    []string          `json:"classes,omitempty"`
	// Form names the form that it belongs to, and Section the heading or the dialog that it stands under.
	Form    string `json:"form,omitempty"`
	Section string `json:"section,omitempty"`
	// Column is the heading of its table's column.
	Column string `json:"column,omitempty"`
	// Before and After are the nearest texts.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Row is the text that its row must have.
	Row string `json:"row,omitempty"`
	// Slot is where in the row that text stands.
	Slot string `json:"slot,omitempty"`
	// Twins counts the elements that had its role and name. Others are the names of some that had just its role, and so are not it.
	Twins  int      `json:"twins,omitempty"`
	Others []string `json:"others,omitempty"`
	// Read is set for an element whose text is wanted, and so is no part of its look.
	Read bool `json:"read,omitempty"`
	// Learned is set when a run found it, for a selector that someone wrote. That selector may be meant to find several things in turn.
	Learned bool `json:"learned,omitempty"`
	// Picked is set when a parameter stands in its name, which must then be the same.
	Picked bool `json:"picked,omitempty"`
	// Varies is set when a parameter was used before it, so that its page may be about something else each time.
	Varies bool `json:"varies,omitempty"`
	// Counted is set when its selector goes by its place.
	Counted bool `json:"counted,omitempty"`

	// values are those of the parameters in its name and its row, for one run.
	values []string
}

// Candidate is an element of today's page.
type Candidate struct {
	Look
	ID int `json:"id"`
	// InRow is set when it is in the row of the look that is sought, or that has none.
	InRow bool `json:"inRow"`
	// SectionShown is set when the page still has the heading of the look that is sought.
	SectionShown bool `json:"sectionShown"`
}

// WithTexts returns a copy in which each of the page's texts has been changed.
func (l Look) WithTexts(change func(string) string) Look {
	l.Attributes, l.Others, l.Classes = maps.Clone(l.Attributes), slices.Clone(l.Others), slices.Clone(l.Classes)
	for _, text := range []*string{&l.Name, &l.Form, &l.Section, &l.Column, &l.Before, &l.After, &l.Row} {
		*text = change(*text)
	}
	for name, value := range l.Attributes {
		l.Attributes[name] = change(value)
	}
	for _, list := range [][]string{l.Others, l.Classes} {
		for i, text := range list {
			list[i] = change(text)
		}
	}
	return l
}

// family is what can be done with an element. A new release may change its role within one.
type family int

const (
	pressable family = iota
	field
	toggle
	// item is one of several choices, which only its whole name tells apart.
	item
)

func (l Look) family() family {
	switch l.Role {
	case "textbox", "searchbox", "combobox", "spinbutton", "slider", "date", "editable", "color", "file":
		return field
	case "checkbox", "switch", "menuitemcheckbox":
		return toggle
	case "option", "radio", "menuitemradio", "treeitem":
		return item
	}
	return pressable
}

// IsChosenByParameter reports whether a run's parameter says which of several it is. Where that leaves several, nothing else may decide.
func (l Look) IsChosenByParameter() bool { return len(l.values) > 0 }

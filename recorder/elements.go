package recorder

import (
	"reflect"
	"slices"
	"strings"

	"spyglass/browser/selector"
	"spyglass/internal/likeness"
	"spyglass/internal/secret"
)

// Elements are what the script's selectors found, for healing.
func (r *Recording) Elements() []likeness.Element {
	elements, values := []likeness.Element{}, likeness.Values{}
	for _, p := range r.Parameters {
		values[p.Name] = p.text
	}
	// Once a parameter has been used, any row may be another one.
	varies := false
	for _, c := range r.calls {
		eachValue(c.arguments, func(_ string, value any) {
			if found, ok := value.(target); ok && found.element != nil {
				if e := r.describe(found, values, varies); !slices.ContainsFunc(elements, func(other likeness.Element) bool { return reflect.DeepEqual(e, other) }) {
					elements = append(elements, e)
				}
			}
		})
		varies = varies || usesParameter(c)
	}
	return elements
}

func usesParameter(c call) (uses bool) {
	eachValue(c.arguments, func(_ string, value any) {
		found, _ := value.(text)
		if element, ok := value.(target); ok {
			found = element.selector()
		}
		uses = uses || slices.ContainsFunc(found.parameters(), func(p *Parameter) bool { return !p.Secret })
	})
	return uses
}

func (r *Recording) describe(t target, values likeness.Values, varies bool) likeness.Element {
	look := t.element.Look.WithTexts(func(text string) string {
		hasPassword := func(p *Parameter) bool { return p.Secret && strings.Contains(text, p.text) && !secret.IsPlain(p.text) }
		if r.secrets.HoldsSecret(text) || slices.ContainsFunc(r.Parameters, hasPassword) {
			return ""
		}
		return text
	})
	if row := rowText(t.ways[0].Selector); row != "" || varies {
		look.Row, look.Slot = row, t.ways[0].Slot
	}
	look.Varies = varies
	return values.Describe(t.selector().template(), look)
}

// rowText is the text by which a selector picks a row, if it does.
func rowText(s selector.Selector) string {
	if s[0].Paths == nil {
		return ""
	}
	pieces := slices.DeleteFunc(s[:1].Pieces(), func(piece selector.Piece) bool { return !piece.IsText || piece.IsAttribute })
	return pieces[0].Value
}

// template writes a text with placeholders for its parameters.
func (t text) template() string {
	var written strings.Builder
	for _, s := range t {
		switch {
		case s.quoted != nil:
			written.WriteString(selector.Quote(s.quoted.template()))
		case s.parameter != nil:
			written.WriteString(likeness.Placeholder(s.parameter.Name))
		default:
			written.WriteString(s.literal)
		}
	}
	return written.String()
}

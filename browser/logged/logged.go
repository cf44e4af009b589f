// Package logged writes the values of a console call as one line.
package logged

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mafredri/cdp/protocol/runtime"
)

var specifier = regexp.MustCompile(`%[sdifoOc%]`)

// Line applies a call's format, and joins its values. read has a text, or "", for each value that [NeedsReading].
func Line(values []runtime.RemoteObject, read []string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = text(value); NeedsReading(value) && len(read) > 0 {
			texts[i], read = cmp.Or(read[0], texts[i]), read[1:]
		}
	}
	if len(values) < 2 || values[0].Type != "string" {
		return strings.Join(texts, " ")
	}
	rest := texts[1:]
	first := specifier.ReplaceAllStringFunc(texts[0], func(found string) string {
		if found == "%%" {
			return "%"
		}
		if len(rest) == 0 {
			return found
		}
		next := rest[0]
		if rest = rest[1:]; found == "%c" { // A style.
			return ""
		}
		return next
	})
	return strings.Join(append([]string{first}, rest...), " ")
}

// NeedsReading reports whether a value holds more than its preview, which the browser makes as it is logged, shows.
func NeedsReading(value runtime.RemoteObject) bool {
	if value.Type != "object" || value.ObjectID == nil || !slices.Contains([]string{"", "array", "map", "set", "typedarray"}, or(value.Subtype)) {
		return false
	}
	p := value.Preview
	return p == nil || p.Overflow || len(p.Entries) > 0 || slices.ContainsFunc(p.Properties, func(property runtime.PropertyPreview) bool {
		return property.Type == "object" && or(property.Subtype) != "null" || strings.Contains(or(property.Value), "…")
	})
}

// Known returns what a preview says of an object's members, by which it can be told whether that has changed since.
func Known(value runtime.RemoteObject) map[string]string {
	known := map[string]string{}
	if value.Preview == nil || len(value.Preview.Entries) > 0 {
		return known
	}
	for _, p := range value.Preview.Properties {
		if slices.Contains([]string{"string", "number", "boolean"}, p.Type) && !strings.Contains(or(p.Value), "…") || or(p.Subtype) == "array" {
			known[p.Name] = or(p.Value)
		}
	}
	if or(value.Subtype) == "array" {
		known[""] = or(value.Description)
	}
	return known
}

func text(value runtime.RemoteObject) string {
	var plain string
	switch {
	case value.Type == "string" && json.Unmarshal(value.Value, &plain) == nil:
		return plain
	case value.Preview != nil && (or(value.Subtype) == "" || or(value.Subtype) == "array"):
		return preview(*value.Preview)
	}
	return cmp.Or(or(value.Description), string(value.Value), value.Type)
}

func preview(p runtime.ObjectPreview) string {
	var members []string
	for _, property := range p.Properties {
		member := cmp.Or(or(property.Value), property.Type)
		if property.Type == "string" {
			member = strconv.Quote(or(property.Value))
		} else if member == "Object" {
			member = "{…}"
		}
		if or(p.Subtype) != "array" {
			member = strconv.Quote(property.Name) + ": " + member
		}
		members = append(members, member)
	}
	if p.Overflow {
		members = append(members, "…")
	}
	switch class := or(p.Description); {
	case or(p.Subtype) == "array":
		return "[" + strings.Join(members, ", ") + "]"
	case class != "Object":
		return class + " {" + strings.Join(members, ", ") + "}"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func or(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

package recorder

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/jstext"
)

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func variable(p *Parameter) string { return jstext.Variable(p.Name) }

// dialect writes values as JavaScript.
type dialect struct {
	// quote wraps an expression so that it can stand in a selector.
	quote func(expression string) string
}

func (d dialect) value(value any) string {
	switch value := value.(type) {
	case string:
		return jstext.String(value)
	case text:
		return d.text(value)
	case target:
		return d.text(value.selector())
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = d.value(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return d.object(value)
	}
	written, _ := json.Marshal(value) // A number, a boolean or null.
	return string(written)
}

func (d dialect) object(object map[string]any) string {
	// A check says what comes of the call, so it reads best at the end.
	keys := slices.Sorted(maps.Keys(object))
	if at := slices.Index(keys, "expect"); at >= 0 {
		keys = append(slices.Delete(keys, at, at+1), "expect")
	}
	fields := make([]string, len(keys))
	for i, key := range keys {
		if fields[i] = key; key == "__proto__" {
			fields[i] = "['__proto__']"
		} else if !identifier.MatchString(key) {
			fields[i] = d.value(key)
		}
		fields[i] += ": " + d.value(object[key])
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func (d dialect) text(t text) string {
	parts := make([]jstext.Part, len(t))
	for i, s := range t {
		if parts[i].Literal = s.literal; s.parameter != nil || s.quoted != nil {
			parts[i].Code = d.expression(s)
		}
	}
	return jstext.Join(parts)
}

func (d dialect) expression(s segment) string {
	if s.quoted != nil {
		return d.quote(d.text(s.quoted))
	}
	name := variable(s.parameter)
	switch s.spelling {
	case asComponent:
		return "encodeURIComponent(" + name + ")"
	case asPath:
		return name + ".split('/').map(encodeURIComponent).join('/')"
	case asCode:
		return "JSON.stringify(" + name + ")"
	default:
		return name
	}
}

package binding

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// template has the shared types, and declares the methods that browser.js writes by hand.
//
//go:embed script.d.ts.tmpl
var template string

func typeScript(methods []method) string {
	var declarations strings.Builder
	for _, m := range methods {
		if m.Doc != "" {
			fmt.Fprintf(&declarations, "  /** %s */\n", m.Doc)
		}
		fmt.Fprintf(&declarations, "  %s;\n", m.signature())
	}
	return strings.NewReplacer("{{notice}}", notice, "{{methods}}\n", declarations.String()).Replace(template)
}

func (m method) signature() string {
	var params []string
	for _, p := range m.params {
		params = append(params, m.declare(p))
	}
	if len(m.options) > 0 {
		params = append(params, "options?: "+m.optionsType())
	}
	result := "Page"
	if m.result != nil {
		result = cmp.Or(m.Types[m.Returns], typeOf(m.result))
	} else if m.readOnly {
		result = "void"
	}
	return fmt.Sprintf("%s(%s): Promise<%s>", m.Name, strings.Join(params, ", "), result)
}

// sharedOptions are the template's interfaces of options, the widest first.
var sharedOptions = []struct {
	name   string
	fields []string
}{
	{"ActionOptions", []string{"allow", "expect", "slow", "timeout_ms"}},
	{"Patience", []string{"timeout_ms"}},
}

func (m method) optionsType() string {
	var parts, fields []string
	own := m.options
	for _, shared := range sharedOptions {
		rest := slices.DeleteFunc(slices.Clone(own), func(a argument) bool { return slices.Contains(shared.fields, a.name) })
		if len(own)-len(rest) == len(shared.fields) {
			parts, own = append(parts, shared.name), rest
		}
	}
	for _, option := range own {
		fields = append(fields, m.declare(option))
	}
	if len(fields) > 0 {
		parts = append(parts, "{ "+strings.Join(fields, "; ")+" }")
	}
	return strings.Join(parts, " & ")
}

func (m method) declare(a argument) string {
	name := a.name + ": "
	if a.optional {
		name = a.name + "?: "
	}
	switch {
	case m.Types[a.name] != "":
		return name + m.Types[a.name]
	case a.name == "selector":
		return name + "Selector"
	case a.name != m.AsText:
		return name + strings.TrimSuffix(typeOf(a.schema), " | null") // The client drops a null argument.
	case a.schema.Type == huma.TypeArray:
		return name + "string | number | string[]"
	default:
		return name + "string | number"
	}
}

func typeOf(schema *huma.Schema) string {
	var union []string
	switch {
	case len(schema.Enum) > 0 && schema.Type == huma.TypeString:
		for _, value := range schema.Enum {
			union = append(union, fmt.Sprintf("'%s'", value))
		}
	case schema.Type == huma.TypeString, schema.Type == huma.TypeBoolean:
		union = []string{schema.Type}
	case schema.Type == huma.TypeInteger, schema.Type == huma.TypeNumber:
		union = []string{"number"}
	case schema.Type == huma.TypeArray:
		item := typeOf(schema.Items)
		if strings.Contains(item, "|") {
			item = "(" + item + ")"
		}
		union = []string{item + "[]"}
	default:
		return "any"
	}
	if schema.Nullable {
		union = append(union, "null")
	}
	return strings.Join(union, " | ")
}

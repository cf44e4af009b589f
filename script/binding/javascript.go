package binding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// javaScript writes the methods' bodies, on the helpers in the sandbox's browser.js.
func javaScript(methods []method) string {
	var out strings.Builder
	fmt.Fprintf(&out, "// %s\n\n/** @type {Record<keyof Browser, Method>} */\nconst methods = {\n", notice)
	for _, m := range methods {
		fmt.Fprintf(&out, "  %s: %s,\n", m.Name, m.function())
	}
	return out.String() + "  ...customMethods,\n};\n"
}

func (m method) function() string {
	params, fields := []string{"call"}, []string{}
	for _, p := range m.params {
		params = append(params, p.name)
		switch {
		case p.name != m.AsText:
			fields = append(fields, p.name)
		case p.schema.Type == huma.TypeArray:
			fields = append(fields, fmt.Sprintf("%s: [%[1]s].flat().map(asText)", p.name))
		default:
			fields = append(fields, fmt.Sprintf("%s: asText(%[1]s)", p.name))
		}
	}
	if len(m.options) > 0 {
		params, fields = append(params, "options"), slices.Insert(fields, 0, "...options")
	}

	request := fmt.Sprintf("'%s', { %s }", m.Operation, strings.Join(fields, ", "))
	var body string
	switch {
	case m.result != nil && m.paged && m.result.Type == huma.TypeString:
		body = fmt.Sprintf("whole(call, %s, '%s')", request, m.Returns)
	case m.result != nil:
		body = fmt.Sprintf("call(%s).%s", request, m.Returns)
	case m.readOnly:
		body = fmt.Sprintf("void call(%s)", request)
	default:
		body = fmt.Sprintf("page(call(%s))", request)
	}
	return fmt.Sprintf("(%s) => %s", strings.Join(params, ", "), body)
}

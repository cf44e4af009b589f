package recorder

import (
	"maps"
	"slices"
	"strings"

	"spyglass/script/binding"
)

var inScript = dialect{quote: func(expression string) string { return "quote(" + expression + ")" }}

// handwritten are the methods that no registration describes.
var handwritten = map[string]binding.Method{
	extract:         {Name: "extract", Params: "fields"},
	evaluate:        {Name: "evaluate", Params: "expression"},
	"browser_links": {Name: "links", Params: "selector?"},
}

// Script is the job as a script's source.
func (r *Recording) Script() string {
	var names []string
	for _, p := range r.Parameters {
		if names = append(names, p.Name); variable(p) != p.Name {
			names[len(names)-1] += ": " + variable(p)
		}
	}
	signature := ""
	if len(names) > 0 {
		signature = "{ " + strings.Join(names, ", ") + " }"
	}
	return "async function run(" + signature + ") {\n  " + strings.Join(r.scriptLines(), "\n  ") + "\n}\n"
}

func (r *Recording) scriptLines() (lines []string) {
	first := slices.IndexFunc(r.calls, func(c call) bool { return c.returns })
	if first < 0 {
		first = len(r.calls)
	}
	for _, c := range r.calls[:first] {
		lines = append(lines, r.scriptCall(c)+";")
	}
	tail := r.calls[first:]
	reads := slices.DeleteFunc(slices.Clone(tail), func(c call) bool { return !c.returns })
	switch {
	case len(tail) == 0:
		return lines
	case len(tail) == 1:
		return append(lines, "return "+strings.TrimPrefix(r.scriptCall(tail[0]), "await ")+";")
	case len(tail) == len(reads):
		lines = append(lines, "return [")
		for _, c := range reads {
			lines = append(lines, "  "+r.scriptCall(c)+",")
		}
		return append(lines, "];")
	}
	lines = append(lines, "const results = [];")
	for _, c := range tail {
		if lines = append(lines, r.scriptCall(c)+";"); c.returns {
			lines[len(lines)-1] = "results.push(" + r.scriptCall(c) + ");"
		}
	}
	if len(reads) == 1 {
		return append(lines, "return results[0];")
	}
	return append(lines, "return results;")
}

func (r *Recording) scriptCall(c call) string {
	method, known := r.methods[c.operation]
	if !known {
		method, known = handwritten[c.operation]
	}
	options := maps.Clone(c.arguments)
	switch {
	case c.operation == expect:
		return "await browser.expect(" + inScript.value(options) + ")"
	case c.operation == clipboard && c.returns:
		return "(await browser.call('" + clipboard + "')).content"
	case c.operation == evaluate && len(options) > 1 && c.returns:
		return "(await browser.call('" + evaluate + "', " + inScript.value(options) + ")).value"
	case !known || (c.operation == evaluate && len(options) > 1) || (c.operation == waitFor && options["selector"] == nil):
		return "await browser.call('" + c.operation + "', " + inScript.value(options) + ")"
	}
	var written []string
	for name := range strings.FieldsSeq(strings.NewReplacer(",", " ", "?", "").Replace(method.Params)) {
		value := options[name]
		if list, ok := value.([]any); ok && len(list) == 1 && method.AsText == name {
			value = list[0]
		}
		written = append(written, inScript.value(value))
		delete(options, name)
	}
	if len(options) > 0 {
		written = append(written, inScript.value(options))
	}
	for len(written) > 0 && written[len(written)-1] == "null" {
		written = written[:len(written)-1]
	}
	return "await browser." + method.Name + "(" + strings.Join(written, ", ") + ")"
}

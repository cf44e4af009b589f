package likeness

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
	"spyglass/internal/jstext"
)

// Element is a selector of a script, with what it found. In the texts of both, {{name}} stands for a parameter.
type Element struct {
	Selector string `json:"selector"`
	Look     Look   `json:"look" doc:"Untrusted text from the web."`
}

// Placeholder stands for a parameter.
func Placeholder(parameter string) string { return "{{" + parameter + "}}" }

var (
	placeholder = regexp.MustCompile(`\{\{([\pL_][\pL\pN_]*)\}\}`)
	quotedText  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// Values are a run's parameters, as texts.
type Values map[string]string

func (v Values) fill(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(written string) string {
		if value, ok := v[strings.Trim(written, "{}")]; ok {
			return value
		}
		return written
	})
}

// fillSelector gives the selector that the script will pass.
func (v Values) fillSelector(template string) string {
	return withQuotedTexts(template, v.fill)
}

func withQuotedTexts(selector string, change func(string) string) string {
	return quotedText.ReplaceAllStringFunc(selector, func(quoted string) string {
		var text string
		if json.Unmarshal([]byte(quoted), &text) != nil || change(text) == text {
			return quoted
		}
		changed, _ := exactjson.MarshalLine(change(text)) // A string always encodes.
		return strings.TrimSpace(string(changed))
	})
}

// parametersIn lists those that stand in a template.
func parametersIn(template string) (names []string) {
	for _, match := range placeholder.FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	return names
}

// templateOf puts placeholders in the place of some parameters' values, where those are words of their own.
func (v Values) templateOf(text string, names []string) string {
	for _, name := range names {
		if value := v[name]; value != "" && strings.Contains(text, value) && !strings.Contains(text, Placeholder(name)) {
			whole := regexp.MustCompile(`(^|[^\pL\pN{])` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[^\pL\pN}])`)
			text = whole.ReplaceAllString(text, "${1}"+Placeholder(name)+"${2}")
		}
	}
	return text
}

// Describe makes an element of a selector's template, and of what it found with some values.
// Where a parameter picks the element, all that belongs to just this row or item is left out.
func (v Values) Describe(template string, look Look) Element {
	names := parametersIn(template)
	look.Counted = strings.Contains(template, ">> nth=")
	if len(names) == 0 {
		return Element{template, look}
	}
	general := look.WithTexts(func(text string) string { return v.templateOf(text, names) })
	general.Varies = true
	general.Picked, general.Before, general.After, general.Others = general.Name != look.Name, "", "", nil
	if general.Row == look.Row {
		general.Row = ""
	}
	for _, name := range []string{"href", "value", "id"} {
		if general.Attributes[name] == look.Attributes[name] {
			delete(general.Attributes, name)
		}
	}
	return Element{template, general}
}

// Expression writes a selector's template as a recorded script does.
func Expression(template string) string {
	var parts []jstext.Part
	from := 0
	for _, at := range quotedText.FindAllStringIndex(template, -1) {
		var text string
		if json.Unmarshal([]byte(template[at[0]:at[1]]), &text) == nil && placeholder.MatchString(text) {
			parts = append(parts, jstext.Part{Literal: template[from:at[0]]}, jstext.Part{Code: "quote(" + textExpression(text) + ")"})
			from = at[1]
		}
	}
	return jstext.Join(append(parts, jstext.Part{Literal: template[from:]}))
}

func textExpression(template string) string {
	var parts []jstext.Part
	literals := placeholder.Split(template, -1)
	for i, name := range append(parametersIn(template), "") {
		if literals[i] != "" {
			parts = append(parts, jstext.Part{Literal: literals[i]})
		}
		if name != "" {
			parts = append(parts, jstext.Part{Code: jstext.Variable(name)})
		}
	}
	return jstext.Join(parts)
}

// WrittenIn returns the expression by which some source has a selector's template, or "".
func WrittenIn(source, template string) string {
	forms := []string{Expression(template)}
	if len(parametersIn(template)) == 0 {
		forms = append(forms, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(template)+`"`, "`"+template+"`")
	}
	if at := slices.IndexFunc(forms, func(form string) bool { return strings.Contains(source, form) }); at >= 0 {
		return forms[at]
	}
	return ""
}

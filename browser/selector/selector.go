// Package selector parses the selectors that callers give: CSS, text= and role=.
package selector

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"spyglass/internal/fault"
)

var (
	nthForm  = regexp.MustCompile(`(?s)^(.*\S)\s*>>\s*nth=(\d{1,6})$`)
	roleForm = regexp.MustCompile(`(?s)^([a-z]+)\s*(?:\[\s*name\s*=\s*(.*?)\s*\])?$`)
)

// Selector is a parsed selector, as the page's script takes it.
type Selector struct {
	Kind  string  `json:"kind"`
	Value string  `json:"value"`
	Name  *string `json:"name,omitempty"`
	Exact bool    `json:"exact"`
	// Nth keeps one of a document's matches, from 0.
	Nth *int `json:"nth,omitempty"`
}

// Parse reads a selector. Whether CSS is valid is for the page to say.
func Parse(text string) (Selector, error) {
	text = strings.TrimSpace(text)
	var nth *int
	if match := nthForm.FindStringSubmatch(text); match != nil {
		index, _ := strconv.Atoi(match[2]) // The pattern admits only a number.
		text, nth = match[1], &index
	}
	kind, rest, _ := strings.Cut(text, "=")
	rest = strings.TrimSpace(rest)
	var parsed Selector
	switch kind {
	case "text":
		value, quoted := unquote(rest)
		parsed = Selector{Kind: kind, Value: strings.Join(strings.Fields(value), " "), Exact: quoted}
	case "role":
		if match := roleForm.FindStringSubmatch(rest); match != nil {
			parsed = Selector{Kind: kind, Value: match[1]}
			if name, _ := unquote(match[2]); match[2] != "" {
				parsed.Name = &name
			}
		}
	case "css":
		parsed = Selector{Kind: kind, Value: rest}
	default:
		parsed = Selector{Kind: "css", Value: text}
	}
	// Chromium parses :is(:is(…)) by recursion, and the page crashes when its stack runs out.
	const maxBytes, maxBrackets = 5000, 200
	brackets := strings.Count(text, "(") + strings.Count(text, "[") + strings.Count(text, "{")
	if len(text) > maxBytes || parsed.Kind == "css" && brackets > maxBrackets {
		return Selector{}, fault.New(fault.InvalidArgument, "The selector has more than %d bytes or %d pairs of brackets. Use a simpler one.", maxBytes, maxBrackets)
	}
	if parsed.Value == "" {
		return parsed, fault.New(fault.InvalidArgument, `%.200q is not a valid selector. Use CSS, text=Sign in, or role=button[name="Sign in"].`, text)
	}
	parsed.Nth = nth
	return parsed, nil
}

func unquote(text string) (_ string, wasQuoted bool) {
	if len(text) < 2 || text[0] != text[len(text)-1] || !strings.ContainsRune(`"'`, rune(text[0])) {
		return text, false
	}
	var unescaped string
	if json.Unmarshal([]byte(text), &unescaped) == nil {
		return unescaped, true
	}
	return text[1 : len(text)-1], true
}

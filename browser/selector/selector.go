// Package selector parses and writes the selectors that callers give: CSS, text=, role= and nth=, chained by >>.
package selector

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"spyglass/internal/fault"
)

// Kind is the language of a part.
type Kind string

// The kinds.
const (
	CSS  Kind = "css"
	Text Kind = "text"
	Role Kind = "role"
	Nth  Kind = "nth"
)

// Selector is a parsed selector, as the page's script takes it. Each part looks inside the matches of the one before.
type Selector []Part

// Part is what stands between two >>.
type Part struct {
	Kind Kind `json:"kind"`
	// Value is the CSS, the text or the role.
	Value string `json:"value"`
	// Paths stand in for Value when the CSS tests texts, which a browser can't.
	Paths []Path  `json:"paths,omitempty"`
	Name  *string `json:"name,omitempty"`
	Exact bool    `json:"exact"`
	// Index keeps one of a document's matches, from 0. The last is -1.
	Index int `json:"index"`
}

var (
	nthForm  = regexp.MustCompile(`^(?:\d{1,6}|-1)$`)
	roleForm = regexp.MustCompile(`(?s)^([a-z]+)\s*(?:\[\s*name\s*=\s*(?:(".*"|'.*')\s*([si])|(.*?))\s*\])?$`)
	bareText = regexp.MustCompile(`^\s*text=\s*[^"'\s]`)
)

// Parse reads a selector. Whether CSS is valid is for the page to say.
func Parse(text string) (Selector, error) {
	// Chromium parses :is(:is(…)) by recursion, and the page crashes when its stack runs out.
	const maxBytes, maxBrackets = 5000, 200
	tooLarge := fault.New(fault.InvalidArgument, "The selector has more than %d bytes or %d pairs of brackets. Use a simpler one.", maxBytes, maxBrackets)
	if text = strings.TrimSpace(text); len(text) > maxBytes {
		return nil, tooLarge
	}
	var parsed Selector
	for _, piece := range splitChain(text) {
		part, ok := parsePart(strings.TrimSpace(piece))
		if part.Kind == CSS && strings.Count(piece, "(")+strings.Count(piece, "[")+strings.Count(piece, "{") > maxBrackets {
			return nil, tooLarge
		}
		if ok && part.Kind == CSS && testsText(part.Value) {
			part.Paths, ok = parsePaths(part.Value)
		}
		if !ok || (part.Kind == Nth && len(parsed) == 0) {
			return nil, fault.New(fault.InvalidArgument, `%.200q is not a valid selector. Use CSS, text=Sign in, or role=button[name="Sign in"].`, text)
		}
		parsed = append(parsed, part)
	}
	return parsed, nil
}

// splitChain cuts at each >> outside quotes. One at the end, as in text=Next >>, is part of the text.
func splitChain(text string) (pieces []string) {
	for {
		at := strings.Index(text, ">>")
		if !bareText.MatchString(text) {
			at = indexOutside(text, func(rest string) bool { return strings.HasPrefix(rest, ">>") })
		}
		if at < 0 || strings.Trim(text[at:], "> ") == "" {
			return append(pieces, text)
		}
		pieces, text = append(pieces, text[:at]), text[at+2:]
	}
}

func parsePart(text string) (Part, bool) {
	kind, rest, hasKind := strings.Cut(text, "=")
	if rest = strings.TrimSpace(rest); !hasKind {
		kind = ""
	}
	switch Kind(kind) {
	case Text:
		value, quoted := unquote(rest)
		value = squeeze(value)
		return Part{Kind: Text, Value: value, Exact: quoted}, value != ""
	case Role:
		match := roleForm.FindStringSubmatch(rest)
		if match == nil {
			return Part{}, false
		}
		part := Part{Kind: Role, Value: match[1], Exact: match[3] == "s"}
		if written := match[2] + match[4]; written != "" {
			name, _ := unquote(written)
			part.Name = &name
		}
		return part, true
	case Nth:
		index, _ := strconv.Atoi(rest)
		return Part{Kind: Nth, Index: index}, nthForm.MatchString(rest)
	case CSS:
		text = rest
	}
	return Part{Kind: CSS, Value: text}, text != ""
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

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

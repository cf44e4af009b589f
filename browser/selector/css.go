package selector

import (
	"regexp"
	"strings"
)

// Path is one of the selectors that a comma separates.
type Path []Compound

// Compound is what stands between two combinators.
type Compound struct {
	// Combinator joins it to the one before: a space, >, + or ~.
	Combinator string   `json:"combinator"`
	CSS        string   `json:"css"`
	Filters    []Filter `json:"filters,omitempty"`
}

// Filter is a pseudo-class that tests a text, or that holds one which does.
type Filter struct {
	// Kind is has-text or text-is, with Text; or has, not or is, with Paths.
	Kind  string `json:"kind"`
	Text  string `json:"text,omitempty"`
	Paths []Path `json:"paths,omitempty"`
}

var (
	quotedText  = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	textFilter  = regexp.MustCompile(`:(?:has-text|text-is)\(`)
	filterStart = regexp.MustCompile(`^:(has-text|text-is|has|not|is)\(`)
)

func testsText(css string) bool { return textFilter.MatchString(quotedText.ReplaceAllString(css, "")) }

// indexOutside returns the first offset, outside quotes and brackets, from which the rest matches, or -1.
func indexOutside(text string, matches func(rest string) bool) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && matches(text[i:]):
			return i
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
	}
	return -1
}

// cutOutside cuts before the first of some characters that is outside quotes and brackets.
func cutOutside(text, characters string) (before, rest string) {
	if at := indexOutside(text, func(rest string) bool { return strings.IndexByte(characters, rest[0]) >= 0 }); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}

func parsePaths(css string) (paths []Path, ok bool) {
	for {
		text, rest := cutOutside(css, ",")
		path, ok := parsePath(text)
		if paths = append(paths, path); !ok || rest == "" {
			return paths, ok
		}
		css = rest[1:]
	}
}

func parsePath(text string) (path Path, ok bool) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		combinator := " "
		if strings.ContainsAny(text[:1], ">+~") {
			combinator, text = text[:1], strings.TrimSpace(text[1:])
		}
		var written string
		written, text = cutOutside(text, " \t\r\n>+~")
		compound, ok := parseCompound(written)
		if compound.Combinator = combinator; !ok {
			return nil, false
		}
		path = append(path, compound)
	}
	return path, len(path) > 0
}

func parseCompound(text string) (c Compound, ok bool) {
	for ok = text != ""; ok; {
		at := indexOutside(text, filterStart.MatchString)
		if at < 0 {
			c.CSS += text
			break
		}
		start := filterStart.FindStringSubmatch(text[at:])
		inside, rest := cutOutside(text[at+len(start[0]):], ")")
		if rest == "" {
			return c, false
		}
		c.CSS += text[:at]
		switch filter := (Filter{Kind: start[1]}); {
		case textFilter.MatchString(start[0]):
			filter.Text, _ = unquote(strings.TrimSpace(inside))
			filter.Text = squeeze(filter.Text)
			c.Filters, ok = append(c.Filters, filter), filter.Text != ""
		case testsText(inside):
			filter.Paths, ok = parsePaths(inside)
			c.Filters = append(c.Filters, filter)
		default:
			c.CSS += start[0] + inside + ")"
		}
		text = rest[1:]
	}
	return c, ok
}

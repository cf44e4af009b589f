package recorder

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"spyglass/browser/steplog"
	"spyglass/internal/likeness"
)

// checks works out what a step should be seen to do again, whatever its data.
type checks struct {
	values *values
	// data are the words that were entered, or that stood in a row that was picked, in lower case.
	data map[string]bool
}

var word = regexp.MustCompile(`[\pL\pN]+`)

func newChecks(v *values) *checks {
	c := &checks{values: v, data: map[string]bool{}}
	for _, typed := range v.typed {
		c.learn(typed)
	}
	return c
}

func (c *checks) learn(data string) {
	for _, w := range word.FindAllString(strings.ToLower(data), -1) {
		c.data[w] = true
	}
}

func (c *checks) isData(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) || slices.ContainsFunc(word.FindAllString(strings.ToLower(text), -1), func(w string) bool { return c.data[w] })
}

// of returns a step's expect option. A step that only enters a text mostly has none: the field is checked anyway.
func (c *checks) of(step steplog.Step, later []steplog.Step) map[string]any {
	for _, p := range c.values.parameters {
		if p.Type == "file" {
			c.learn(filepath.Base(p.text))
		} else {
			c.learn(p.text)
		}
	}
	c.learnRows(step)
	check, effects := map[string]any{}, step.Effects
	_, answers := step.Arguments["accept"]
	enters := step.Arguments["value"] != nil || step.Arguments["text"] != nil || step.Arguments["fields"] != nil
	if !enters || answers || step.Arguments["submit"] == true {
		pattern := c.address(step.Before, step.After)
		if pattern != "" {
			check["url"] = pattern
		}
		// A page that has just arrived may have notices of its own.
		if status := c.status(effects.Status); status != "" && (pattern == "" || (effects.Write != "" && likeness.TellsOfSuccess(status))) {
			check["status"] = status
		}
		if pattern == "" && effects.Write != "" && !effects.PutOff {
			check["request"] = effects.Write
		}
	}
	if method := awaitedWrite(effects, later); method != "" && len(check) == 0 {
		check["request"] = method
	}
	return check
}

// awaitedWrite is the method of a request that a step with no other check must wait for.
func awaitedWrite(effects steplog.Effects, later []steplog.Step) string {
	// The session ends with the script, so a page that saves in the background must be waited for.
	if !slices.ContainsFunc(later, acts) {
		return cmp.Or(effects.Write, effects.LateWrite)
	}
	// An autosave that a quick replay left pending would pass for the next step's write.
	next := slices.IndexFunc(later, func(step steplog.Step) bool { return acts(step) && step.Effects.Write+step.Effects.Autosave != "" })
	if next >= 0 && later[next].Effects.Write == effects.Autosave {
		return effects.Autosave
	}
	return ""
}

// learnRows takes the texts of the rows that parameters picked for data.
func (c *checks) learnRows(step steplog.Step) {
	eachValue(step.Arguments, func(_ string, value any) {
		e, ok := value.(*steplog.Element)
		if !ok || !c.values.picked {
			return
		}
		for _, locator := range e.Locators {
			for _, piece := range locator.Selector.Pieces() {
				if piece.IsText && !piece.IsAttribute && (piece.Value != e.Name || e.Role != "button") {
					c.learn(piece.Value)
				}
			}
		}
	})
}

// address is a pattern for where a step led, with * for whatever may be data.
func (c *checks) address(before, after steplog.Place) string {
	from, fromErr := url.Parse(before.URL)
	to, err := url.Parse(after.URL)
	if before == after || fromErr != nil || err != nil || !strings.HasPrefix(to.Scheme, "http") {
		return ""
	}
	pattern := c.path(to.EscapedPath(), from.EscapedPath())
	if before.Tab != after.Tab || to.Path != from.Path {
		return pattern
	}
	query := to.Query()
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if query.Get(key) != from.Query().Get(key) && word.FindString(key) == key && !c.isData(key) {
			return pattern + "?*" + key + "=*"
		}
	}
	if route, _, _ := strings.Cut(to.EscapedFragment(), "?"); to.Fragment != from.Fragment && route != "" {
		return "#" + c.path(route, from.EscapedFragment())
	}
	return ""
}

var opaque = regexp.MustCompile(`[^/]{25}|[b-df-hj-np-tv-xz]{6}|[a-z][A-Z].*[A-Z]|[%;@]`)

func (c *checks) path(path, before string) string {
	segments, known := strings.Split(path, "/"), strings.Split(before, "/")
	for i, segment := range segments {
		// Where a parameter picked a link, that link's own part of the address is data too.
		if c.values.picked && i == len(segments)-1 && !slices.Contains(known, segment) && !strings.Contains(segment, ".") {
			c.learn(segment)
		}
		if c.isData(segment) || opaque.MatchString(segment) {
			segments[i] = "*"
		}
	}
	if pattern := strings.Join(slices.Compact(segments), "/"); strings.Trim(pattern, "/") != "" {
		return pattern
	}
	return "/*"
}

var passing = regexp.MustCompile(`(?i)^(loading|saving|sending|please wait)|(…|\.\.\.)$`)

// status returns a stretch of a message that has no data in it: the one that tells of success, or else the first.
func (c *checks) status(message string) string {
	const maxWords, minLetters = 5, 4
	if passing.MatchString(message) {
		return ""
	}
	message, _, _ = strings.Cut(message, ": ") // What follows is a value.
	first := ""
	for _, stretch := range c.stretches(message) {
		text := strings.TrimRight(strings.Join(stretch[:min(len(stretch), maxWords)], " "), ".!,;:")
		if likeness.TellsOfSuccess(text) {
			return text
		}
		// A lone word may be the name of whatever the parameters led to.
		if len(text) >= minLetters && (len(stretch) > 1 || len(c.values.parameters) == 0) {
			first = cmp.Or(first, text)
		}
	}
	return first
}

// stretches cuts a message's words at its punctuation, and at whatever may be data.
func (c *checks) stretches(message string) [][]string {
	stretches := [][]string{nil}
	afterNumber, inQuotes := false, false
	for i, w := range strings.Fields(message) {
		inQuotes = inQuotes || strings.IndexAny(w, `"“„«'‘(`) == 0
		isName := i > 0 && unicode.IsUpper([]rune(w)[0])
		// A noun after a number may be singular or plural.
		isData := c.isData(w) || isName || afterNumber || inQuotes || strings.ContainsAny(w, "@/")
		afterNumber, inQuotes = strings.ContainsFunc(w, unicode.IsDigit), inQuotes && !strings.ContainsAny(w[1:], `"”“»'’)`)
		if last := len(stretches) - 1; !isData {
			stretches[last] = append(stretches[last], w)
		}
		if isData || strings.ContainsAny(w[len(w)-1:], ".!,;") {
			stretches = append(stretches, nil)
		}
	}
	return stretches
}

package netlog

import (
	"regexp"
	"slices"
	"strings"
)

// Resembles reports whether two requests go to one address, with bodies that begin alike for half their length.
// The address alone says little, since GraphQL has one for everything.
func (r *Request) Resembles(other *Request) bool {
	if r.Method != other.Method || r.HasBody != other.HasBody || (r.HasBody && r.Body == "") {
		return false
	}
	half := (max(len(r.Body), len(other.Body)) + 1) / 2
	return min(len(r.Body), len(other.Body)) >= half && r.Body[:half] == other.Body[:half] && r.steadyURL() == other.steadyURL()
}

// plainWord reads the same in JSON and in a form.
var plainWord = regexp.MustCompile(`[A-Za-z0-9]+`)

// Carries reports whether the body holds the last words of a text, and enough of them to rule out chance.
func (r *Request) Carries(text string) bool {
	const tail, minLetters = 80, 4
	words := plainWord.FindAllString(text[max(0, len(text)-tail):], -1)
	return len(strings.Join(words, "")) >= minLetters && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.Body, word) })
}

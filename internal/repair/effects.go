package repair

import (
	"regexp"
	"slices"
	"strings"
)

// Effect is what a call does for a job.
type Effect string

// The effects. An action is an Entry or a Commit.
const (
	// Entry gives a field a value.
	Entry Effect = "entry"
	// Commit is any other action, such as a click, which may be the one that does the job.
	Commit Effect = "commit"
	Read   Effect = "read"
	Check  Effect = "check"
)

// Effects has the operations' traits, by the name of a script's method and by the name that browser.call takes.
type Effects map[string]Effect

// patterns find the calls of each effect in [Source.code].
type patterns struct{ actions, commits, reads, checks *regexp.Regexp }

func (e Effects) patterns() patterns {
	return patterns{
		actions: regexp.MustCompile(e.calls(Entry, Commit)),
		commits: regexp.MustCompile(e.calls(Commit) + `|\bsubmit:\s*true`),
		reads:   regexp.MustCompile(e.calls(Read)),
		checks:  regexp.MustCompile(e.calls(Check) + `|\bexpect\s*[:(]|\bthrow\b`),
	}
}

func (e Effects) calls(wanted ...Effect) string {
	var names []string
	for name, effect := range e {
		if slices.Contains(wanted, effect) {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	if slices.Contains(wanted, Commit) {
		names = append(names, "call") // Its operation is computed, and may be any.
	}
	return `browser\s*\.\s*(?:` + strings.Join(names, "|") + `)\s*\(`
}

var (
	namedCall   = regexp.MustCompile(`browser\s*\.\s*call\s*\(\s*` + quotedName + `\s*([,)])`)
	namedMethod = regexp.MustCompile(`browser\s*\[\s*` + quotedName + `\s*\]`)
)

const quotedName = "['\"`](\\w+)['\"`]"

// withPlainCalls writes browser['name'](…) and browser.call('name', …) as browser.name(…), before texts are emptied.
func withPlainCalls(source string) string {
	return namedCall.ReplaceAllString(namedMethod.ReplaceAllString(source, "browser.$1"), "browser.$1($2")
}

package browser

import (
	"context"
	"regexp"
	"regexp/syntax"
	"strings"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// A match may try each step of the pattern on each character of the page.
const maxPatternSteps = 1200

// Search finds a text, or a regular expression, in the whole page, ignoring case. It returns the first matches, and how many there are.
func (h Handle) Search(ctx context.Context, query string, isRegex bool, limit int) (found []snapshot.Match, total int, err error) {
	pattern := query
	if !isRegex {
		pattern = strings.ReplaceAll(regexp.QuoteMeta(snapshot.Escape(query)), " ", `\s+`)
	}
	matcher, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, 0, fault.New(fault.InvalidArgument, "query is not a regular expression (%w). Correct it, or leave regex out.", err)
	}
	if isRegex && stepsIn(matcher) > maxPatternSteps {
		return nil, 0, fault.New(fault.TooLarge, "query repeats too much to be quick. Use + or * in place of large counts such as {1000}.")
	}
	if matcher.MatchString("") {
		return nil, 0, fault.New(fault.InvalidArgument, "query matches the empty text, and so everything. Give something to look for.")
	}
	found, err = read(ctx, h, func(ctx context.Context, t *tab) (found []snapshot.Match, err error) {
		page, err := t.walkPart(ctx, Target{})
		if err != nil {
			return nil, err
		}
		editors, err := t.wholeEditors(ctx, page.Tokens)
		if err != nil {
			return nil, err
		}
		if found, total, err = snapshot.Render(page.Tokens).Search(ctx, matcher, limit, editors); err != nil {
			return nil, err
		}
		for _, match := range found {
			t.markShown(match.Controls)
		}
		return found, nil
	})
	return found, total, err
}

// stepsIn measures a pattern, with its repeats written out.
func stepsIn(matcher *regexp.Regexp) int {
	parsed, _ := syntax.Parse(matcher.String(), syntax.Perl) // It has compiled once.
	program, _ := syntax.Compile(parsed.Simplify())
	return len(program.Inst)
}

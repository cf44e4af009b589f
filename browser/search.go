package browser

import (
	"context"
	"regexp"
	"strings"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// Search finds a text, or a regular expression, in the whole page, ignoring case. It returns the first matches, and how many there are.
func (h Session) Search(ctx context.Context, query string, isRegex bool, limit int) (found []snapshot.Match, total int, err error) {
	pattern := query
	if !isRegex {
		pattern = strings.ReplaceAll(regexp.QuoteMeta(snapshot.Escape(query)), " ", `\s+`)
	}
	matcher, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, 0, fault.New(fault.InvalidArgument, "query is not a regular expression (%w). Correct it, or leave regex out.", err)
	}
	if matcher.MatchString("") {
		return nil, 0, fault.New(fault.InvalidArgument, "query matches the empty text, and so everything. Give something to look for.")
	}
	found, err = read(ctx, h, func(ctx context.Context, t *tab) (found []snapshot.Match, err error) {
		v, err := t.look(ctx)
		if err != nil {
			return nil, err
		}
		found, total = v.page.Search(matcher, limit)
		for _, match := range found {
			t.markShown(match.Context)
		}
		return found, nil
	})
	return found, total, err
}

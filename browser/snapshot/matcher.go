package snapshot

import (
	"context"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// shortLine is how many bytes any pattern gets through in a moment.
const shortLine = 2000

// matcher finds a pattern in lines, and finds no more once its context has ended.
// A search of a string can't be interrupted, but one of a reader can.
type matcher struct {
	pattern *regexp.Regexp
	// resumed is the pattern after any one character. A search goes on with it from
	// just before its place, so that ^ and \b see what comes before.
	resumed *regexp.Regexp
}

func newMatcher(pattern *regexp.Regexp) (matcher, error) {
	resumed, err := regexp.Compile(`(?s:.)(?:` + pattern.String() + `)`)
	if err != nil { // An open \Q has swallowed the bracket.
		resumed, err = regexp.Compile(`(?s:.)(?:` + pattern.String() + `\E)`)
	}
	return matcher{pattern, resumed}, err
}

// first returns where the first match starts and ends, or nil.
func (m matcher) first(ctx context.Context, line string) []int {
	if len(line) <= shortLine && ctx.Err() == nil {
		return m.pattern.FindStringIndex(line)
	}
	return m.pattern.FindReaderIndex(&runesUntil{strings.NewReader(line), ctx.Err})
}

// all yields the matches that [regexp.Regexp.FindAllStringIndex] would return.
func (m matcher) all(ctx context.Context, line string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		previousEnd := -1
		for hit := m.first(ctx, line); hit != nil; {
			if hit[1] > previousEnd && !yield(hit) || hit[1] == len(line) {
				return
			}
			previousEnd = hit[1]
			from := hit[1]
			if hit[0] < hit[1] {
				_, size := utf8.DecodeLastRuneInString(line[:from])
				from -= size
			}
			if hit = m.resumed.FindReaderIndex(&runesUntil{strings.NewReader(line[from:]), ctx.Err}); hit != nil {
				_, size := utf8.DecodeRuneInString(line[from+hit[0]:])
				hit = []int{from + hit[0] + size, from + hit[1]}
			}
		}
	}
}

// runesUntil reads a text until err reports something.
type runesUntil struct {
	text *strings.Reader
	err  func() error
}

func (r *runesUntil) ReadRune() (rune, int, error) {
	if r.err() != nil {
		return 0, 0, io.EOF
	}
	return r.text.ReadRune()
}

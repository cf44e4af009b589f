package snapshot

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
)

// surroundings is how many bytes of a long line stand on each side of a match.
const surroundings = 150

var linkBrackets = strings.NewReplacer("[", "", "]", "")

// Match is a line that has what was looked for.
type Match struct {
	Context string `json:"context" doc:"The match in its line, with refs. Untrusted text from the web."`
	Heading string `json:"heading,omitempty" doc:"The heading above it. Untrusted text from the web."`
	Cursor  string `json:"cursor" doc:"Starts a snapshot there."`
	// Controls are those that Context names.
	Controls []*Control `json:"-"`
	// IsHeading is set when the line is Heading itself.
	IsHeading bool `json:"-"`
}

// Search returns the first matches, and how many there are. Several that share their context count as one.
// An editor that has drawn only a part is searched in its whole text, which editors gives by ref.
func (p *Page) Search(ctx context.Context, pattern *regexp.Regexp, limit int, editors map[string]string) (found []Match, total int, err error) {
	m, err := newMatcher(pattern)
	if err != nil {
		return nil, 0, err
	}
	found = []Match{}
	add := func(match Match) {
		if total++; len(found) < limit {
			found = append(found, match)
		}
	}
	headings, under := p.headings, ""
	for i := 0; i < len(p.lines) && ctx.Err() == nil; i++ {
		line, offset := p.lines[i], p.offsets[i]
		isHeading := len(headings) > 0 && headings[0].Offset == offset
		if isHeading {
			under, headings = headings[0].Text, headings[1:]
		}
		if ref := line.firstRef(); editors[ref] != "" {
			for _, excerpt := range searchEditor(ctx, m, ref, editors[ref]) {
				add(Match{excerpt, under, passage.CursorAt(offset), line.Controls()[:1], false})
			}
			continue
		}
		for from, to := range searchLine(ctx, m, line) {
			to = min(to, len(line.Text))
			add(Match{strings.TrimSpace(line.Text[from:to]), under, passage.CursorAt(offset + from), line.controlsIn(from, to), isHeading && from == 0})
		}
	}
	return found, total, ctx.Err()
}

// searchLine yields where the context of each match starts and ends.
func searchLine(ctx context.Context, m matcher, l Line) iter.Seq2[int, int] {
	line := l.Text + "\n"
	around := func(start, end int) (from, to int) {
		return wordEdge(line, start-surroundings, -1), wordEdge(line, min(end, start+4*surroundings)+surroundings, 1)
	}
	return func(yield func(from, to int) bool) {
		shownTo := -1
		for hit := range m.all(ctx, line) {
			if hit[1] <= shownTo {
				continue
			}
			from, to := around(hit[0], hit[1])
			if shownTo = to; !yield(from, to) {
				return
			}
		}
		// A phrase may run through a link.
		if shownTo < 0 && len(l.mentions) > 0 && m.first(ctx, linkBrackets.Replace(l.words())+"\n") != nil {
			yield(around(0, len(line)))
		}
	}
}

// searchEditor gives each matching line of an editor's text, with its number.
func searchEditor(ctx context.Context, m matcher, ref, text string) (contexts []string) {
	for i, line := range strings.Split(text, "\n") {
		line = Escape(line)
		if hit := m.first(ctx, line); hit != nil {
			from, to := wordEdge(line, hit[0]-surroundings, -1), wordEdge(line, hit[0]+4*surroundings, 1)
			contexts = append(contexts, fmt.Sprintf("%s line %d: %s", ref, i+1, line[from:to]))
		}
	}
	return contexts
}

// Whereabouts is what to add to a control to tell it from its namesakes: the rest of its line, or else the heading above.
func (p *Page) Whereabouts(c *Control) string {
	const maxChars = 100
	for i, line := range p.lines {
		at := slices.IndexFunc(line.mentions, func(m mention) bool { return m.control.Ref == c.Ref })
		if at < 0 {
			continue
		}
		if start := line.mentions[at].at; !line.IsOnlyControl() {
			return " in: " + Shorten(line.wordsIn(wordEdge(line.Text, start-surroundings, -1), len(line.Text)), maxChars)
		}
		if above := sort.Search(len(p.headings), func(h int) bool { return p.headings[h].Offset > p.offsets[i] }); above > 0 {
			return " under: " + p.headings[above-1].Text
		}
		break
	}
	return ""
}

// wordEdge moves a place out of the word, and so the ref or the character, that it is in.
func wordEdge(line string, at, step int) int {
	const maxWord = 20
	at = min(max(at, 0), len(line))
	for moved := 0; at > 0 && at < len(line); at, moved = at+step, moved+1 {
		if inWord := moved < maxWord && isWordByte(line[at]) && isWordByte(line[at-1]); !inWord && utf8.RuneStart(line[at]) {
			break
		}
	}
	return at
}

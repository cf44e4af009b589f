package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
)

// Page is a whole page as text.
type Page struct {
	text  string
	lines []Line
	// offsets has where each line starts in text.
	offsets  []int
	headings []passage.Heading
	// scrolledTo is the offset of the first line on screen.
	scrolledTo int
}

// Excerpt is a part of a page, or of its changes.
type Excerpt struct {
	Text string
	// Next is the cursor of what follows, if a page was cut.
	Next string
	// Controls are those that Text names.
	Controls []*Control
}

func newPage(drafts []draft) *Page {
	p := Page{lines: make([]Line, len(drafts)), offsets: make([]int, len(drafts))}
	var text strings.Builder
	for i, d := range drafts {
		prefix := d.indent + d.marker
		p.lines[i], p.offsets[i] = Line{Text: prefix + d.body, Opens: d.opens, body: d.body, mentions: shifted(d.mentions, len(prefix))}, text.Len()
		if d.isScrolledTo && p.scrolledTo == 0 {
			p.scrolledTo = text.Len()
		}
		if d.heading {
			p.headings = append(p.headings, passage.Heading{Text: Shorten(p.lines[i].words(), passage.HeadingChars), Level: len(d.marker) - 1, Offset: text.Len()})
		}
		text.WriteString(p.lines[i].Text)
		text.WriteByte('\n')
	}
	p.text = text.String()
	return &p
}

// String is the whole text, each line with its line break.
func (p *Page) String() string { return p.text }

// LooksBusy reports whether a short page has a line such as "Loading…".
func (p *Page) LooksBusy() bool {
	return len(p.text) < maxBusyBytes && slices.ContainsFunc(p.lines, Line.LooksBusy)
}

// Has reports whether the page has a line, at any indent.
func (p *Page) Has(line Line) bool { return strings.Contains(p.text, strings.TrimSpace(line.Text)) }

// Part returns as much as fits. Without a cursor, a page that doesn't fit starts where it is scrolled to, and lists its headings.
func (p *Page) Part(maxChars int, cursor string) (Excerpt, error) {
	part, err := passage.Cut(p.text, maxChars, cursor)
	if err != nil || cursor != "" || part.Next == "" {
		return p.excerpt(part), err
	}
	room, above := len(part.Text)/8, ""
	if p.scrolledTo > 0 {
		if part, err = passage.Cut(p.text, maxChars, passage.CursorAt(p.scrolledTo)); err != nil {
			return Excerpt{}, err
		}
		above = fmt.Sprintf("! %d characters are above, from cursor=%s\n", utf8.RuneCountInString(p.text[:p.scrolledTo]), passage.CursorAt(0))
	}
	excerpt := p.excerpt(part)
	excerpt.Text = above + excerpt.Text
	if outline := passage.Outline(p.headings, part, room, passage.CursorAt); outline != "" {
		excerpt.Text += "\n! " + outline
	}
	return excerpt, nil
}

func (p *Page) excerpt(part passage.Part) Excerpt {
	excerpt := Excerpt{Text: strings.TrimSuffix(part.String(), "\n"), Next: part.Next}
	from, to := part.Start, part.Start+len(part.Text)
	first, _ := slices.BinarySearch(p.offsets, from+1)
	for i := max(first-1, 0); i < len(p.lines) && p.offsets[i] < to; i++ {
		excerpt.Controls = append(excerpt.Controls, p.lines[i].controlsIn(from-p.offsets[i], to-p.offsets[i])...)
	}
	return excerpt
}

// Shorten cuts a text to a number of characters, and marks the cut.
func Shorten(text string, length int) string {
	for at := range text {
		if length == 0 {
			// A ref that lost its last digits would be another element's.
			return strings.TrimRight(text[:at], "0123456789") + "…"
		}
		length--
	}
	return text
}

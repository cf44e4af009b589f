package snapshot

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
)

// Page is a whole page as text.
type Page struct {
	text     string
	headings []heading
	// scrolledTo is the offset of the first line on screen.
	scrolledTo int
}

type heading struct {
	text   string
	level  int
	offset int
}

func newPage(lines []line) *Page {
	var p Page
	var text strings.Builder
	for _, l := range lines {
		if l.isScrolledTo && p.scrolledTo == 0 {
			p.scrolledTo = text.Len()
		}
		if l.heading {
			p.headings = append(p.headings, heading{l.marker + l.body, len(l.marker) - 1, text.Len()})
		}
		text.WriteString(l.indent + l.marker + l.body + "\n")
	}
	p.text = text.String()
	return &p
}

// String is the whole text, each line with its line break.
func (p *Page) String() string { return p.text }

// Part returns as much as fits, and the cursor of what follows. Without a
// cursor, a page that doesn't fit starts where it is scrolled to, and lists its headings.
func (p *Page) Part(maxChars int, cursor string) (text, next string, err error) {
	part, err := passage.Cut(p.text, maxChars, cursor)
	if err != nil || cursor != "" || part.Next == "" {
		return strings.TrimSuffix(part.String(), "\n"), part.Next, err
	}
	room := len(part.Text) / 8
	if p.scrolledTo > 0 {
		if part, err = passage.Cut(p.text, maxChars, passage.CursorAt(p.scrolledTo)); err != nil {
			return "", "", err
		}
		text = fmt.Sprintf("! %d characters are above, from cursor=%s\n", utf8.RuneCountInString(p.text[:p.scrolledTo]), passage.CursorAt(0))
	}
	text += strings.TrimSuffix(part.String(), "\n")
	if outline := p.outline(p.scrolledTo, p.scrolledTo+len(part.Text), room); outline != "" {
		text += "\n! Headings elsewhere, with their cursors:" + outline
	}
	return text, part.Next, nil
}

// outline lists the headings outside a stretch, down to the deepest level that has room.
func (p *Page) outline(from, to, room int) string {
	const shortestRoom = 300
	room = max(room, shortestRoom)
	var best string
	for depth := 1; depth <= 6; depth++ {
		var list strings.Builder
		for _, h := range p.headings {
			if h.level > depth || (h.offset >= from && h.offset < to) {
				continue
			}
			if list.Len() > room {
				if best == "" {
					best = list.String() + "\n…"
				}
				return best
			}
			fmt.Fprintf(&list, "\n%s %s", passage.CursorAt(h.offset), Shorten(withoutRefs(h.text), 70))
		}
		best = list.String()
	}
	return best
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

// withoutRefs leaves only the words of a line, for when its refs would mislead.
func withoutRefs(line string) string {
	var out strings.Builder
	copied := 0
	for start, end := range refsIn(line) {
		if strings.HasSuffix(line[:start], "](") {
			end++
		}
		out.WriteString(line[copied:max(copied, start-1)])
		copied = min(end, len(line))
	}
	return out.String() + line[copied:]
}

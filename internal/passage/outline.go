package passage

import (
	"fmt"
	"strings"
)

// HeadingChars is the most that an outline shows of a heading.
const HeadingChars = 70

// Heading is one in a text.
type Heading struct {
	Text          string
	Level, Offset int
}

// Outline lists the headings outside a part, down to the deepest level that fits in room bytes. It is empty if there are none.
func Outline(headings []Heading, shown Part, room int, cursorAt func(offset int) string) string {
	const minRoom = 300
	room = max(room, minRoom)
	var best string
	for depth, full := 1, false; depth <= 6 && !full; depth++ {
		var list strings.Builder
		for _, h := range headings {
			if h.Level > depth || h.Offset >= shown.Start && h.Offset < shown.Start+len(shown.Text) {
				continue
			}
			if full = list.Len() > room; full {
				break
			}
			fmt.Fprintf(&list, "\n%s %s", cursorAt(h.Offset), h.Text)
		}
		if !full {
			best = list.String()
		} else if best == "" {
			best = list.String() + "\n…"
		}
	}
	if best == "" {
		return ""
	}
	return "Headings elsewhere, with their cursors:" + best
}

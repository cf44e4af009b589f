package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"spyglass/internal/passage"
)

const (
	maxRemovedShown = 8
	maxRemovedChars = 100
	// maxBusyBytes is the most text in which a line such as "Loading…" is taken to be about all of it.
	maxBusyBytes = 4000
)

// ChangeKind is what happened to a line.
type ChangeKind string

// The kinds.
const (
	Added   ChangeKind = "added"
	Altered ChangeKind = "altered"
	Moved   ChangeKind = "moved"
	Removed ChangeKind = "removed"
)

var changeSigns = map[ChangeKind]string{Added: "+ ", Altered: "~ ", Moved: "~ ", Removed: "- "}

// Change is a line that differs from the page before. A removed one keeps only the start of its words.
type Change struct {
	Kind ChangeKind
	Line
	// above is the start of the line above which a moved one now stands, if that is known.
	above string
}

// String is the change as a model reads it.
func (c Change) String() string {
	text := changeSigns[c.Kind] + c.Text
	switch {
	case c.above != "":
		return text + " (moved above: " + c.above + ")"
	case c.Kind == Moved:
		return text + " (moved)"
	}
	return text
}

// Changes are in the order of the page.
type Changes []Change

// String has a line for each change.
func (c Changes) String() string {
	lines := make([]string, len(c))
	for i, change := range c {
		lines[i] = change.String()
	}
	return strings.Join(lines, "\n")
}

// LooksBusy reports whether a few changes have brought a line such as "Saving…".
func (c Changes) LooksBusy() bool {
	return slices.ContainsFunc(c, func(change Change) bool { return change.Kind != Removed && change.LooksBusy() }) && len(c.String()) < maxBusyBytes
}

// Part returns as many of the changes as fit, and says whether that is all.
func (c Changes) Part(maxChars int) (excerpt Excerpt, whole bool, err error) {
	part, err := passage.Cut(c.String(), maxChars, "")
	if excerpt.Text = strings.TrimSuffix(part.Text, "\n"); part.Next != "" {
		excerpt.Text += fmt.Sprintf("\n! %d more characters changed. Take a snapshot to read on.", part.Remaining)
	}
	for room, i := len(part.Text), 0; i < len(c) && room > 0; room, i = room-len(c[i].String())-1, i+1 {
		excerpt.Controls = append(excerpt.Controls, c[i].controlsIn(0, room-len(changeSigns[c[i].Kind]))...)
	}
	return excerpt, part.Next == "", err
}

// Compare lists the lines that differ.
func Compare(before, after *Page) Changes {
	if before.text == after.text {
		return nil
	}
	old, now := before.filledLines(), after.filledLines()
	var hunks []hunk
	list := changeList{left: map[string]bool{}, came: map[string]bool{}, shown: map[string]bool{}}
	from, to := 0, 0
	for _, kept := range append(commonLines(textsOf(old), textsOf(now)), pair{len(old), len(now)}) {
		if h := (hunk{old: old[from:kept.old], now: now[to:kept.now]}); len(h.old)+len(h.now) > 0 {
			if kept.now < len(now) {
				h.next = now[kept.now]
			}
			hunks = append(hunks, h)
			list.note(h)
		}
		from, to = kept.old+1, kept.now+1
	}
	for _, h := range hunks {
		list.add(h)
	}
	if more := list.removed - maxRemovedShown; more > 0 {
		list.changes = append(list.changes, Change{Kind: Removed, Line: Line{Text: fmt.Sprintf("and %d more lines are gone", more)}})
	}
	return list.changes
}

func (p *Page) filledLines() []Line {
	return slices.DeleteFunc(slices.Clone(p.lines), func(l Line) bool { return l.Text == "" })
}

func textsOf(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return texts
}

// hunk is a stretch of lines that took the place of another.
type hunk struct {
	old, now []Line
	// next is the unchanged line that follows.
	next Line
}

type changeList struct {
	changes Changes
	removed int
	// left and came hold the refs that start the old and the new lines of all hunks.
	left, came map[string]bool
	// shown holds every ref of the new lines.
	shown map[string]bool
}

func (c *changeList) note(h hunk) {
	addFirstRefs(c.left, h.old)
	addFirstRefs(c.came, h.now)
	for _, l := range h.now {
		for _, m := range l.mentions {
			c.shown[m.control.Ref] = true
		}
	}
}

// survives reports whether an old line is still there: altered, or as links that joined another line.
func (c *changeList) survives(l Line) bool {
	isGone := func(m mention) bool { return !c.shown[m.control.Ref] }
	return len(l.mentions) > 0 && (c.came[l.firstRef()] || !slices.ContainsFunc(l.mentions, isGone))
}

func (c *changeList) add(h hunk) {
	wasHere := map[string]bool{}
	addFirstRefs(wasHere, h.old)
	replacesInPlace := func(i int) bool {
		return len(h.old) == len(h.now) && h.old[i].firstRef() == "" && h.now[i].firstRef() == ""
	}
	for i, l := range h.old {
		if c.survives(l) || replacesInPlace(i) {
			continue
		}
		if c.removed++; c.removed <= maxRemovedShown {
			c.changes = append(c.changes, Change{Kind: Removed, Line: Line{Text: l.gist(maxRemovedChars)}})
		}
	}
	for i, l := range h.now {
		change := Change{Kind: Moved, Line: l}
		switch ref := l.firstRef(); {
		case wasHere[ref] || replacesInPlace(i):
			change.Kind = Altered
		case !c.left[ref]:
			change.Kind = Added
		case i == len(h.now)-1:
			change.above = h.next.gist(40)
		}
		c.changes = append(c.changes, change)
	}
}

// gist is the start of a line's words, past the checkboxes with which every row of a grid begins.
func (l Line) gist(length int) string {
	from := 0
	if len(l.mentions) > 0 && l.mentions[0].control.Role == "checkbox" && strings.HasPrefix(l.body, "| checkbox") {
		from = l.mentions[0].at + max(0, strings.Index(l.Text[l.mentions[0].at:], "| "))
	}
	return Shorten(l.wordsIn(from, len(l.Text)), length)
}

func addFirstRefs(refs map[string]bool, lines []Line) {
	for _, l := range lines {
		refs[l.firstRef()] = true
	}
	delete(refs, "")
}

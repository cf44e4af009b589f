package snapshot

import (
	"regexp"
	"strings"
)

var (
	announcesWait = regexp.MustCompile(`(?i)^(?:loading\b.{0,30}|please wait\b.{0,30}|\pL+ing(?: \pL+){0,3} ?(?:…|\.\.\.))$`)
	busyName      = regexp.MustCompile(`(?i)^(?:loading|saving|sending|submitting)\b.{0,30}$`)
)

// Line is a line of a snapshot, with the controls that it names.
type Line struct {
	Text string
	// Opens is the role of the dialog or the region that starts here, if one does.
	Opens string
	// body is Text without its indent and its marker.
	body     string
	mentions []mention
}

// mention is a control in a line, and the offset of its ref.
type mention struct {
	control *Control
	at      int
}

func shifted(mentions []mention, by int) []mention {
	moved := make([]mention, len(mentions))
	for i, m := range mentions {
		moved[i] = mention{m.control, m.at + by}
	}
	return moved
}

// Controls are those that the line names, in order.
func (l Line) Controls() []*Control { return l.controlsIn(0, len(l.Text)) }

func (l Line) controlsIn(from, to int) (controls []*Control) {
	for _, m := range l.mentions {
		if from <= m.at && m.at+len(m.control.Ref) <= to {
			controls = append(controls, m.control)
		}
	}
	return controls
}

// IsOnlyControl reports whether the line has one control, and no other words.
func (l Line) IsOnlyControl() bool {
	return len(l.mentions) == 1 && strings.TrimSpace(l.Text) == l.mentions[0].control.String()
}

func (l Line) firstRef() string {
	if len(l.mentions) == 0 {
		return ""
	}
	return l.mentions[0].control.Ref
}

// wordsIn is a stretch of the line without its refs, for where they would mislead.
func (l Line) wordsIn(from, to int) string {
	var words strings.Builder
	for _, m := range l.mentions {
		end := m.at + len(m.control.Ref)
		if m.at < from || end > to {
			continue
		}
		if m.control.Role == "link" {
			end++ // Its closing bracket.
		}
		words.WriteString(l.Text[from:max(from, m.at-1)])
		from = min(end, to)
	}
	return strings.TrimSpace(words.String() + l.Text[from:to])
}

func (l Line) words() string { return l.wordsIn(0, len(l.Text)) }

// LooksBusy reports whether the line promises more to come, as "Saving…" does.
func (l Line) LooksBusy() bool {
	if len(l.mentions) == 1 && l.mentions[0].control.Role == "button" {
		return busyName.MatchString(l.mentions[0].control.Name)
	}
	return announcesWait.MatchString(l.body)
}

package api

import (
	"cmp"
	"fmt"
	"strings"

	"spyglass/browser"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/passage"
)

// These are exported only because huma skips an embedded struct that isn't.
type (
	// PartQuery chooses the part of a long text.
	PartQuery struct {
		MaxChars int    `query:"max_chars" minimum:"1" maximum:"2000000"`
		Cursor   string `query:"cursor"`
	}
	// Part is [PartQuery] in a body.
	Part struct {
		MaxChars int    `json:"max_chars,omitempty" minimum:"1" maximum:"2000000"`
		Cursor   string `json:"cursor,omitempty"`
	}
	// Continued is in the reply of an operation whose text may be cut.
	Continued struct {
		Cursor string `json:"cursor,omitempty" doc:"Continues the text, when more is left."`
	}
)

// cut returns the part of a text that was asked for, unless getting the text failed.
func (p PartQuery) cut(text string, err error) (string, Continued, reply, error) {
	if err != nil {
		return "", Continued{}, reply{}, err
	}
	part, err := passage.Cut(text, p.MaxChars, p.Cursor)
	return part.Text, Continued{part.Next}, reply{Text: cmp.Or(part.String(), "There is no text.")}, err
}

// cutJSON is the text for a value from a page. The value itself is never cut, since a program would take a part for the whole.
func (p Part) cutJSON(session browser.Handle, value *any) (Continued, reply, error) {
	session.Mask().Apply(value)
	encoded, err := exactjson.MarshalLine(*value)
	if len(encoded) > browser.MaxValueBytes {
		err = fault.New(fault.TooLarge, "The value is %d bytes, and the limit is %d. Ask for less.", len(encoded), browser.MaxValueBytes)
	}
	_, more, text, err := PartQuery(p).cut(strings.TrimSuffix(string(encoded), "\n"), err)
	return more, text, err
}

func say(format string, args ...any) reply { return reply{Text: fmt.Sprintf(format, args...)} }

// listing is the text of a list: a line for each item, or a sentence if it is empty.
func listing[T any](items []T, none string, line func(T) string) reply {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = line(item)
	}
	return reply{Text: cmp.Or(strings.Join(lines, "\n"), none)}
}

// ofTotal ends a list that was cut by saying so.
func (r reply) ofTotal(shown, total int) reply {
	if shown < total {
		r.Text += fmt.Sprintf("\n! These are %d of %d. Narrow the search, or raise limit.", shown, total)
	}
	return r
}

func first[T any](items []T, limit int) []T  { return items[:min(len(items), limit)] }
func latest[T any](items []T, limit int) []T { return items[max(0, len(items)-limit):] }

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

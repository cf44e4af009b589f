// Package passage bounds text: it hands out a long text in parts, each with the
// cursor of the next.
package passage

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"spyglass/internal/fault"
)

// The size of a part, in characters.
const (
	DefaultChars = 12_000
	MaxChars     = 2_000_000
)

// The letter keeps a model from sending a cursor as a number, or counting with it.
const cursorPrefix = "c"

// Part is a stretch of a text. The parts of a text join up to the whole.
type Part struct {
	Text string
	// Start is the byte of the whole text at which it starts.
	Start int
	// Next is the cursor of the part that follows, or empty after the last.
	Next string
	// Remaining counts the characters after this part.
	Remaining int
}

// Cut returns at most maxChars characters of text, from cursor on. It ends the
// part at a line, or else a word, unless that would waste half of the room.
// Zero means [DefaultChars], and the empty cursor the start.
func Cut(text string, maxChars int, cursor string) (Part, error) {
	if maxChars < 0 || maxChars > MaxChars {
		return Part{}, fault.New(fault.InvalidArgument, "max_chars is %d. Give a number from 1 to %d.", maxChars, MaxChars)
	}
	if maxChars == 0 {
		maxChars = DefaultChars
	}
	start, err := offsetOf(cursor, text)
	if err != nil {
		return Part{}, err
	}
	rest := text[start:]
	room := firstChars(rest, maxChars)
	if len(room) == len(rest) {
		return Part{Text: rest, Start: start}, nil
	}
	end := len(room)
	for _, boundary := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(room, boundary); at >= len(room)/2 {
			end = at + 1
			break
		}
	}
	return Part{Text: rest[:end], Start: start, Next: CursorAt(start + end), Remaining: utf8.RuneCountInString(rest[end:])}, nil
}

// CursorAt is the cursor of the part that starts at a byte offset.
func CursorAt(offset int) string { return cursorPrefix + strconv.Itoa(offset) }

// String is the part as a model reads it: a cut one ends by saying how to go on.
func (p Part) String() string {
	if p.Next == "" {
		return p.Text
	}
	return fmt.Sprintf("%s\n[%d more characters: repeat with cursor=%s]", strings.TrimRight(p.Text, "\n"), p.Remaining, p.Next)
}

func offsetOf(cursor, text string) (int, error) {
	if cursor == "" {
		return 0, nil
	}
	digits, marked := strings.CutPrefix(cursor, cursorPrefix)
	offset, err := strconv.Atoi(digits)
	if !marked || err != nil || offset < 0 {
		return 0, fault.New(fault.InvalidArgument, "%.40q is not a cursor. Pass the one from the last reply, or none to start over.", cursor)
	}
	if offset > len(text) {
		return 0, fault.New(fault.InvalidArgument, "The cursor %s lies past the end, so the text has changed. Start over with no cursor.", CursorAt(offset))
	}
	// A live page may have changed, and moved a character across the offset.
	for start := max(0, offset-utf8.UTFMax+1); start < offset; start++ {
		if _, size := utf8.DecodeRuneInString(text[start:]); start+size > offset {
			return start, nil
		}
	}
	return offset, nil
}

func firstChars(text string, count int) string {
	for at := range text {
		if count == 0 {
			return text[:at]
		}
		count--
	}
	return text
}

// Shortened returns text on one line, in at most chars characters.
func Shortened(text string, chars int) string {
	text = strings.Join(strings.Fields(text), " ")
	if chars < 2 {
		return ""
	}
	if whole, _ := Cut(text, min(chars, MaxChars), ""); whole.Next == "" {
		return text
	}
	part, _ := Cut(text, chars-1, "")
	return strings.TrimSpace(part.Text) + "…"
}

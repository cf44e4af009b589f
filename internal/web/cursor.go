package web

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/passage"
)

const copyIDLength = 8

// Window picks the part of a text that a reply holds.
type Window struct {
	MaxChars int
	Cursor   string
}

// cursor is a place in one copy of a text. The copy is named by its content, so
// that a page fetched again can be told to be the same.
type cursor struct{ copyID, place string }

// open checks the window before anything is sent.
func (w Window) open() (cursor, error) {
	if _, err := passage.Cut("", w.MaxChars, ""); err != nil || w.Cursor == "" {
		return cursor{}, err
	}
	id, place, _ := strings.Cut(w.Cursor, "-")
	if len(id) != copyIDLength || place == "" {
		return cursor{}, fault.New(fault.InvalidArgument, "%.40q is not a cursor. Pass the one from the last reply, or none to start over.", w.Cursor)
	}
	return cursor{id, place}, nil
}

func copyID(address, text string) string {
	digest := sha256.New()
	_, _ = io.WriteString(digest, address+"\n")
	_, _ = io.WriteString(digest, text)
	return hex.EncodeToString(digest.Sum(nil))[:copyIDLength]
}

// to is the cursor of a byte in the same copy.
func (c cursor) to(offset int) string { return c.copyID + "-" + passage.CursorAt(offset) }

// cut returns the part at the cursor, whose Next names the same copy.
func (c cursor) cut(text string, maxChars int) (passage.Part, error) {
	part, err := passage.Cut(text, maxChars, c.place)
	part.Text = strings.Clone(part.Text) // Or a slow reader of the part would keep the whole in memory.
	if part.Next != "" {
		part.Next = c.copyID + "-" + part.Next
	}
	return part, err
}

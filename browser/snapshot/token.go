// Package snapshot turns what was captured of a page into the text that a model
// reads, and tells how two such texts differ. It needs no browser.
package snapshot

import (
	"strings"

	"spyglass/internal/notation"
)

// Token is one step of a walk through the rendered page. The list is flat, and
// its keys are short, because a large page has hundreds of thousands.
type Token struct {
	Kind    Kind     `json:"k"`
	Text    string   `json:"t"`
	Number  int      `json:"n"`
	Control *Control `json:"c"`
}

// Kind is what a token stands for.
type Kind string

// The kinds that stand alone.
const (
	Prose      Kind = "t"
	Struck     Kind = "st"   // Prose with a line through it.
	Formula    Kind = "math" // Text is its MathML.
	Widget     Kind = "c"
	Image      Kind = "im"
	BlockEdge  Kind = "br"
	LineBreak  Kind = "nl"
	ScrolledTo Kind = "at"
	Note       Kind = "note" // Text is a remark of ours, such as how a column is sorted.
)

// The kinds that open a structure, which lasts until its End.
const (
	Heading Kind = "h"  // Number is its level.
	Item    Kind = "li" // Number is its place in an ordered list.
	Row     Kind = "tr"
	Cell    Kind = "td" // Number is how many further columns it spans.
	Code    Kind = "pre"
	Script  Kind = "sc"  // Text is ^ for raised or _ for lowered, and then the start of its words.
	Region  Kind = "rg"  // Text is its role.
	Dialog  Kind = "dlg" // Number is 1 when it is modal.
	Frame   Kind = "fr"  // Number is its element's id.
	End     Kind = "end"
)

// marks returns what goes around a Script.
func (t Token) marks() (before, after string) {
	sign := min(1, len(t.Text))
	return notation.Marks(t.Text[:sign], t.Text[sign:])
}

// struck is the text of a Struck token as Markdown.
func (t Token) struck() string {
	words := strings.TrimSpace(t.Text)
	if words == "" {
		return t.Text
	}
	return strings.Replace(t.Text, words, "~~"+words+"~~", 1)
}

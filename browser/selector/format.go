package selector

import (
	"strconv"
	"strings"

	"spyglass/internal/exactjson"
)

// Piece is a stretch of a written selector.
type Piece struct {
	Value string
	// IsText is set for a name, a text or an attribute's value, which is still to be quoted.
	IsText      bool
	IsAttribute bool
}

// String writes a selector so that Parse reads it back.
func (s Selector) String() string {
	var text strings.Builder
	for _, piece := range s.Pieces() {
		if piece.IsText {
			piece.Value = Quote(piece.Value)
		}
		text.WriteString(piece.Value)
	}
	return text.String()
}

// Quote puts a text in quotes, as JSON does.
func Quote(text string) string {
	quoted, _ := exactjson.MarshalLine(text) // A string always encodes.
	return strings.TrimSuffix(string(quoted), "\n")
}

// Pieces tells a selector's texts from its syntax, so that a caller can put others in their place.
func (s Selector) Pieces() []Piece {
	var w writer
	for i, part := range s {
		if i > 0 {
			w.syntax(" >> ")
		}
		w.part(part)
	}
	return w
}

type writer []Piece

func (w *writer) syntax(text string) { *w = append(*w, Piece{Value: text}) }
func (w *writer) text(text string)   { *w = append(*w, Piece{Value: text, IsText: true}) }

func (w *writer) part(p Part) {
	switch {
	case p.Kind == Nth:
		w.syntax("nth=" + strconv.Itoa(p.Index))
	case p.Kind == Text && !p.Exact:
		w.syntax("text=" + p.Value) // Quotes would make it exact.
	case p.Kind == Text:
		w.syntax("text=")
		w.text(p.Value)
	case p.Kind == Role && p.Name == nil:
		w.syntax("role=" + p.Value)
	case p.Kind == Role:
		w.syntax("role=" + p.Value + "[name=")
		if w.text(*p.Name); p.Exact {
			w.syntax("s")
		}
		w.syntax("]")
	case p.Paths != nil:
		w.paths(p.Paths)
	default:
		w.css(p.Value)
	}
}

func (w *writer) css(css string) {
	from := 0
	for _, at := range quotedText.FindAllStringIndex(css, -1) {
		// CSS has escapes of its own, so a value with one stays as it is written.
		if value := css[at[0]+1 : at[1]-1]; Quote(value) == `"`+value+`"` {
			w.syntax(css[from:at[0]])
			*w = append(*w, Piece{Value: value, IsText: true, IsAttribute: true})
			from = at[1]
		}
	}
	w.syntax(css[from:])
}

func (w *writer) paths(paths []Path) {
	for i, path := range paths {
		if i > 0 {
			w.syntax(", ")
		}
		for j, compound := range path {
			if j > 0 {
				w.syntax(" ")
			}
			if compound.Combinator != " " {
				w.syntax(compound.Combinator + " ")
			}
			w.css(compound.CSS)
			for _, filter := range compound.Filters {
				if w.syntax(":" + filter.Kind + "("); filter.Paths == nil {
					w.text(filter.Text)
				}
				w.paths(filter.Paths)
				w.syntax(")")
			}
		}
	}
}

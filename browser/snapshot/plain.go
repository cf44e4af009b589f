package snapshot

import (
	"slices"
	"strings"

	"spyglass/internal/notation"
)

var cellEdges = strings.NewReplacer(" \t ", "\t", " \t", "\t", "\t ", "\t")

// PlainText is what a person reads on a page, with no refs, roles or escapes.
func PlainText(tokens []Token) string { return new(plainWriter).text(tokens) }

// Shows reports whether a page has a text, as a person reads it or as a snapshot marks it. fold is applied to both.
func Shows(tokens []Token, text string, fold func(string) string) bool {
	return strings.Contains(fold(PlainText(tokens)), fold(text)) ||
		slices.ContainsFunc(tokens, func(t Token) bool { return t.Kind == Struck || t.Kind == Script }) &&
			strings.Contains(fold((&plainWriter{marks: true}).text(tokens)), fold(text))
}

func (w *plainWriter) text(tokens []Token) string {
	for _, token := range tokens {
		w.write(token)
	}
	w.endLine()
	return strings.Join(w.lines, "\n")
}

type plainWriter struct {
	lines   []string
	current strings.Builder
	open    []Token
	// rows and code count those of their kind that are open.
	rows, code int
	marks      bool
}

func (w *plainWriter) write(token Token) {
	switch token.Kind {
	case Formula:
		w.current.WriteString(strings.Map(legible, notation.FormulaIn(token.Text)))
	case Prose, Struck:
		if token.Kind == Struck && w.marks {
			token.Text = token.struck()
		}
		text := strings.Map(legible, token.Text)
		if w.code == 0 {
			text = strings.ReplaceAll(text, "\t", " ")
		}
		w.current.WriteString(text)
	case Widget:
		if c := token.Control; w.rows == 0 && c.IsField() && strings.Contains(c.Value, "\n") {
			w.current.WriteString(" " + c.Name)
			w.endLine()
			w.lines = append(w.lines, strings.Map(legible, c.Value))
		} else {
			w.current.WriteString(c.plainText())
		}
	case BlockEdge, LineBreak:
		if w.rows > 0 {
			w.current.WriteByte(' ')
		} else {
			w.endLine()
		}
	case Image, ScrolledTo, Note:
	case End:
		if last := len(w.open) - 1; last >= 0 {
			w.nest(w.open[last], -1)
			w.open = w.open[:last]
		}
	default:
		w.open = append(w.open, token)
		w.nest(token, 1)
	}
}

// nest enters a structure or, with a step of -1, leaves it.
func (w *plainWriter) nest(token Token, step int) {
	switch token.Kind {
	case Script:
		if before, after := token.marks(); w.marks && step > 0 {
			w.current.WriteString(before)
		} else if w.marks {
			w.current.WriteString(after)
		}
	case Row:
		w.endLine()
		w.rows += step
	case Code:
		w.endLine()
		w.code += step
	case Cell:
		if step > 0 && w.rows > 0 {
			w.current.WriteByte('\t')
		} else if w.rows > 0 {
			w.current.WriteString(strings.Repeat("\t", token.Number))
		}
	default:
	}
}

func (w *plainWriter) endLine() {
	text := w.current.String()
	if w.code == 0 {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\n' }), " ")
	}
	if text = strings.Trim(strings.TrimRight(strings.TrimPrefix(cellEdges.Replace(text), "\t"), "\t"), "\n"); strings.TrimSpace(text) != "" {
		w.lines = append(w.lines, text)
	}
	w.current.Reset()
}

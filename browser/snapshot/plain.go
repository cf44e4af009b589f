package snapshot

import (
	"strings"
)

var cellEdges = strings.NewReplacer(" \t ", "\t", " \t", "\t", "\t ", "\t")

// PlainText is what a person reads on a page, with no refs, roles or escapes.
func PlainText(tokens []Token) string {
	var w plainWriter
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
}

func (w *plainWriter) write(token Token) {
	switch token.Kind {
	case Prose:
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

package snapshot

import (
	"strings"
)

var cellEdges = strings.NewReplacer(" \t ", "\t", " \t", "\t", "\t ", "\t")

// PlainText is what a person reads on a page, with no refs, roles or escapes.
func PlainText(tokens []Token) string {
	var lines []string
	var current strings.Builder
	var open []Token
	rows, code := 0, 0
	endLine := func() {
		text := strings.Join(strings.FieldsFunc(current.String(), func(r rune) bool { return r == ' ' || r == '\n' }), " ")
		if code > 0 {
			text = current.String()
		}
		if text = strings.Trim(strings.TrimRight(strings.TrimPrefix(cellEdges.Replace(text), "\t"), "\t"), "\n"); strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
		current.Reset()
	}
	count := func(token Token, step int) {
		switch token.Kind {
		case Row:
			endLine()
			rows += step
		case Code:
			endLine()
			code += step
		case Cell:
			if step > 0 && rows > 0 {
				current.WriteByte('\t')
			} else if rows > 0 {
				current.WriteString(strings.Repeat("\t", token.Number))
			}
		default:
		}
	}
	for _, token := range tokens {
		switch token.Kind {
		case Prose:
			text := strings.Map(legible, token.Text)
			if code == 0 {
				text = strings.ReplaceAll(text, "\t", " ")
			}
			current.WriteString(text)
		case Widget:
			if c := token.Control; rows == 0 && c.IsField() && strings.Contains(c.Value, "\n") {
				current.WriteString(" " + c.Name)
				endLine()
				lines = append(lines, strings.Map(legible, c.Value))
			} else {
				current.WriteString(c.plainText())
			}
		case BlockEdge, LineBreak:
			if rows > 0 {
				current.WriteByte(' ')
			} else {
				endLine()
			}
		case Image, ScrolledTo, Note:
		case End:
			if last := len(open) - 1; last >= 0 {
				count(open[last], -1)
				open = open[:last]
			}
		default:
			open = append(open, token)
			count(token, 1)
		}
	}
	endLine()
	return strings.Join(lines, "\n")
}

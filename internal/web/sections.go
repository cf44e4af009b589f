package web

import (
	"regexp"
	"strings"

	"spyglass/internal/passage"
)

// The largest block that one match returns. The rows of a table have little to do with each other.
const blockChars, rowsChars = 1200, 400

var headingLine = regexp.MustCompile(`^(#{1,6}) \S`)

type heading struct {
	line  string
	level int
	above *heading
}

// path lists the headings from the outermost down to h.
func (h *heading) path() []*heading {
	if h == nil {
		return nil
	}
	return append(h.above.path(), h)
}

// block is a paragraph, a list, a table or some code, or a piece of a long one.
type block struct {
	text  string
	under *heading
}

// splitBlocks cuts Markdown at its blank lines and headings, but not inside code.
func splitBlocks(markdown string) (blocks []block, headings []*heading) {
	var under *heading
	var fence string
	start, end := 0, 0
	flush := func(upTo int) {
		for _, piece := range pieces(strings.Trim(markdown[start:upTo], "\r\n")) {
			blocks = append(blocks, block{piece, under})
		}
		start = end
	}
	for line := range strings.Lines(markdown) {
		end += len(line)
		bare := strings.TrimSpace(line)
		switch marks := bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]; {
		case fence != "":
			if bare == marks && len(marks) >= len(fence) {
				fence = ""
			}
		case len(marks) >= 3 && !strings.Contains(bare[len(marks):], "`"):
			fence = marks
		case bare == "":
			flush(end)
		case line[0] == '#' && headingLine.MatchString(line):
			flush(end - len(line))
			level := strings.IndexByte(line, ' ')
			for under != nil && under.level >= level {
				under = under.above
			}
			under = &heading{shortened(bare, 200), level, under}
			headings = append(headings, under)
		}
	}
	flush(end)
	return blocks, headings
}

// pieces cuts a long block. Each piece of a table repeats its head, and each piece of code its fences.
func pieces(text string) (all []string) {
	head, tail, size := "", "", blockChars
	if lines := strings.SplitAfterN(text, "\n", 3); len(text) > blockChars && len(lines) == 3 && len(lines[0])+len(lines[1]) < blockChars {
		if strings.HasPrefix(lines[0], "|") {
			head, size = lines[0]+lines[1], rowsChars
		} else if strings.HasPrefix(lines[0], "```") {
			head, tail = lines[0], "\n"+lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], "`"))]
		}
	}
	text = strings.TrimSuffix(text[len(head):], tail)
	for text != "" {
		// Cut counts all that remains, so it is shown only what can matter.
		window := text[:min(len(text), 5*blockChars)]
		firstLine, _, _ := strings.Cut(window, "\n")
		part, _ := passage.Cut(window, min(max(size, 2*len(firstLine)), blockChars), "")
		all, text = append(all, head+strings.TrimRight(part.Text, "\n")+tail), text[len(part.Text):]
	}
	return all
}

// shortened returns text on one line, in at most chars characters.
func shortened(text string, chars int) string {
	text = strings.Join(strings.Fields(text), " ")
	if chars < 2 {
		return ""
	}
	if whole, _ := passage.Cut(text, min(chars, passage.MaxChars), ""); whole.Next == "" {
		return text
	}
	part, _ := passage.Cut(text, chars-1, "")
	return strings.TrimSpace(part.Text) + "…"
}

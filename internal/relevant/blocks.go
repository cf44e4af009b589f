package relevant

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
	"spyglass/internal/words"
)

// The largest block that one match returns. The rows of a table have little to do with each other.
const blockChars, rowsChars = 1200, 400

var (
	headingLine = regexp.MustCompile(`^(#{1,6}) \S`)
	linkTarget  = regexp.MustCompile(`\]\([^)]*\)`)
)

type heading struct {
	line          string
	level, offset int
	above         *heading
}

// path lists the headings from the outermost down to h.
func (h *heading) path() []*heading {
	if h == nil {
		return nil
	}
	return append(h.above.path(), h)
}

func (h *heading) words() string {
	return wholeLink.ReplaceAllString(h.line[min(h.level+1, len(h.line)):], "$1")
}

// cost is the room that the headings down to h take, but for those that are paid for.
func (h *heading) cost(paid map[*heading]bool) (chars int) {
	for _, above := range h.path() {
		if !paid[above] {
			chars += len(above.line) + len("\n\n")
		}
	}
	return chars
}

func (h *heading) pay(paid map[*heading]bool) {
	for _, above := range h.path() {
		paid[above] = true
	}
}

// Headings lists those of some Markdown.
func Headings(markdown string) (all []passage.Heading) {
	_, headings := splitBlocks(markdown)
	for _, h := range headings {
		all = append(all, passage.Heading{Text: words.Shorten(h.words(), passage.HeadingChars), Level: h.level, Offset: h.offset})
	}
	return all
}

// block is a paragraph, a list, a table or some code, or a piece of a long one.
type block struct {
	text  string
	under *heading
}

// isLabel reports whether b is a term or a question, and no sentence.
func (b block) isLabel() bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(b.text, "* "))
	return len(b.text) < 300 && !strings.Contains(b.text, "\n") && !strings.ContainsRune(".!。:", last)
}

// introduces reports whether b is a label or a lead-in, which means little apart from the next block.
func (b block) introduces(next block) bool {
	leadsToCode := strings.HasPrefix(next.text, "```") && !strings.HasPrefix(b.text, "```")
	return b.under == next.under && (b.isLabel() || strings.HasSuffix(strings.TrimRight(b.text, "* "), ":") || leadsToCode)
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
			under = &heading{passage.Shortened(bare, 200), level, end - len(line), under}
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

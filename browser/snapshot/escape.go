package snapshot

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// A line of a page's own that would read as a notice, a change, a heading, a fence or a control.
	reservedStart = regexp.MustCompile("^(?:[!+~-]( |$)|#+ |```|\\[\\d+ more characters|" +
		`(?:frame|dialog|button|link|checkbox|radio|clickable|draggable|droppable|cell|` + strings.Join(fieldRoles, "|") + `) ")`)
	reservedInCode = regexp.MustCompile("^\\s*(?:! |```|\\[\\d+ more characters)")
)

// Escape makes a page's text one line, in which nothing reads as a ref.
func Escape(text string) string {
	return breakRefs(strings.Join(strings.Fields(strings.Map(legible, text)), " "))
}

// legible drops the characters that could hide inside a ref, and makes every space a plain one.
func legible(r rune) rune {
	switch {
	case r == '\n' || r == '\t' || (r >= ' ' && r <= '~'):
		return r
	case unicode.IsSpace(r):
		return ' '
	case r == '\u200c' || r == '\u200d': // Some scripts and emoji are spelled with these.
		return r
	case unicode.IsControl(r) || unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// breakRefs writes e12 as e\12.
func breakRefs(text string) string {
	var out strings.Builder
	copied := 0
	for at := range refsIn(text) {
		out.WriteString(text[copied : at+1])
		out.WriteByte('\\')
		copied = at + 1
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// refsIn yields where each word that has the form of a ref starts and ends.
func refsIn(text string) func(yield func(start, end int) bool) {
	return func(yield func(start, end int) bool) {
		for start := range len(text) {
			if text[start] != 'e' || (start > 0 && isWordByte(text[start-1])) {
				continue
			}
			end := start + 1
			for end < len(text) && text[end] >= '0' && text[end] <= '9' {
				end++
			}
			if end > start+1 && (end == len(text) || !isWordByte(text[end])) && !yield(start, end) {
				return
			}
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z')
}

// EscapeLine is Escape for a text that starts a line.
func EscapeLine(text string) string {
	if text = Escape(text); reservedStart.MatchString(text) {
		return `\` + text
	}
	return text
}

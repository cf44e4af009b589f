package secret

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var commonForm = regexp.MustCompile(`^(?:\pL+(?:[ -]\pL+)?\d{0,4}|\d{1,8})$`)

// IsCommon reports whether a value could be in a text by chance, as admin, demo123 or 2026 could.
func IsCommon(value string) bool {
	const maxWordBytes = 16
	return utf8.RuneCountInString(value) <= maxWordBytes && commonForm.MatchString(value)
}

// IsPlain reports whether a common value is only words, or only a number, as a result often is.
func IsPlain(value string) bool {
	return IsCommon(value) && strings.ContainsFunc(value, unicode.IsLetter) != strings.ContainsFunc(value, unicode.IsDigit)
}

// A word may end in digits. One with a digit before a letter, such as tr0ub4dor, is no ordinary text.
var textForm = regexp.MustCompile(`^\pL*\d*(?:[ ._-]\pL*\d*)*$`)

// MayBeText reports whether a value could be a phrase, or a part of an address, such as test-site-1.
func MayBeText(value string) bool { return textForm.MatchString(value) }

// hideWord hides a common value where it is a word of its own, and no part of an address's host or path.
func hideWord(text, word string) string {
	var shown strings.Builder
	copied := 0
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if from = end; standsAlone(text[:start], text[end:]) && !isInPath(text[:start]) {
			shown.WriteString(text[copied:start] + Hidden)
			copied = end
		}
	}
	if copied == 0 {
		return text
	}
	return shown.String() + text[copied:]
}

// An escape, such as %20 or \n, ends in a letter or a digit, and is still a gap.
var escapeAtEnd = regexp.MustCompile(`(?:%[[:xdigit:]]{2}|\\[nrt])$`)

func standsAlone(before, after string) bool {
	isWordy := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !isWordy(utf8.DecodeRuneInString(after)) && (!isWordy(utf8.DecodeLastRuneInString(before)) || escapeAtEnd.MatchString(before[max(0, len(before)-3):]))
}

func isInPath(before string) bool {
	const maxPathBytes = 500
	before = before[max(0, len(before)-maxPathBytes):]
	token := before[strings.LastIndexAny(before, " \t\r\n\"'<>(")+1:]
	return (strings.HasPrefix(token, "/") || strings.Contains(token, "://")) && !strings.ContainsAny(token, "?=")
}

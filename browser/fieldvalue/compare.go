package fieldvalue

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var (
	plainNumber = regexp.MustCompile(`^-?\d+(?:[.,]\d+)?$`)
	// A number as a page may show it: with a sign, a currency or unit, and groups of three.
	dressedNumber = regexp.MustCompile(`^([^\d.,]{0,5})((?:\d{1,3}(?:[ .,'’\x{a0}\x{202f}]\d{2,3})*?[ .,'’\x{a0}\x{202f}]\d{3}|\d+))(?:([.,])(\d+))?\D{0,12}$`)
	dialCode      = regexp.MustCompile(`^\+\d{1,3}\D`)
	webScheme     = regexp.MustCompile(`^https?://`)
	weekday       = regexp.MustCompile(`^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? `)
	shownDays     = []string{"1/2/2006", "2/1/2006", "2.1.2006", "2-1-2006", "1-2-2006", "2006/1/2", "2006.1.2", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006"}
)

// Same reports whether a field holds what was meant, give or take the page's own formatting.
func Same(editor, meant, held string) bool {
	meant, held = strings.ReplaceAll(meant, "\r\n", "\n"), strings.ReplaceAll(held, "\r\n", "\n")
	switch editor {
	case "":
		return meant == held || sameLine(strings.TrimSpace(meant), strings.TrimSpace(held))
	case RichEditor:
		// It may curl quotes and turn Markdown into formatting, but not add to the text.
		return Letters(meant) == Letters(held) && countVisible(held) <= countVisible(meant) && (countVisible(held) > 0 || countVisible(meant) == 0)
	case TextArea:
		return strings.TrimSpace(meant) == strings.TrimSpace(held)
	}
	return strings.TrimRight(meant, " \n") == strings.TrimRight(held, " \n")
}

func sameLine(meant, held string) bool {
	switch {
	case meant == "":
		return strings.Trim(Letters(held), "0") == ""
	case held == "":
		return false
	}
	if number := numberIn(meant); number != "" {
		if same, isNumber := sameNumber(number, held); isNumber {
			return same
		}
	}
	if day, err := Normalize("date", meant); err == nil && slices.ContainsFunc(shownDays, func(layout string) bool {
		shown, err := time.Parse(layout, weekday.ReplaceAllString(held, ""))
		return err == nil && shown.Format(time.DateOnly) == day
	}) {
		return true
	}
	return slices.ContainsFunc([]string{held, dialCode.ReplaceAllString(held, ""), webScheme.ReplaceAllString(held, "")}, func(held string) bool {
		return Letters(meant) == Letters(held) && keepsMarks(meant, held)
	})
}

// numberIn gives a text as a plain number, if it is an amount. Digits that start with 0 are a time or a code.
func numberIn(text string) string {
	if plainNumber.MatchString(text) {
		if len(text) > 2 && text[0] == '0' && unicode.IsDigit(rune(text[1])) {
			return ""
		}
		return text
	}
	parts := dressedNumber.FindStringSubmatch(text)
	if parts == nil || parts[3] == "" || strings.Contains(parts[2], parts[3]) {
		return ""
	}
	return strings.Repeat("-", min(strings.Count(parts[1], "-"), 1)) + Letters(parts[2]) + "." + parts[4]
}

// keepsMarks reports whether a text has the punctuation that was meant. That in a telephone's number or a date is only dress.
func keepsMarks(meant, held string) bool {
	letters := Letters(meant)
	if digits := len(letters) - len(strings.Map(dropDigit, letters)); digits*2 >= len(letters) && !strings.Contains(meant, "@") {
		return true
	}
	for _, r := range meant {
		if Letters(string(r)) != "" || unicode.IsSpace(r) {
			continue
		}
		var found bool
		if _, held, found = strings.Cut(held, string(r)); !found {
			return false
		}
	}
	return true
}

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

// HasTyped reports whether a field has a text among what it held before.
func HasTyped(editor, typed, held string) bool {
	typed = strings.TrimSpace(strings.ReplaceAll(typed, "\r\n", "\n"))
	switch editor {
	case RichEditor:
		return strings.Contains(Letters(held), Letters(typed))
	case "":
		isAmount := strings.ContainsAny(numberIn(typed), ".,-")
		return strings.Contains(strings.ToLower(held), strings.ToLower(typed)) || (!isAmount && strings.Contains(Letters(held), Letters(typed)) && keepsMarks(typed, held))
	}
	return strings.Contains(held, typed)
}

// sameNumber compares by value, where digits alone would take 12.50 for 1250, or 5 for -5.
func sameNumber(meant, held string) (same, isNumber bool) {
	parts := dressedNumber.FindStringSubmatch(held)
	if parts == nil || dialCode.MatchString(held) {
		return false, false
	}
	prefix, whole, point, fraction := parts[1], parts[2], parts[3], parts[4]
	// A telephone's number has no decimal point, and a card's has more digits than a float.
	if (point != "" && strings.Contains(whole, point)) || len(Letters(meant)) > 15 {
		return false, false
	}
	sign := ""
	if strings.ContainsAny(prefix, "-−") {
		sign = "-"
	}
	value := func(text string) string {
		number, _ := strconv.ParseFloat(text, 64) // The patterns admit only numbers.
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	wanted := value(strings.ReplaceAll(meant, ",", "."))
	// One separator before three digits may be either a group's or the decimal point.
	asDecimal := sign + strings.ReplaceAll(whole, ",", ".")
	return wanted == value(sign+Letters(whole)+"."+fraction) || (fraction == "" && plainNumber.MatchString(asDecimal) && wanted == value(asDecimal)) ||
		meant == sign+whole, true
}

// Letters is a text's letters and digits, in lower case.
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// countVisible counts the characters that aren't spaces.
func countVisible(text string) int { return len([]rune(strings.Join(strings.Fields(text), ""))) }

// Mentions reports whether a text has a phrase, as whole words.
func Mentions(text, phrase string) bool {
	words := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ") + " "
	}
	return Letters(phrase) != "" && strings.Contains(words(text), words(phrase))
}

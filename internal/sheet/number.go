package sheet

import (
	"regexp"
	"strings"
)

// writtenNumber is a number that a person or a spreadsheet wrote as text.
type writtenNumber struct {
	// digits is the number in JSON. If it is doubtful, its mark is read as a decimal one.
	digits string
	// decimalMark is '.' or ',' when the text shows which one its writer uses, and else 0.
	decimalMark byte
	// doubtful is the mark of a number such as 1,234, which may be a thousands or a decimal one, and else 0.
	doubtful byte
}

var (
	numberParts = regexp.MustCompile(`^([+-]?)([\d.,' ]*\d)\.?([eE][+-]?\d{1,3})?$`)
	doubtful    = regexp.MustCompile(`^[1-9]\d{0,2}([.,])\d{3}$`)
	// Groups of two are Indian: 12,34,567.
	withPoint = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?: \d{3})+|(?:'\d{3})+))(?:\.(\d+))?$`)
	withComma = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+))(?:,(\d+))?$`)

	typography = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")
	groupMarks = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

func parseNumber(text string) (number writtenNumber, ok bool) {
	parts := numberParts.FindStringSubmatch(typography.Replace(text))
	if parts == nil {
		return number, false
	}
	sign, mantissa, exponent := strings.TrimPrefix(parts[1], "+"), parts[2], parts[3]
	if mark := doubtful.FindStringSubmatch(mantissa); mark != nil && exponent == "" {
		return writtenNumber{digits: sign + strings.Replace(mantissa, ",", ".", 1), doubtful: mark[1][0]}, true
	}
	if parts = withComma.FindStringSubmatch(mantissa); parts != nil && (exponent == "" || !strings.Contains(mantissa, ".")) {
		number.decimalMark = ','
	} else if parts = withPoint.FindStringSubmatch(mantissa); parts != nil {
		number.decimalMark = '.'
	} else {
		return number, false
	}
	if !strings.ContainsAny(mantissa, ".,") {
		number.decimalMark = 0
	}
	whole := strings.TrimLeft(groupMarks.Replace(parts[1]), "0")
	if whole == "" {
		whole = "0"
	}
	number.digits = sign + whole + strings.TrimSuffix("."+parts[2], ".") + exponent
	return number, true
}

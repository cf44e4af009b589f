package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

// storedNumber spells a workbook's number out, without the noise of binary fractions that a spreadsheet hides.
func storedNumber(raw string) (string, bool) {
	value, err := strconv.ParseFloat(raw, 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return "", false
	}
	if math.Abs(value) < 1e15 {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', exactDigits-1, 64), 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64), true
}

// numberFormat is what a cell's format says of its number.
type numberFormat struct {
	// plain formats add nothing to the digits, or hide some behind an exponent.
	plain      bool
	date, time bool
}

// newNumberFormat knows the built-in formats by their numbers in ECMA-376, part 1, 18.8.30.
func newNumberFormat(style *excelize.Style) numberFormat {
	if style.CustomNumFmt != nil {
		return parseNumberFormat(*style.CustomNumFmt)
	}
	switch id := style.NumFmt; {
	case id == 0, id == 11, id == 48, id == 49:
		return numberFormat{plain: true}
	case id == 22:
		return numberFormat{date: true, time: true}
	case id >= 18 && id <= 21, id >= 32 && id <= 35:
		return numberFormat{time: true}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74:
		return numberFormat{date: true}
	}
	return numberFormat{}
}

func parseNumberFormat(code string) (format numberFormat) {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 || code == "@" || strings.EqualFold(code, "general") {
		return numberFormat{plain: true}
	}
	var parts []string
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeExponential:
			return numberFormat{plain: true}
		case nfp.TokenTypeElapsedDateTimes:
			return numberFormat{}
		case nfp.TokenTypeDateTimes:
			parts = append(parts, token.TValue)
		}
	}
	letters := strings.ToLower(strings.Join(parts, ""))
	// An m is minutes or a month. Minutes and seconds with no hours are a duration.
	return numberFormat{
		date: strings.ContainsAny(letters, "yd") || strings.Contains(letters, "mmm") && !strings.ContainsAny(letters, "hs"),
		time: strings.Contains(letters, "h"),
	}
}

// moment writes a number that is formatted as a date or a time in ISO 8601.
func (f numberFormat) moment(number string, date1904 bool) (string, bool) {
	if !f.date && !f.time {
		return "", false
	}
	serial, _ := strconv.ParseFloat(number, 64)
	moment, err := excelize.ExcelDateToTime(serial, date1904)
	layout := time.TimeOnly
	if f.date && f.time {
		layout = "2006-01-02T15:04:05"
	} else if f.date {
		layout = time.DateOnly
	}
	return moment.Round(time.Second).Format(layout), err == nil
}

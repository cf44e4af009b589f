// Package fieldvalue writes a value as a field takes it, and tells whether a field holds it.
package fieldvalue

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"spyglass/internal/fault"
)

var (
	hexColor = regexp.MustCompile(`^#?([0-9a-f]{3}|[0-9a-f]{6})$`)
	isoWeek  = regexp.MustCompile(`^\d{4}-W(0[1-9]|[1-4]\d|5[0-3])$`)
	ordinal  = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)

	// Only forms with one reading: 03/04/2026 is March in some countries and April in others.
	dayLayouts   = []string{"2006-1-2", "2006/1/2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04 pm", "3:04pm", "3 pm", "3pm"}
	monthLayouts = []string{"2006-1", "January 2006", "Jan 2006"}
)

// Normalize writes a value as a kind of field takes it. Its error says what that is.
func Normalize(kind, value string) (string, error) {
	trimmed := strings.TrimSpace(value)
	switch {
	case kind == "range" || kind == Stepper || (kind == "number" && trimmed != ""):
		if number, err := strconv.ParseFloat(trimmed, 64); err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return "", errors.New("a number, such as 42 or 0.5")
		}
		return trimmed, nil
	case kind == "color":
		return normalizeColor(trimmed)
	case kind == Text || trimmed == "":
		return value, nil
	case kind == "week":
		if !isoWeek.MatchString(trimmed) {
			return "", errors.New("a week as YYYY-Www, such as 2026-W10")
		}
		return trimmed, nil
	}
	return normalizeMoment(kind, trimmed)
}

func normalizeColor(value string) (string, error) {
	match := hexColor.FindStringSubmatch(strings.ToLower(value))
	if match == nil {
		return "", errors.New("a colour as #rrggbb, such as #ff8800")
	}
	if d := match[1]; len(d) == 3 {
		return string([]byte{'#', d[0], d[0], d[1], d[1], d[2], d[2]}), nil
	}
	return "#" + match[1], nil
}

func normalizeMoment(kind, value string) (string, error) {
	layouts, format, wanted := dayLayouts, time.DateOnly, "a date as YYYY-MM-DD, such as 2026-03-04"
	switch kind {
	case "time":
		layouts, format, wanted = clockLayouts, "15:04", "a time as HH:MM, such as 14:30"
	case "month":
		layouts, format, wanted = monthLayouts, "2006-01", "a month as YYYY-MM, such as 2026-03"
	case "datetime-local":
		layouts, format, wanted = nil, "2006-01-02T15:04", "a date and time as YYYY-MM-DDTHH:MM, such as 2026-03-04T14:30"
		for _, day := range dayLayouts {
			for _, clock := range clockLayouts {
				layouts = append(layouts, day+" "+clock, day+"t"+clock)
			}
		}
	}
	value = ordinal.ReplaceAllString(strings.ReplaceAll(strings.ToLower(value), ",", ""), "$1")
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, value); err == nil {
			if moment.Second() != 0 {
				format += ":05"
			}
			return moment.Format(format), nil
		}
	}
	return "", errors.New(wanted)
}

// ParseChecked reads a value for a checkbox.
func ParseChecked(value string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "true", "yes", "on", "checked", "1":
		return true, nil
	case "false", "no", "off", "unchecked", "0":
		return false, nil
	}
	return false, fault.New(fault.InvalidArgument, "A checkbox or radio button takes true or false. To choose a radio button, give that button's own %s.",
		fault.Wording{Model: "ref", Script: "selector"})
}

// The kinds of field that aren't named after their input's type.
const (
	Text   = "text"
	Select = "select"
	// Popup is a select that the page draws itself.
	Popup  = "popup"
	Toggle = "toggle"
	// Stepper is a slider or a spin button that the page draws itself.
	Stepper = "stepper"
)

// The sorts of text field that hold more than a line.
const (
	TextArea   = "textarea"
	RichEditor = "rich"
	// CodeEditor is an editable element in which spaces matter.
	CodeEditor = "code"
	// DrawnEditor draws its own text, and takes keys through an unseen input.
	DrawnEditor = "drawn"
	Terminal    = "terminal"
)

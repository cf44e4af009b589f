package readable

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// PDFium gives text in the order in which it was drawn. That is mostly the order to read it in,
// but some programs draw a page row by row, across its columns.

const (
	// minColumnLines is how many lines must cross one gutter.
	minColumnLines = 5
	// minColumnChars tells a line of a column from a table's cell.
	minColumnChars = 18
	// alignment is how far apart, in points, the starts of a column's lines may be.
	alignment = 4
)

// textSpan is text on one line, with no wide gap in it.
type textSpan struct {
	text                     string
	left, right, top, bottom float64
}

func (s textSpan) height() float64 { return s.top - s.bottom }

// joinSpans merges characters, or runs of them, into spans.
func joinSpans(pieces []textSpan) (spans []textSpan) {
	heights := []float64{}
	for _, piece := range pieces {
		if piece.height() > 1 {
			heights = append(heights, piece.height())
		}
	}
	if len(heights) == 0 {
		return nil
	}
	slices.Sort(heights)
	size := heights[len(heights)*3/4]
	for _, piece := range pieces {
		last := len(spans) - 1
		isBlank := piece.text != "" && strings.TrimSpace(piece.text) == ""
		switch {
		case last >= 0 && isBlank:
			spans[last].text += " "
		case isBlank:
		case last >= 0 && math.Abs(piece.left-spans[last].right) < 1.3*size && piece.bottom < spans[last].top+size/2 && piece.top > spans[last].bottom-size/2:
			s := &spans[last]
			s.text, s.right, s.top, s.bottom = s.text+piece.text, max(s.right, piece.right), max(s.top, piece.top), min(s.bottom, piece.bottom)
		default:
			spans = append(spans, piece)
		}
	}
	return spans
}

// jumps returns the places of the wide spans that follow another on the same level.
func jumps(spans []textSpan) (places []int) {
	isWide := func(s textSpan) bool { return s.right-s.left > 7*s.height() }
	for i := 1; i < len(spans); i++ {
		if a, b := spans[i-1], spans[i]; b.left > a.right && isWide(a) && isWide(b) && math.Abs(a.top-b.top) < 2*a.height() {
			places = append(places, i)
		}
	}
	return places
}

// gutter returns the left edge of the second column of prose, if lines are drawn across two.
func gutter(spans []textSpan) (edge float64, found bool) {
	places := jumps(spans)
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(spans[a].left, spans[b].left) })
	for len(places) >= minColumnLines {
		count := 1
		for count < len(places) && spans[places[count]].left-spans[places[0]].left <= alignment {
			count++
		}
		if count >= minColumnLines && runsOn(spans, places[:count], -1) && runsOn(spans, places[:count], 0) {
			return spans[places[0]].left, true
		}
		places = places[count:]
	}
	return 0, false
}

// runsOn reports whether the spans at some places, or just before them, are the lines of paragraphs:
// nearly as wide as each other, with punctuation, and starting in the middle of sentences.
func runsOn(spans []textSpan, places []int, offset int) bool {
	widest, full, continued, punctuated := 0.0, 0, 0, 0
	for _, at := range places {
		widest = max(widest, spans[at+offset].right-spans[at+offset].left)
	}
	for _, at := range places {
		s := spans[at+offset]
		if s.right-s.left > 0.75*widest && len(s.text) >= minColumnChars {
			full++
		}
		if strings.ContainsAny(s.text, ".,;。、，") {
			punctuated++
		}
		if start, _ := utf8.DecodeRuneInString(s.text); unicode.IsLetter(start) && !unicode.IsUpper(start) && (strings.Count(s.text, " ") >= 3 || !unicode.IsLower(start)) {
			continued++
		}
	}
	return 3*full >= 2*len(places) && 5*continued >= 2*len(places) && 6*punctuated >= len(places)
}

// byColumn puts the spans in the order of reading. One that crosses the gutter, as a heading does, ends the columns above it.
func byColumn(spans []textSpan) (ordered []textSpan, changed bool) {
	edge, found := gutter(spans)
	if !found {
		return spans, false
	}
	var left, right []textSpan
	flush := func() {
		right, _ = byColumn(right)
		ordered, left, right = append(append(ordered, left...), right...), nil, nil
	}
	for _, s := range spans {
		switch {
		case s.left >= edge-alignment:
			right = append(right, s)
		case s.right < edge:
			left = append(left, s)
		default:
			flush()
			ordered = append(ordered, s)
		}
	}
	flush()
	return ordered, true
}

func spansText(spans []textSpan) string {
	var text strings.Builder
	for i, s := range spans {
		if i > 0 && s.left > spans[i-1].right && math.Abs(s.bottom-spans[i-1].bottom) < s.height()/2 {
			text.WriteByte(' ')
		} else if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(strings.TrimSpace(s.text))
	}
	return text.String()
}

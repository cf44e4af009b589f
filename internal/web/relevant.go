package web

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// relevantChars is the room for passages when the caller names none.
	relevantChars = 4000
	// A passage must score this share of the best one.
	relevantShare = 0.5
	maxTerms      = 32

	// BM25's usual constants.
	saturation, lengthBias = 1.2, 0.75
)

var stopWords = strings.Fields("a an and are as at be by can do does for from how i in is it of on or that the this to was were what when where which who why with")

// keepRelevant replaces the page's text with the passages that bear on query,
// in the page's order and under their headings.
func (p *Page) keepRelevant(query string, maxChars int) {
	blocks, headings := splitBlocks(p.Text)
	wanted := queryTerms(query)
	if len(wanted) > maxTerms {
		wanted = wanted[:maxTerms]
		p.Notes = append(p.Notes, "The query is long, so only its first words were looked for.")
	}
	scores := score(blocks, wanted)
	var ranked []int
	for i, score := range scores {
		if score > 0 {
			ranked = append(ranked, i)
		}
	}
	if len(ranked) == 0 {
		p.Text = ""
		p.Notes = append(p.Notes, "No passage has the query's words. Try other words, or no query."+outline(headings))
		return
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	minScore := relevantShare * scores[ranked[0]]
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return scores[i] < minScore })

	chosen, left := choose(blocks, ranked, cmp.Or(maxChars, relevantChars))
	p.Text = assemble(blocks, chosen)
	if left > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("These are the best passages for the query; a larger max_chars shows %d more.", left))
	} else if len(chosen) < len(blocks) {
		p.Notes = append(p.Notes, "Only the passages that bear on the query are shown.")
	}
}

// choose takes the best blocks that fit in room, and counts the matches left out.
func choose(blocks []block, ranked []int, room int) (chosen map[int]bool, left int) {
	const separators = len("\n\n[…]\n\n")
	chosen = map[int]bool{}
	paid := map[*heading]bool{}
	take := func(i int) bool {
		cost := utf8.RuneCountInString(blocks[i].text) + separators
		for _, heading := range blocks[i].under.path() {
			if !paid[heading] {
				cost += len(heading.line) + len("\n\n")
			}
		}
		if chosen[i] || cost > room && len(chosen) > 0 {
			return chosen[i]
		}
		for _, heading := range blocks[i].under.path() {
			paid[heading] = true
		}
		chosen[i], room = true, room-cost
		return true
	}
	for _, i := range ranked {
		if !chosen[i] && (left > 0 || !take(i)) {
			left++
			continue
		}
		if i > 0 && blocks[i-1].introduces(blocks[i]) {
			take(i - 1)
		}
		if i+1 < len(blocks) && blocks[i].introduces(blocks[i+1]) {
			take(i + 1)
		}
	}
	return chosen, left
}

// introduces reports whether b is a term, a question or a lead-in, which means
// little apart from the next block.
func (b block) introduces(next block) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(b.text, "* "))
	isLabel := len(b.text) < 300 && !strings.Contains(b.text, "\n") && !strings.ContainsRune(".!。", last)
	leadsToCode := strings.HasPrefix(next.text, "```") && !strings.HasPrefix(b.text, "```")
	return b.under == next.under && (isLabel || last == ':' || leadsToCode)
}

func assemble(blocks []block, chosen map[int]bool) string {
	var parts []string
	shown := map[*heading]bool{}
	for i, block := range blocks {
		if !chosen[i] {
			continue
		}
		if len(parts) > 0 && !chosen[i-1] && (block.under == nil || shown[block.under]) {
			parts = append(parts, "[…]")
		}
		for _, heading := range block.under.path() {
			if !shown[heading] {
				parts, shown[heading] = append(parts, heading.line), true
			}
		}
		parts = append(parts, block.text)
	}
	return strings.Join(parts, "\n\n")
}

func outline(headings []*heading) string {
	if len(headings) == 0 {
		return ""
	}
	var titles []string
	for _, heading := range headings[:min(len(headings), 100)] {
		titles = append(titles, linkTarget.ReplaceAllString(heading.line[heading.level+1:], "]"))
	}
	return " The page's headings: " + shortened(strings.Join(titles, "; "), 800)
}

// score rates each block by BM25. The words of its own heading count as its own.
func score(blocks []block, wanted []string) []float64 {
	type match struct {
		block  int
		counts [maxTerms]uint8
	}
	var matches []match
	var spread [maxTerms]float64
	meanLength := 0.0
	for i, block := range blocks {
		found, text := match{block: i}, block.text
		if block.under != nil {
			text += "\n" + block.under.line
		}
		for term := range terms(linkTarget.ReplaceAllString(text, " ")) {
			if at := slices.Index(wanted, term); at >= 0 && found.counts[at] < math.MaxUint8 {
				if found.counts[at]++; found.counts[at] == 1 {
					spread[at]++
				}
			}
		}
		if found.counts != [maxTerms]uint8{} {
			matches = append(matches, found)
		}
		meanLength += float64(len(block.text)) / float64(len(blocks))
	}

	scores := make([]float64, len(blocks))
	for _, found := range matches {
		length := 1 - lengthBias + lengthBias*float64(len(blocks[found.block].text))/meanLength
		for at := range wanted {
			count, rarity := float64(found.counts[at]), math.Log(1+(float64(len(blocks))-spread[at]+0.5)/(spread[at]+0.5))
			scores[found.block] += rarity * count / (count + saturation*length)
		}
	}
	return scores
}

// queryTerms stops at one term more than can be used.
func queryTerms(query string) (wanted []string) {
	words := strings.Fields(strings.ToLower(query))
	if telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(stopWords, word) }); len(telling) > 0 {
		words = telling
	}
	for term := range terms(strings.Join(words, " ")) {
		if len(wanted) <= maxTerms && !slices.Contains(wanted, term) {
			wanted = append(wanted, term)
		}
	}
	return wanted
}

// terms yields the stems of words. In a script that is written without spaces,
// it yields each character, and each pair.
func terms(text string) iter.Seq[string] {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isGap) {
			start, previous := 0, -1
			for at, r := range word {
				if r < utf8.RuneSelf || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
					previous = -1
					continue
				}
				end := at + utf8.RuneLen(r)
				if start < at && !yield(stem(word[start:at])) || !yield(word[at:end]) || previous >= 0 && !yield(word[previous:end]) {
					return
				}
				start, previous = end, at
			}
			if start < len(word) && !yield(stem(word[start:])) {
				return
			}
		}
	}
}

// stem lets the common forms of an English word match each other.
func stem(word string) string {
	for _, ending := range []string{"ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if root, cut := strings.CutSuffix(word, ending); cut && len(root) >= 3 && !strings.HasSuffix(word, "ss") {
			return root
		}
	}
	return word
}

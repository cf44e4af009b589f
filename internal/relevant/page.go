package relevant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
)

const (
	// relevantChars is the room for passages when the caller names none.
	relevantChars = 4000
	// A passage must score this share of the best one.
	relevantShare = 0.5
	separators    = len("\n\n[…]\n\n")
)

// Passages returns those of a page that bear on query, in the page's order and under their headings.
func Passages(markdown, query string, maxChars int) (text string, notes []string) {
	blocks, headings := splitBlocks(markdown)
	wanted := queryTerms(query)
	if len(wanted) > maxTerms {
		wanted = wanted[:maxTerms]
		notes = append(notes, "The query is long, so only its first words were looked for.")
	}
	scores := score(blocks, wanted)
	var ranked []int
	for i, score := range scores {
		if score > 0 {
			ranked = append(ranked, i)
		}
	}
	if len(ranked) == 0 {
		return "", append(notes, "No passage has the query's words. Try other words, or no query."+outline(headings))
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	minScore := relevantShare * scores[ranked[0]]
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return scores[i] < minScore })

	chosen, left := choose(blocks, ranked, cmp.Or(maxChars, relevantChars))
	if left > 0 {
		notes = append(notes, fmt.Sprintf("These are the best passages for the query; a larger max_chars shows %d more.", left))
	} else if len(chosen) < len(blocks) {
		notes = append(notes, "Only the passages that bear on the query are shown.")
	}
	return assemble(blocks, chosen), notes
}

// choose takes the best blocks that fit in room, and counts the matches left out.
func choose(blocks []block, ranked []int, room int) (chosen map[int]bool, left int) {
	chosen = map[int]bool{}
	paid := map[*heading]bool{}
	take := func(i int) bool {
		cost := utf8.RuneCountInString(blocks[i].text) + separators + blocks[i].under.cost(paid)
		if chosen[i] || cost > room && len(chosen) > 0 {
			return chosen[i]
		}
		blocks[i].under.pay(paid)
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
		titles = append(titles, heading.words())
	}
	return " The page's headings: " + passage.Shortened(strings.Join(titles, "; "), 800)
}

// score rates each block by BM25. The words of its own heading count as its own.
func score(blocks []block, wanted []string) []float64 {
	type match struct {
		block  int
		counts counts
	}
	var matches []match
	var spread [maxTerms]float64
	meanLength := 0.0
	for i, block := range blocks {
		found, text := match{block: i}, block.text
		if block.under != nil {
			text += "\n" + block.under.line
		}
		found.counts = countTerms(linkTarget.ReplaceAllString(text, " "), wanted)
		for at, count := range found.counts {
			spread[at] += float64(min(count, 1))
		}
		if found.counts != (counts{}) {
			matches = append(matches, found)
		}
		meanLength += float64(len(block.text)) / float64(len(blocks))
	}

	scores := make([]float64, len(blocks))
	for _, found := range matches {
		length := 1 - lengthBias + lengthBias*float64(len(blocks[found.block].text))/meanLength
		for at := range wanted {
			count := float64(found.counts[at])
			scores[found.block] += rarity(spread[at], float64(len(blocks))) * count / (count + saturation*length)
		}
	}
	return scores
}

package relevant

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// stretchChars is about the room that an answer and its context take.
	stretchChars = 700
	// What a term adds by being in a stretch's title or headings, and in its label.
	headingWorth, labelWorth = 0.3, 0.45
	// definitionWorth is for the first words under a label or a heading, which say what the thing is.
	definitionWorth = 1.15
	// minShare is the share of the best score that another stretch needs.
	minShare = 0.4
	// pairWorth is what two terms gain by standing side by side, as they do in the query.
	pairWorth = 0.25
	// listingWorth is what is left to a stretch that is mostly links, such as a table of contents.
	listingWorth = 0.3
	// repeatWorth is what is left to each further stretch of one page.
	repeatWorth = 0.93
)

var wholeLink = regexp.MustCompile(`!?\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\([^)\s]*\)`)

// Index ranks the passages of many pages against one query.
type Index struct {
	wanted []string
	pages  [][]block
	// stretches are those that have a term, and spread counts the blocks with each term.
	stretches []stretch
	spread    [maxTerms]float64
	blocks    float64
}

// stretch is some blocks under one heading.
type stretch struct {
	page, from, to int
	// label is the block that names what it is about, such as a function's signature, or from.
	label                   int
	counts                  counts
	headed, labelled, pairs Terms
	isFirst                 bool
	length, linked          int
	isListing               bool
	score                   float64
}

// NewIndex returns an empty one.
func NewIndex(query string) *Index {
	wanted := queryTerms(query)
	return &Index{wanted: wanted[:min(len(wanted), maxTerms)]}
}

// TermsIn returns those of the query that a text has.
func (x *Index) TermsIn(text string) Terms { return countTerms(text, x.wanted).terms() }

// Weight is a set's share of the whole query, by how rare its terms are so far.
func (x *Index) Weight(set Terms) float64 {
	var some, all float64
	for at := range x.wanted {
		weight := rarity(x.spread[at], x.blocks)
		if all += weight; set&(1<<at) != 0 {
			some += weight
		}
	}
	return some / max(all, 1e-9)
}

// Add takes the next page, and returns the terms of its best stretch.
func (x *Index) Add(title, markdown string) (best Terms) {
	blocks, _ := splitBlocks(markdown)
	parts := make([]stretch, len(blocks))
	all, linked := 0, 0
	contexts := map[*heading]Terms{nil: x.TermsIn(title)}
	for i := range blocks {
		parts[i] = x.measure(&blocks[i])
		all, linked = all+parts[i].length, linked+parts[i].linked
		under := blocks[i].under
		if _, known := contexts[under]; !known {
			contexts[under] = contexts[nil]
			for _, h := range under.path() {
				h.line = wholeLink.ReplaceAllString(h.line, "$1")
				contexts[under] |= x.TermsIn(h.line)
			}
		}
	}
	isIndex := 5*linked > 2*all
	label, before := -1, len(x.stretches)
	for i, s := range parts {
		if blocks[i].isLabel() {
			label = i
		}
		s.page, s.from, s.to, s.label, s.headed = len(x.pages), i, i+1, i, contexts[blocks[i].under]
		s.isFirst = i == 0 || blocks[i-1].under != blocks[i].under
		if label >= 0 && blocks[label].under == blocks[i].under {
			s.label, s.labelled, s.isFirst = label, x.termsWithin(blocks[label].text), i <= label+1
		}
		if s.counts == (counts{}) && (s.labelled == 0 || !s.isFirst) {
			continue
		}
		for s.to < len(blocks) && s.continues(blocks, parts[s.to]) {
			s.extend(parts[s.to])
		}
		s.isListing = s.isListing || isIndex
		x.stretches = append(x.stretches, s)
		if found := s.counts.terms() | s.headed | s.labelled; !s.isListing && x.Weight(found) > x.Weight(best) {
			best = found
		}
	}
	if len(x.stretches) == before {
		blocks = nil
	}
	x.pages = append(x.pages, blocks)
	return best
}

// measure also takes the addresses out of a block. A passage comes with its page's, and they would take a quarter of the room.
func (x *Index) measure(b *block) (s stretch) {
	if strings.Contains(b.text, "](") && !strings.HasPrefix(b.text, "```") {
		unlinked := len(wholeLink.ReplaceAllString(b.text, ""))
		b.text = wholeLink.ReplaceAllString(b.text, "$1")
		s.linked = len(b.text) - unlinked
		s.isListing = 2*unlinked < len(b.text) || strings.Count(b.text, "\n") > 4 && 4*unlinked < 3*len(b.text)
	}
	previous := -1
	for term := range terms(b.text) {
		at := slices.Index(x.wanted, term)
		if at < 0 {
			if !slices.Contains(stopWords, term) {
				previous = -1
			}
			continue
		}
		if s.counts[at] == 0 {
			x.spread[at]++
		}
		if s.counts[at] = min(s.counts[at], 99) + 1; previous >= 0 && (at == previous+1 || at == previous-1) {
			s.pairs |= 1<<previous | 1<<at
		}
		previous = at
	}
	s.length = len(b.text)
	x.blocks++
	return s
}

// termsWithin also finds the terms that are a part of a word, as in setrecursionlimit.
func (x *Index) termsWithin(label string) Terms {
	found, label := x.TermsIn(label), strings.ToLower(label)
	for at, term := range x.wanted {
		if len(term) > 4 && strings.Contains(label, term) {
			found |= 1 << at
		}
	}
	return found
}

// continues reports whether the next block belongs to a stretch: it has been led up to, or has terms too.
func (s *stretch) continues(blocks []block, next stretch) bool {
	last, following := blocks[s.to-1], blocks[s.to]
	if last.introduces(following) {
		return s.length < stretchChars
	}
	return last.under == following.under && !following.isLabel() && next.counts != (counts{}) && s.length+next.length <= stretchChars
}

func (s *stretch) extend(next stretch) {
	for at, count := range next.counts {
		s.counts[at] = min(s.counts[at]+count, 100)
	}
	if next.length > s.length {
		s.isListing = next.isListing
	}
	s.to, s.length, s.pairs = s.to+1, s.length+next.length, s.pairs|next.pairs
}

func (x *Index) score(s stretch) (score float64) {
	length := 1 - lengthBias + lengthBias*float64(max(s.length, stretchChars/2))/stretchChars
	for at := range x.wanted {
		has := func(set Terms) float64 { return float64(set >> at & 1) }
		count := float64(s.counts[at])/length + has(s.headed|s.labelled)/2
		score += rarity(x.spread[at], x.blocks) * (count/(count+saturation/2) + pairWorth*has(s.pairs) + max(headingWorth*has(s.headed), labelWorth*has(s.labelled)))
	}
	if s.isFirst {
		score *= definitionWorth
	}
	if s.isListing {
		score *= listingWorth
	}
	return score
}

// Excerpt is a page's best passages, under their headings.
type Excerpt struct {
	// Page counts from 0, in the order of [Index.Add].
	Page int
	Text string
}

// Best returns what fits in room characters, the best page first. overhead is what naming a page costs.
func (x *Index) Best(room int, overhead func(page int) int) (excerpts []Excerpt) {
	chosen, paid, said := map[int]map[int]bool{}, map[*heading]bool{}, map[string]bool{}
	ranked := x.ranked()
	for _, s := range ranked {
		blocks := x.pages[s.page]
		wanted := []int{s.label}
		for i := max(s.from, s.label+1); i < s.to; i++ {
			wanted = append(wanted, i)
		}
		cost, text := 0, ""
		if chosen[s.page] == nil {
			cost = overhead(s.page)
		}
		for _, i := range wanted {
			if text += blocks[i].text; !chosen[s.page][i] {
				cost += utf8.RuneCountInString(blocks[i].text) + separators
			}
		}
		if cost += blocks[s.from].under.cost(paid); s.score < minShare*ranked[0].score {
			break
		} else if said[text] || cost > room && excerpts != nil {
			continue
		}
		if chosen[s.page] == nil {
			chosen[s.page], excerpts = map[int]bool{}, append(excerpts, Excerpt{Page: s.page})
		}
		for _, i := range wanted {
			chosen[s.page][i] = true
		}
		blocks[s.from].under.pay(paid)
		room, said[text] = room-cost, true
	}
	for i, excerpt := range excerpts {
		excerpts[i].Text = assemble(x.pages[excerpt.Page], chosen[excerpt.Page])
	}
	return excerpts
}

// ranked returns the stretches that don't overlap a better one, the best first.
func (x *Index) ranked() (ranked []stretch) {
	byScore := func(a, b stretch) int { return cmp.Compare(b.score, a.score) }
	for i, s := range x.stretches {
		x.stretches[i].score = x.score(s)
	}
	slices.SortStableFunc(x.stretches, byScore)
	taken, worth := map[[2]int]bool{}, map[int]float64{}
	for _, s := range x.stretches {
		if taken[[2]int{s.page, s.from}] || taken[[2]int{s.page, s.to - 1}] {
			continue
		}
		for i := s.from; i < s.to; i++ {
			taken[[2]int{s.page, i}] = true
		}
		share := cmp.Or(worth[s.page], 1)
		s.score, worth[s.page] = s.score*share, max(share*repeatWorth, relevantShare)
		ranked = append(ranked, s)
	}
	slices.SortStableFunc(ranked, byScore)
	return ranked
}

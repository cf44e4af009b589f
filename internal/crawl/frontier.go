package crawl

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/relevant"
)

const (
	// maxKnown bounds the addresses that a crawl remembers.
	maxKnown      = 100_000
	maxAddress    = 2000
	maxMentions   = 16
	maxIndexPages = 4
)

// What a candidate's promise is made of, beside the best words of a link to it.
const (
	allLinksWorth = 0.3
	referrerWorth = 0.3
	depthCost     = 0.02
	indexPromise  = 0.8
)

// A site's own index says more about where to look than any other page.
var namesIndex = regexp.MustCompile(`(?i)^(\w+ )?(index( on one page)?|table of contents|site ?map)(\n|$)`)

// candidate is a page that has been heard of.
type candidate struct {
	url   *url.URL
	depth int
	// mentions are the query's terms in each link to it, and referrers those in the pages with such a link.
	mentions, referrers []relevant.Terms
	isIndex, retried    bool
	promise             float64
}

// frontier hands out pages: the nearest first or, with a query, the most promising.
type frontier struct {
	index      *relevant.Index
	known      map[string]*candidate
	waiting    []*candidate
	indexPages int
}

// add notes a link to a page. It returns the page, or nil if there are too many.
func (f *frontier) add(address *url.URL, depth int, words string, referrer relevant.Terms) *candidate {
	key := keyOf(address)
	c := f.known[key]
	if c == nil {
		if len(f.known) == maxKnown || len(key) > maxAddress {
			return nil
		}
		c = &candidate{url: address, depth: depth}
		f.known[key], f.waiting = c, append(f.waiting, c)
	}
	if c.depth = min(c.depth, depth); f.index == nil {
		return c
	}
	c.mentions, c.referrers = withBest(c.mentions, f.index.TermsIn(words+" "+address.Path)), withBest(c.referrers, referrer)
	if !c.isIndex && f.indexPages < maxIndexPages && namesIndex.MatchString(strings.TrimSpace(words)) {
		c.isIndex = true
		f.indexPages++
	}
	return c
}

// withBest adds a set, and keeps only those that no other holds.
func withBest(sets []relevant.Terms, added relevant.Terms) []relevant.Terms {
	if added == 0 || slices.ContainsFunc(sets, func(set relevant.Terms) bool { return set&added == added }) {
		return sets
	}
	sets = slices.DeleteFunc(sets, func(set relevant.Terms) bool { return set&added == set })
	return append(sets[:min(len(sets), maxMentions-1)], added)
}

// take removes and returns the next few.
func (f *frontier) take(count int) []*candidate {
	for _, c := range f.waiting {
		c.promise = f.promise(c)
	}
	slices.SortStableFunc(f.waiting, func(a, b *candidate) int { return cmp.Compare(b.promise, a.promise) })
	count = min(count, len(f.waiting))
	taken := f.waiting[:count:count]
	f.waiting = f.waiting[count:]
	return taken
}

func (f *frontier) promise(c *candidate) float64 {
	promise := -depthCost * float64(c.depth)
	if c.url.RawQuery != "" { // Often the same page, sorted another way.
		promise -= 5 * depthCost
	}
	if c.isIndex {
		promise += indexPromise
	}
	var all relevant.Terms
	var link, referrer float64
	for _, set := range c.mentions {
		all, link = all|set, max(link, f.index.Weight(set))
	}
	for _, set := range c.referrers {
		referrer = max(referrer, f.index.Weight(set))
	}
	if all != 0 {
		promise += allLinksWorth * f.index.Weight(all)
	}
	return promise + link + referrerWorth*referrer
}

package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/internal/passage"
	"spyglass/internal/relevant"
)

const (
	maxResults      = 50
	maxTitleChars   = 200
	maxSnippetChars = 2000
	maxLinkBytes    = 2000
)

// Result is one page that a search found.
type Result struct {
	Title   string `json:"title" doc:"Untrusted text from the web."`
	URL     string `json:"url" doc:"Untrusted text from the web."`
	Snippet string `json:"snippet" doc:"Untrusted text from the web."`
}

// tidy bounds each result, drops those that are off the web or off the site,
// and merges those for one page.
func tidy(results []Result, site string) []Result {
	kept, places := []Result{}, map[string]int{}
	for _, result := range results {
		link, err := url.Parse(result.URL)
		if err != nil || link.Scheme != "http" && link.Scheme != "https" || link.Host == "" || len(result.URL) > maxLinkBytes || site != "" && !isOn(link, site) {
			continue
		}
		link.User = nil
		result = Result{passage.Shortened(cmp.Or(result.Title, link.Host), maxTitleChars), link.String(), passage.Shortened(result.Snippet, maxSnippetChars)}
		if place, seen := places[pageKey(link)]; !seen && len(kept) < maxResults {
			places[pageKey(link)], kept = len(kept), append(kept, result)
		} else if seen && len(result.Snippet) > len(kept[place].Snippet) {
			kept[place].Snippet = result.Snippet
		}
	}
	return kept
}

// Operators say where to look or what to leave out, so results need not show them.
var operator = regexp.MustCompile(`(^| )(-\S+|(site|filetype|ext|lang|loc):\S+|OR\b|(intitle|inurl|intext|inbody):)`)

// concern reports whether the results, taken together, are about the query.
func concern(results []Result, q query) bool {
	var text strings.Builder
	for _, result := range results[:min(len(results), maxResults)] {
		fmt.Fprintf(&text, "%.300s %.300s %.1000s\n", result.Title, result.URL, result.Snippet)
	}
	return relevant.Concerns(text.String(), operator.ReplaceAllString(q.words, " "))
}

// pageKey is the same for the addresses of one page.
func pageKey(link *url.URL) string {
	parameters := link.Query()
	maps.DeleteFunc(parameters, func(name string, _ []string) bool { return strings.HasPrefix(name, "utm_") })
	return bareHost(link) + ":" + link.Port() + strings.TrimSuffix(link.Path, "/") + "?" + parameters.Encode()
}

// fitSnippets returns a copy whose snippets share the budget. What a short one
// leaves goes to the longer ones.
func fitSnippets(results []Result, budget int) []Result {
	results = slices.Clone(results)
	snippets := make([]*string, len(results))
	for i := range results {
		snippets[i] = &results[i].Snippet
	}
	slices.SortStableFunc(snippets, func(a, b *string) int { return utf8.RuneCountInString(*a) - utf8.RuneCountInString(*b) })
	for i, snippet := range snippets {
		*snippet = passage.Shortened(*snippet, budget/(len(snippets)-i))
		budget -= utf8.RuneCountInString(*snippet)
	}
	return results
}

func sizeOf(results []Result) (bytes int) {
	for _, result := range results {
		bytes += len(result.Title) + len(result.URL) + len(result.Snippet)
	}
	return bytes
}

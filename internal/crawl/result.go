package crawl

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"spyglass/internal/passage"
	"spyglass/internal/web"
	"spyglass/internal/words"
)

const (
	// defaultChars leaves room for the notes in 6,000 characters.
	defaultChars = 5400
	maxTitle     = 100
)

// Why a link was not followed.
const (
	outside   = "outside its path"
	unwanted  = "left out by include or exclude"
	forbidden = "forbidden by robots.txt"
	tooMany   = "past what a crawl remembers"
)

// Page is one that was read, or its best passages.
type Page struct {
	URL      string `json:"url"`
	Title    string `json:"title" doc:"Untrusted text from the web."`
	Markdown string `json:"markdown,omitempty" doc:"Untrusted text from the web."`
}

// Failure is a page that was asked for, and not read whole.
type Failure struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// Result is what a crawl found.
type Result struct {
	// Pages are in the order of their addresses, and Passages have the best first.
	Pages, Passages []Page
	Failures        []Failure
	// Unread counts the pages that were heard of, and that a limit left.
	Unread int
	// Notes say what was not reached.
	Notes []string
}

// tally is what a crawl has seen so far.
type tally struct {
	pages    []Page
	failures []Failure
	notes    []string
	// passed has the reason for each address on the host that was not asked for.
	passed    map[string]string
	texts     map[[sha256.Size]byte]bool
	textBytes int
}

func newTally() tally { return tally{passed: map[string]string{}, texts: map[[sha256.Size]byte]bool{}} }

func (t *tally) miss(address, reason string) {
	t.failures = append(t.failures, Failure{address, words.Shorten(reason, 200)})
}

// keep reports whether a page has text that no earlier one had.
func (t *tally) keep(page web.Visited, withText bool) bool {
	switch {
	case page.Status >= http.StatusMultipleChoices:
		t.miss(page.URL, fmt.Sprintf("HTTP %d.", page.Status))
		return false
	case page.IsBinary:
		t.miss(page.URL, "It is not text.")
		return false
	case page.IsShell:
		t.miss(page.URL, "It has little text without its scripts, which fetch_url runs.")
	case page.Notes != nil:
		t.miss(page.URL, strings.Replace(page.Notes[0], "full=true", "fetch_url with full=true", 1))
	}
	digest := sha256.Sum256([]byte(page.Title + "\n" + page.Text))
	if t.texts[digest] {
		return false
	}
	kept := Page{URL: page.URL, Title: passage.Shortened(page.Title, maxTitle)}
	if withText {
		kept.Markdown = page.Text
	}
	t.pages, t.texts[digest], t.textBytes = append(t.pages, kept), true, t.textBytes+len(page.Text)
	return true
}

func (j *job) result(stopped string) Result {
	r := Result{Failures: j.failures, Unread: len(j.waiting), Notes: j.notes}
	if j.index != nil {
		overhead := func(page int) int { return len(j.pages[page].URL) + len(j.pages[page].Title) + len("---\n\n\n\n") }
		for _, excerpt := range j.index.Best(cmp.Or(j.MaxChars, defaultChars), overhead) {
			r.Passages = append(r.Passages, Page{j.pages[excerpt.Page].URL, j.pages[excerpt.Page].Title, excerpt.Text})
		}
	}
	r.Pages = slices.SortedFunc(slices.Values(j.pages), func(a, b Page) int { return strings.Compare(a.URL, b.URL) })
	if stopped != "" {
		r.Notes = append(r.Notes, fmt.Sprintf("Not read: %s, as %s.", words.Count(r.Unread, "more page"), stopped))
	}
	counts := map[string]int{}
	for _, reason := range j.passed {
		counts[reason]++
	}
	for _, reason := range []string{outside, unwanted, forbidden, tooMany} {
		if counts[reason] > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("Not followed: %s, %s.", words.Count(counts[reason], "link"), strings.Replace(reason, "its path", j.folder, 1)))
		}
	}
	if len(r.Failures) > 0 {
		var examples []string
		for _, failure := range r.Failures[:min(len(r.Failures), 2)] {
			examples = append(examples, fmt.Sprintf("%.120s: %.100s", failure.URL, failure.Reason))
		}
		r.Notes = append(r.Notes, fmt.Sprintf("Not read whole: %s. %s", words.Count(len(r.Failures), "page"), strings.Join(examples, " ")))
	}
	return r
}

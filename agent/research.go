package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"spyglass/openapi"
)

const (
	defaultMinSources = 2
	// A shorter quote could be found on any page.
	minQuoteBytes = 10
	maxQuoteBytes = 2000
)

// research answers a question, from quotes that are checked against the pages it read.
type research struct {
	request Request
	run     *Run
	api     Operations
	pages   map[string]*page
	// uncited is set from the reading of a page until a quote is verified.
	uncited bool
}

func newResearch(request Request, run *Run, api Operations) *research {
	if request.Login != "" {
		request.MinSources = cmp.Or(request.MinSources, 1) // It may well reach only one site.
	}
	request.MinSources = cmp.Or(request.MinSources, defaultMinSources)
	run.Sources = []Source{}
	return &research{request: request, run: run, api: api, pages: map[string]*page{}}
}

func (r *research) brief() string {
	return fmt.Sprintf("Question: %s\n\nDifferent sites to cite: at least %d.", r.request.Task, r.request.MinSources)
}

func (r *research) essentials() []string {
	return append([]string{"web_search", "fetch_url", "crawl_site", "browser_navigate", "browser_markdown"}, browsing...)
}

func (r *research) kit() []kitTool {
	if r.request.Login != "" {
		return nil // Neither a search nor a fetch is signed in.
	}
	return []kitTool{
		searchWeb, fetchPage, citePage,
		{name: "finish", description: "End the job and hand over the answer.", required: []string{"answer", "confidence"}, optional: []string{"conflicts", "insufficient_sources"}},
	}
}

func (r *research) cue() string {
	switch {
	case r.sitesCited() >= r.request.MinSources:
		return "You have cited enough sites. Call finish."
	case r.uncited:
		return "Does this page answer it? Then call cite_source with that sentence."
	}
	return "Read a result that you have not read, with fetch_url. If none is left, call finish with insufficient_sources true."
}

func (r *research) recall() string {
	var lines []string
	for _, source := range r.run.Sources {
		for _, quote := range source.Quotes {
			if quote.Verified {
				lines = append(lines, fmt.Sprintf("\n[%d] %s: %q", source.N, site(source.URL), line(quote.Text, 200)))
			}
		}
	}
	return labelled("You cited:", strings.Join(lines, ""))
}

func (r *research) tools() []ownTool {
	return []ownTool{{
		name: "finish", description: "End the job and hand over the answer.", use: r.finish,
		schema: `{"type":"object","properties":{"answer":{"type":"string"},"confidence":{"type":"string","enum":["low","medium","high"]},` +
			`"conflicts":{"type":"array","items":{"type":"string"}},"insufficient_sources":{"type":"boolean"},"notes":{"type":"string"}},"required":["answer","confidence"]}`,
	}, {
		name: "cite_source", description: "Cite a page that you read, with a sentence copied from it.", use: r.cite,
		schema: `{"type":"object","properties":{"url":{"type":"string"},"quote":{"type":"string"}},"required":["url","quote"]}`,
	}}
}

// place is where a reply came from.
type place struct {
	URL, Title string
	Status     int
	Active     bool
}

// read keeps the text of a reply that is one page's own: not a snippet, a batch or a script's value.
func (r *research) read(ctx context.Context, op operation, args arguments, reply *openapi.Result) {
	if op.Quotes == openapi.QuotesPassages {
		var found struct {
			Passages []struct{ URL, Title, Markdown string }
		}
		_ = json.Unmarshal(reply.JSON, &found)
		for _, passage := range found.Passages {
			r.keep(place{URL: passage.URL, Title: passage.Title}, passage.Markdown)
		}
		return
	}
	var from place
	_ = json.Unmarshal(reply.JSON, &from)
	if from.URL == "" && op.Quotes == openapi.QuotesActiveTab {
		from = r.activeTab(ctx)
	}
	if !strings.HasPrefix(from.URL, "http") || from.Status >= http.StatusBadRequest || op.Quotes == openapi.QuotesNothing {
		return
	}
	read := r.keep(from, withoutEchoes(reply.Text, args))
	// The model may know the page by the address that redirected to it.
	if asked := args.text("url"); asked != "" {
		r.pages[pageKey(asked)] = read
	}
}

func (r *research) keep(from place, text string) *page {
	key := pageKey(from.URL)
	read := cmp.Or(r.pages[key], &page{url: from.URL})
	read.title = cmp.Or(from.Title, read.title)
	read.passages = append(read.passages, normalizeQuote(text))
	r.pages[key], r.uncited = read, true
	return read
}

// withoutEchoes takes out the arguments that a reply quotes, as the model's own words are no evidence.
func withoutEchoes(text string, args arguments) string {
	for name := range args {
		if given := args.text(name); len(given) >= minQuoteBytes {
			text = strings.ReplaceAll(text, strconv.Quote(given), "…")
		}
	}
	return text
}

func (r *research) activeTab(ctx context.Context) place {
	var list struct{ Tabs []place }
	if reply, err := r.api.Call(ctx, "browser_tab_list", nil); err == nil {
		_ = json.Unmarshal(reply.JSON, &list)
	}
	tab, _ := find(list.Tabs, func(tab place) bool { return tab.Active })
	return tab
}

func (r *research) cite(_ context.Context, args arguments) (string, error) {
	read, text := r.pages[pageKey(args.text("url"))], args.text("quote")
	sought := strings.Trim(normalizeQuote(text), ".,;:")
	switch {
	case read == nil:
		return "", errors.New("you have not read that page in this run, and a search snippet is no evidence. Read it with fetch_url first")
	case len(sought) < minQuoteBytes || len(text) > maxQuoteBytes:
		return "", errors.New("quote one or two whole sentences from the page")
	}
	at := slices.IndexFunc(r.run.Sources, func(source Source) bool { return source.URL == read.url })
	if at < 0 {
		at = len(r.run.Sources)
		r.run.Sources = append(r.run.Sources, Source{N: at + 1, Title: read.title, URL: read.url})
	}
	source, quote := &r.run.Sources[at], Quote{Text: text, Verified: read.containsQuote(sought)}
	source.Quotes = append(slices.DeleteFunc(source.Quotes, func(earlier Quote) bool { return earlier.Text == text }), quote)
	if !quote.Verified {
		return "", errors.New("that quote was not found in what you read of the page, so it does not count. Copy the words exactly")
	}
	r.uncited = false
	return fmt.Sprintf("Verified, as source [%d]. Sites cited: %d of %d.", source.N, r.sitesCited(), r.request.MinSources), nil
}

func (r *research) sitesCited() int {
	sites := map[string]bool{}
	for _, source := range r.run.Sources {
		if slices.ContainsFunc(source.Quotes, func(quote Quote) bool { return quote.Verified }) {
			sites[site(source.URL)] = true
		}
	}
	return len(sites)
}

func (r *research) finish(_ context.Context, args arguments) (string, error) {
	answer, confidence := args.text("answer"), strings.ToLower(args.text("confidence"))
	insufficient, _ := args.flag("insufficient_sources")
	enough := r.sitesCited() >= r.request.MinSources
	rated := slices.Contains([]string{"low", "medium", "high"}, confidence)
	switch {
	case r.run.Forced:
	case answer == "" || !rated && !insufficient:
		return "", errors.New("finish needs an answer, and confidence as low, medium or high")
	case !enough && !insufficient:
		return "", fmt.Errorf("you have verified quotes from %d of the %d different sites needed. Read and cite another site, or set insufficient_sources",
			r.sitesCited(), r.request.MinSources)
	}
	r.run.Success = answer != "" && enough && !insufficient
	if !r.run.Success || !rated {
		confidence = "low"
	}
	r.run.Answer, r.run.Confidence, r.run.Conflicts = answer, confidence, args.list("conflicts")
	return "Finished.", nil
}

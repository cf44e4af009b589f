package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"spyglass/internal/activity"
	"spyglass/internal/crawl"
	"spyglass/internal/fault"
	"spyglass/internal/passage"
	"spyglass/internal/web"
	"spyglass/internal/words"
	"spyglass/openapi"
)

type crawlInput struct {
	Body struct {
		URL      string   `json:"url"`
		Query    string   `json:"query,omitempty"`
		Include  []string `json:"include,omitempty" doc:"e.g. /blog/*"`
		Exclude  []string `json:"exclude,omitempty"`
		MaxPages int      `json:"max_pages,omitempty" minimum:"1" maximum:"1000" default:"50"`
		Markdown bool     `json:"markdown,omitempty" doc:"Give each page's text in pages."`
		Part
	}
}

type crawlReply struct {
	Pages    []crawl.Page    `json:"pages" doc:"Those that were read. A reply to a cursor has none."`
	Passages []crawl.Page    `json:"passages,omitempty" doc:"The best for the query, by page, the best first."`
	Failures []crawl.Failure `json:"failures,omitempty"`
	Unread   int             `json:"unread" doc:"How many more pages were heard of, and left by a limit."`
	Notes    []string        `json:"notes,omitempty" doc:"What was not reached, and why."`
	Continued
	reply
}

func (s *Server) registerCrawl() {
	crawler := crawl.New(s.options.Web)
	register(s, operation{
		id: "crawl_site", method: http.MethodPost, path: "/v1/web/crawl", group: "web", readOnly: true, delegable: true, masksSecrets: true,
		slow: openapi.SlowJob, redact: activity.Plain, quotes: openapi.QuotesPassages, unoffered: []string{"markdown", "max_chars"},
		description: "Read the pages under a URL. Gives the best passages for query, or else a map.",
	}, func(ctx context.Context, in *crawlInput) (crawlReply, error) { return s.crawlSite(ctx, crawler, in) })
}

func (s *Server) crawlSite(ctx context.Context, crawler *crawl.Crawler, in *crawlInput) (crawlReply, error) {
	asked, out := in.Body, crawlReply{Pages: []crawl.Page{}}
	hasQuery := strings.TrimSpace(asked.Query) != ""
	if hasQuery && asked.Cursor != "" {
		return out, fault.New(fault.InvalidArgument, "A cursor continues a map, and passages have none. Leave it out.")
	}
	window := web.Window(asked.Part)
	if hasQuery {
		window.MaxChars = passage.MaxChars // The passages are chosen to fit.
	}
	page, err := s.options.Web.Part("crawl "+asked.URL, window, func() (web.Page, error) {
		found, err := crawler.Crawl(ctx, crawl.Request{
			URL: asked.URL, Query: asked.Query, Include: asked.Include, Exclude: asked.Exclude, MaxPages: asked.MaxPages, MaxChars: asked.MaxChars, KeepText: asked.Markdown,
			Progress: func(done, total int) { openapi.ReportProgress(ctx, fmt.Sprintf(CrawlProgress, done, total)) },
		})
		out.Pages, out.Passages, out.Failures, out.Unread, out.Notes = append(out.Pages, found.Pages...), found.Passages, found.Failures, found.Unread, found.Notes
		return web.Page{Part: passage.Part{Text: crawlText(found, hasQuery)}}, err
	})
	out.Cursor, out.Text = page.Next, page.String()
	return out, err
}

// CrawlProgress is the form of a crawl's progress messages.
const CrawlProgress = "%d of %d pages"

func crawlText(found crawl.Result, hasQuery bool) string {
	lines := append([]string{"Read " + words.Count(len(found.Pages), "page") + "."}, found.Notes...)
	switch {
	case !hasQuery:
		lines = append(lines, "")
		for _, page := range found.Pages {
			lines = append(lines, strings.TrimSpace(page.URL+" "+page.Title))
		}
	case found.Passages == nil:
		lines = append(lines, "No passage has the query's words. Try other words, more pages, or no query for a map.")
	}
	for _, page := range found.Passages {
		lines = append(lines, "", "--- "+strings.TrimSpace(page.URL+" "+page.Title), page.Markdown)
	}
	return strings.Join(lines, "\n")
}

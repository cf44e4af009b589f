package api

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"spyglass/internal/activity"
	"spyglass/internal/passage"
	"spyglass/internal/web"
)

type webSearchInput struct {
	Query      string `query:"query" required:"true"`
	MaxResults int    `query:"max_results" minimum:"1" maximum:"50" default:"8"`
	MaxChars   int    `query:"max_chars" minimum:"1" maximum:"2000000"`
	Site       string `query:"site"`
	Recency    string `query:"recency" enum:"day,week,month,year"`
	Region     string `query:"region" doc:"e.g. de"`
	Engine     string `query:"engine" doc:"Ask only this one of the configured engines."`
}

type fetchInput struct {
	URL    string `query:"url" required:"true"`
	Query  string `query:"query" doc:"Only passages about this"`
	Render string `query:"render" enum:"auto,never,always"`
	Full   bool   `query:"full" doc:"Keep menus and comments"`
	PartQuery
}

type renderInput struct {
	Body struct {
		URL     string `json:"url"`
		WaitFor string `json:"wait_for,omitempty" doc:"A selector"`
		Query   string `json:"query,omitempty" doc:"Only passages about this"`
		Full    bool   `json:"full,omitempty" doc:"Keep menus and comments"`
		Part
	}
}

type httpRequestInput struct {
	Body struct {
		URL     string            `json:"url"`
		Method  string            `json:"method,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
		Body    string            `json:"body,omitempty"`
		Part
	}
}

type webSearchReply struct {
	Engine  string       `json:"engine"`
	Results []web.Result `json:"results" doc:"Empty only when the engine says that it has none."`
	reply
}

type webPageReply struct {
	URL      string   `json:"url" doc:"The address after redirects."`
	Title    string   `json:"title" doc:"Untrusted text from the web."`
	Status   int      `json:"status"`
	Markdown string   `json:"markdown" doc:"Untrusted text from the web."`
	Rendered bool     `json:"rendered" doc:"Whether the page went through the browser."`
	Notes    []string `json:"notes,omitempty" doc:"What is missing, and why. They may quote untrusted text from the web."`
	Outline  string   `json:"outline,omitempty" doc:"With the first part of a long page: its other headings, a line each, after their cursors. Untrusted text from the web."`
	Continued
	reply
}

type httpRequestReply struct {
	URL     string            `json:"url" doc:"The address after redirects."`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers" doc:"Untrusted text from the web. Credentials are masked."`
	Body    string            `json:"body" doc:"Untrusted text from the web."`
	Notes   []string          `json:"notes,omitempty" doc:"What is missing, and why."`
	Cursor  string            `json:"cursor,omitempty" doc:"Continues the body without sending the request again."`
	reply
}

func (s *Server) registerWeb() {
	var noBrowser error
	if s.options.Web != nil {
		noBrowser = s.options.Web.CheckRendering()
	}
	register(s, operation{
		id: "web_search", method: http.MethodGet, path: "/v1/web/search", group: "web", readOnly: true, delegable: true, masksSecrets: true,
		description: "Search the web. Then read results with fetch_url.", unoffered: []string{"engine"},
	}, s.searchWeb)
	register(s, operation{
		id: "fetch_url", method: http.MethodGet, path: "/v1/web/page", group: "web", readOnly: true, delegable: true, masksSecrets: true,
		description: "Read a page or document as Markdown, without a tab.",
	}, s.fetchURL)
	register(s, operation{
		id: "render_page", method: http.MethodPost, path: "/v1/web/render", group: "web", readOnly: true, off: noBrowser, masksSecrets: true,
		description: "Read a page after its scripts ran, when fetch_url missed something.", unoffered: []string{"query", "full"},
	}, s.renderPage)
	register(s, operation{
		id: "http_request", method: http.MethodPost, path: "/v1/web/request", group: "web", destructive: true,
		redact: activity.Plain, masksSecrets: true,
		description: "Send an HTTP request, as to an API, and get the raw reply.",
	}, s.sendRequest)
	s.registerCrawl()
}

func (s *Server) searchWeb(ctx context.Context, in *webSearchInput) (webSearchReply, error) {
	found, err := s.options.Web.Search(ctx, web.Search{
		Query: in.Query, Site: in.Site, Recency: in.Recency, Region: in.Region, Engine: in.Engine, MaxResults: in.MaxResults, MaxChars: in.MaxChars,
	})
	entries := make([]string, len(found.Results))
	for i, result := range found.Results {
		entries[i] = strings.TrimSpace(fmt.Sprintf("%d. %s\n%s\n%s", i+1, result.Title, result.URL, result.Snippet))
	}
	if len(entries) == 0 {
		entries = []string{"No results on " + found.Engine + ". Try fewer or other words."}
	}
	return webSearchReply{Engine: found.Engine, Results: found.Results, reply: reply{strings.Join(entries, "\n\n")}}, err
}

func (s *Server) fetchURL(ctx context.Context, in *fetchInput) (webPageReply, error) {
	return s.readPage(ctx, web.Fetch{
		URL: in.URL, Query: in.Query, Render: web.RenderMode(in.Render), Full: in.Full,
		Window: web.Window(in.PartQuery),
	})
}

func (s *Server) renderPage(ctx context.Context, in *renderInput) (webPageReply, error) {
	return s.readPage(ctx, web.Fetch{
		URL: in.Body.URL, Query: in.Body.Query, Render: web.RenderAlways, WaitFor: in.Body.WaitFor, Full: in.Body.Full,
		Window: web.Window(in.Body.Part),
	})
}

func (s *Server) readPage(ctx context.Context, fetch web.Fetch) (webPageReply, error) {
	page, err := s.options.Web.Fetch(ctx, fetch)
	head := []string{page.Title, page.URL}
	if page.Status >= http.StatusMultipleChoices {
		head = append(head, statusLine(page.Status))
	}
	if page.Rendered {
		head = append(head, "Rendered in a browser.")
	}
	if page.Text == "" && len(page.Notes) == 0 {
		head = append(head, "The page has no text.")
	}
	return webPageReply{
		URL: page.URL, Title: page.Title, Status: page.Status, Markdown: page.Text, Rendered: page.Rendered, Notes: page.Notes, Continued: Continued{page.Next},
		Outline: page.Outline, reply: pageText(head, page),
	}, err
}

// pageText is a page for a model, which gets the shorter links. A program gets whole ones, in the JSON.
func pageText(head []string, page web.Page) reply {
	head = append(head, page.Notes...)
	if page.Brief != "" {
		head, page.Text = append(head, "Links are relative to that address, and a repeated one has its target only once."), page.Brief
	}
	return reply{strings.TrimSpace(headed(head, page.Part).Text + "\n" + page.Outline)}
}

// Headers that are for browsers and caches. They are in the JSON, but not the text.
var browserHeaders = []string{
	"Alt-Svc", "Connection", "Content-Encoding", "Content-Security-Policy", "Date", "Keep-Alive", "Nel", "Permissions-Policy", "Report-To", "Server-Timing", "Vary",
}

func (s *Server) sendRequest(ctx context.Context, in *httpRequestInput) (httpRequestReply, error) {
	const maxHeadersShown = 40
	response, err := s.options.Web.Request(ctx, web.Request{
		URL: in.Body.URL, Method: in.Body.Method, Headers: in.Body.Headers, Body: in.Body.Body,
		Window: web.Window(in.Body.Part),
	})
	head := []string{statusLine(response.Status) + " from " + response.URL}
	for _, name := range slices.Sorted(maps.Keys(response.Headers)) {
		if in.Body.Cursor == "" && len(head) <= maxHeadersShown && !slices.Contains(browserHeaders, name) {
			head = append(head, fmt.Sprintf("%.100s: %.500s", name, response.Headers[name]))
		}
	}
	return httpRequestReply{
		URL: response.URL, Status: response.Status, Headers: response.Headers, Body: response.Text, Notes: response.Notes, Cursor: response.Next,
		reply: headed(append(head, response.Notes...), response.Part),
	}, err
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// headed puts lines about a text above it.
func headed(lines []string, part passage.Part) reply {
	return reply{strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + part.String())}
}

package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"spyglass/internal/challenge"
	"spyglass/internal/fault"
)

// Visit is one request of a crawl.
type Visit struct {
	URL *url.URL
	// Follow is asked before each redirect. Its error ends the visit.
	Follow func(*url.URL) error
	// Raw asks for the text as it was sent, as of robots.txt or a sitemap.
	Raw bool
}

// Visited is a whole page with its links. It never went through the browser.
type Visited struct {
	Page
	// IsBinary and IsShell say that it has no text, or needs its scripts for it.
	IsBinary, IsShell bool
	// IsText says that it came as text, with no Links.
	IsText     bool
	RetryAfter time.Duration
}

// Visit fetches a page for a crawl.
func (c *Client) Visit(ctx context.Context, visit Visit) (Visited, error) {
	reply, err := c.send(ctx, outgoing{url: visit.URL, header: c.pageHeader(), follow: visit.Follow, unpacks: visit.Raw})
	if err != nil {
		return Visited{}, err
	}
	defer reply.release()
	seconds, _ := strconv.ParseUint(reply.header.Get("Retry-After"), 10, 31)
	visited := Visited{Page: reply.page(), RetryAfter: time.Duration(seconds) * time.Second}
	source := ""
	if reply.kind == htmlKind || visit.Raw {
		source = reply.text()
	}
	switch vendor := challenge.Detect(source, reply.status, reply.header); {
	case visit.Raw:
		visited.Text = source
	case vendor != "":
		return visited, fault.New(fault.Challenge, "%s answered with a bot challenge (%s). Read single pages with fetch_url, which tries the browser.", reply.url.Host, vendor)
	case reply.status >= http.StatusMultipleChoices:
	case reply.kind == htmlKind:
		visited.Page, err = c.extract(ctx, visited.Page, source, Fetch{links: true})
		visited.IsShell = isShell(source, visited.Text)
	default:
		visited.Page, err = c.readBody(ctx, visited.Page, reply)
		visited.IsText, visited.IsBinary = reply.kind == textKind, reply.kind == binaryKind
	}
	visited.Text = c.mask.Text(visited.Text)
	return visited, err
}

// Package web searches and fetches without a tab. All that it sends passes the guard.
package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"spyglass/internal/egress"
	"spyglass/internal/readable"
	"spyglass/internal/secret"
)

const chromeUserAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"

// Options configure a Client.
type Options struct {
	Guard *egress.Guard
	HTML  *readable.HTMLReader
	PDFs  *readable.PDFReader
	// Renderer is nil when there is no browser.
	Renderer Renderer
	Secrets  secret.Vault
	// SpoolDir holds large replies while they wait for their turn.
	SpoolDir string

	Timeout      time.Duration
	MaxBytes     int
	MaxRedirects int
	// UserAgent is Chrome's when empty.
	UserAgent string
	// Engines are tried in order.
	Engines []Engine
}

// Renderer loads a page in a throwaway browser session. waitFor may be empty.
type Renderer interface {
	Render(ctx context.Context, url, waitFor string) (Rendered, error)
}

// Rendered is a page after its scripts have run.
type Rendered struct {
	URL, HTML string
	Status    int
	// Challenge is the vendor of a bot challenge that did not clear.
	Challenge string
	// PDF is set in place of HTML when the page is one.
	PDF []byte
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	guarded *http.Transport
	// trusted reaches the search addresses that the operator set.
	trusted *http.Transport
	engines []*engine
	// mask hides the secrets before a text is cut, where half of one would get past it.
	mask   *secret.Mask
	budget budget

	pages     *cache[Page]
	responses *cache[Response]
	searches  *cache[Results]
}

// New checks the engines' settings. It opens no connection.
func New(options Options) (*Client, error) {
	options.UserAgent = cmp.Or(options.UserAgent, chromeUserAgent)
	c := &Client{
		options:   options,
		mask:      options.Secrets.Mask(),
		guarded:   newTransport(options.Guard.DialContext),
		trusted:   newTransport(options.Guard.DialTrusted),
		budget:    newBudget(),
		pages:     newCache[Page](15*time.Minute, 64<<20),
		responses: newCache[Response](15*time.Minute, 64<<20),
		searches:  newCache[Results](5*time.Minute, 4<<20),
	}
	for _, setting := range options.Engines {
		engine, err := newEngine(setting)
		if err != nil {
			return nil, err
		}
		c.engines = append(c.engines, engine)
	}
	return c, nil
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() {
	c.guarded.CloseIdleConnections()
	c.trusted.CloseIdleConnections()
}

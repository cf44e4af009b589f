// Package web searches, fetches and reads files without a tab. All that it sends passes the guard.
package web

import (
	"cmp"
	"context"
	"time"

	"spyglass/internal/egress"
	"spyglass/internal/readable"
	"spyglass/internal/secret"
)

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
	// Stealth makes the handshake and the headers Chrome's too, unless UserAgent says something else.
	Stealth bool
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
	guarded transport
	// trusted reaches the search addresses that the operator set.
	trusted transport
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
	options.Stealth = options.Stealth && options.UserAgent == ""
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
	if options.Stealth {
		c.guarded, c.trusted = newChromeTransport(options.Guard.DialContext), newChromeTransport(options.Guard.DialTrusted)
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

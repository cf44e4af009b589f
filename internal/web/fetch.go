package web

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"

	"spyglass/internal/challenge"
	"spyglass/internal/fault"
	"spyglass/internal/passage"
	"spyglass/internal/readable"
)

// RenderMode says when a page goes through the browser.
type RenderMode string

// The modes. The zero value is RenderAuto.
const (
	// RenderAuto renders an empty shell or a challenge.
	RenderAuto   RenderMode = "auto"
	RenderNever  RenderMode = "never"
	RenderAlways RenderMode = "always"
)

// Fetch asks for a page.
type Fetch struct {
	URL string
	// Query keeps only the passages that bear on it.
	Query  string
	Render RenderMode
	// WaitFor is what the browser waits for before the page is read.
	WaitFor string
	// Full keeps what surrounds the main content.
	Full bool
	Window
}

// Page is a fetched page, or a part of one.
type Page struct {
	URL, Title string
	Status     int
	Rendered   bool
	// Notes say what the reader would otherwise miss, such as that the body was cut.
	Notes []string
	passage.Part

	asked string
}

// Fetch returns a page as Markdown. An HTTP error is a page like any other.
func (c *Client) Fetch(ctx context.Context, fetch Fetch) (Page, error) {
	at, err := fetch.open()
	if err != nil {
		return Page{}, err
	}
	address, err := parseURL(fetch.URL)
	if err != nil {
		return Page{}, err
	}
	page, kept := c.pages.get(at.copyID)
	if !kept || page.asked != address.String() && page.URL != address.String() {
		if fetch.Render == RenderAlways {
			page, err = c.render(ctx, address, fetch)
		} else {
			var reply *received
			if reply, err = c.send(ctx, outgoing{url: address}); err == nil {
				defer reply.release()
				page, err = c.read(ctx, reply, fetch)
			}
		}
		if err != nil {
			return Page{}, err
		}
		page.Text = c.mask.Text(page.Text)
		if fetch.Query != "" {
			page.keepRelevant(fetch.Query, fetch.MaxChars)
		}
		page.asked, kept = address.String(), false
		id := copyID(page.asked, page.Text)
		if at.copyID != "" && at.copyID != id {
			return Page{}, fault.New(fault.InvalidArgument, "The cursor is for another page, or for a copy that has expired and has since changed. Start over with no cursor.")
		}
		at.copyID = id
	}
	whole := page
	if page.Part, err = at.cut(whole.Text, fetch.MaxChars); page.Next != "" && !kept {
		c.pages.put(at.copyID, whole, len(whole.Text))
	}
	return page, err
}

func (c *Client) read(ctx context.Context, reply *received, fetch Fetch) (Page, error) {
	page := Page{URL: reply.url.String(), Status: reply.status}
	if reply.cut != "" {
		page.Notes = append(page.Notes, reply.cut)
	}
	switch reply.kind {
	case binaryKind:
		page.Text = reply.description()
	case pdfKind:
		if reply.cut != "" {
			return Page{}, fault.New(fault.TooLarge, "%s A part of a PDF cannot be read: try again, or raise that limit.", reply.cut)
		}
		return c.readPDF(ctx, page, reply.body)
	case htmlKind:
		return c.loadHTML(ctx, page, reply, fetch)
	case textKind:
		if vendor := challenge.Detect("", reply.status, reply.header); vendor != "" {
			return c.pastChallenge(ctx, vendor, reply.url, fetch)
		}
		page.Text = reply.text()
	}
	return page, nil
}

func (c *Client) loadHTML(ctx context.Context, page Page, reply *received, fetch Fetch) (Page, error) {
	source := reply.text()
	if vendor := challenge.Detect(source, reply.status, reply.header); vendor != "" {
		return c.pastChallenge(ctx, vendor, reply.url, fetch)
	}
	page, err := c.extract(ctx, page, source, fetch.Full)
	if err != nil || reply.status >= 300 || reply.cut != "" || !isShell(source, page.Text) {
		return page, err
	}
	note := "The page may need its scripts to run: render=auto does that."
	if fetch.Render != RenderNever {
		rendered, err := c.render(ctx, reply.url, fetch)
		if err == nil || ctx.Err() != nil || fault.CodeOf(err) == fault.Challenge {
			return rendered, err
		}
		note = "The page may need its scripts to run, and could not be rendered: " + err.Error()
	}
	page.Notes = append(page.Notes, note)
	return page, nil
}

func (c *Client) pastChallenge(ctx context.Context, vendor string, address *url.URL, fetch Fetch) (Page, error) {
	if fetch.Render == RenderNever {
		return Page{}, fault.New(fault.Challenge, "%s answered with a bot challenge (%s). Try render=auto, or use another source.", address.Host, vendor)
	}
	page, err := c.render(ctx, address, fetch)
	if err != nil && ctx.Err() == nil && fault.CodeOf(err) != fault.Challenge {
		return Page{}, fault.New(fault.Challenge, "%s answered with a bot challenge (%s), and could not be rendered: %w", address.Host, vendor, err)
	}
	return page, err
}

// CheckRendering fails when there is no browser to render with.
func (c *Client) CheckRendering() error {
	if c.options.Renderer == nil {
		return fault.New(fault.BrowserDisabled, "There is no browser, as SPYGLASS_BROWSER_MODE is disabled. Use fetch_url without rendering, or another source.")
	}
	return nil
}

func (c *Client) render(ctx context.Context, address *url.URL, fetch Fetch) (Page, error) {
	if err := c.CheckRendering(); err != nil {
		return Page{}, err
	}
	if err := c.options.Guard.CheckURL(address); err != nil {
		return Page{}, err
	}
	rendered, err := c.options.Renderer.Render(ctx, address.String(), fetch.WaitFor)
	if err != nil {
		return Page{}, err
	}
	if rendered.Challenge != "" {
		return Page{}, fault.New(fault.Challenge,
			"%s shows a bot challenge (%s), in a browser too. Use another source, or open it with browser_navigate and call browser_wait_for_human.", address.Host, rendered.Challenge)
	}
	page := Page{URL: cmp.Or(rendered.URL, address.String()), Status: rendered.Status, Rendered: true}
	if rendered.PDF != nil {
		return c.readPDF(ctx, page, rendered.PDF)
	}
	if len(rendered.HTML) > c.options.MaxBytes {
		rendered.HTML, page.Notes = rendered.HTML[:c.options.MaxBytes], []string{c.cutAtLimit()}
	}
	return c.extract(ctx, page, rendered.HTML, fetch.Full)
}

func (c *Client) readPDF(ctx context.Context, page Page, file []byte) (Page, error) {
	document, err := c.options.PDFs.Read(ctx, file)
	return page.with(document), err
}

func (c *Client) extract(ctx context.Context, page Page, source string, full bool) (Page, error) {
	document, err := c.options.HTML.Read(ctx, source, page.URL, full)
	return page.with(document), err
}

func (p Page) with(document readable.Document) Page {
	p.Title, p.Text, p.Notes = document.Title, document.Markdown, append(p.Notes, document.Notes...)
	return p
}

var (
	linkTarget   = regexp.MustCompile(`\]\([^)]*\)`)
	changesLater = regexp.MustCompile(`(?i)<script|http-equiv=["']?refresh`)
	shellSigns   = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(enable|requires?|turn on) javascript`),
		regexp.MustCompile(`(?i)<(div|main)[^>]* id=["']?(root|app|__next|__nuxt|main|content)["']?( [^>]*)?>\s*(loading[.…]*)?\s*</|<(main|app-root)[^>]*>\s*</`),
	}
)

// isShell reports whether a page has next to no text, and the means to get some.
func isShell(source, markdown string) bool {
	const nothing, little, maxWithLinks = 120, 600, 4000
	if len(markdown) > maxWithLinks {
		return false
	}
	text := len(linkTarget.ReplaceAllString(markdown, ""))
	return text < little && changesLater.MatchString(source) &&
		(text < nothing || slices.ContainsFunc(shellSigns, func(sign *regexp.Regexp) bool { return sign.MatchString(source) }))
}

package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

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

	fragment string
	links    bool
}

// Fetch returns a page as Markdown. An HTTP error is a page like any other.
func (c *Client) Fetch(ctx context.Context, fetch Fetch) (Page, error) {
	address, err := ParseURL(fetch.URL)
	if err != nil {
		return Page{}, err
	}
	if fetch.Query == "" {
		fetch.fragment = address.Fragment
	}
	name, _, _ := strings.Cut(address.String(), "#")
	return c.Part(name, fetch.Window, func() (Page, error) {
		page, err := c.load(ctx, address, fetch)
		narrowed := c.narrow(page, fetch.Query, fetch.fragment, fetch.MaxChars)
		if err == nil && narrowed.Text == "" && fetch.Query != "" && page.hasRest {
			fetch.Full = true // The words may be in what was left out.
			page, err = c.load(ctx, address, fetch)
			narrowed = c.narrow(page, fetch.Query, "", fetch.MaxChars)
		}
		return narrowed, err
	})
}

func (c *Client) load(ctx context.Context, address *url.URL, fetch Fetch) (Page, error) {
	if fetch.Render == RenderAlways {
		return c.render(ctx, address, fetch)
	}
	header := c.pageHeader()
	// A site's own Markdown has neither its menus nor its ids.
	if !fetch.Full && fetch.fragment == "" {
		header.Set("Accept", "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8")
	}
	reply, err := c.send(ctx, outgoing{url: address, header: header})
	if err != nil {
		return Page{}, err
	}
	defer reply.release()
	if reply.kind == htmlKind {
		return c.loadHTML(ctx, reply.page(), reply, fetch)
	}
	if vendor := challenge.Detect("", reply.status, reply.header); vendor != "" && reply.kind == textKind {
		return c.pastChallenge(ctx, vendor, reply.url, fetch)
	}
	return c.readBody(ctx, reply.page(), reply)
}

func (r *received) page() Page {
	page := Page{URL: r.url.String(), Status: r.status}
	if r.cut != "" {
		page.Notes = []string{r.cut}
	}
	return page
}

// readBody reads any but HTML.
func (c *Client) readBody(ctx context.Context, page Page, reply *received) (Page, error) {
	if reply.cut != "" && (reply.kind == pdfKind || reply.kind == officeKind) {
		return Page{}, fault.New(fault.TooLarge, "%s A part of such a file cannot be read: try again, or raise that limit.", reply.cut)
	}
	switch reply.kind {
	case pdfKind:
		return c.readPDF(ctx, page, reply.body)
	case officeKind:
		if document, err := c.options.HTML.ReadOffice(ctx, reply.body); !errors.Is(err, readable.ErrNotOffice) {
			return page.with(document), err
		}
		reply.kind = binaryKind
	case textKind:
		page.Text, page.isMarkdown = reply.text(), strings.HasSuffix(reply.mediaType, "markdown")
		if reply.isGuessed() {
			page.Notes = append(page.Notes, "The text names no encoding and is not UTF-8, so it was read as Western European. If it is garbled, get it in UTF-8.")
		}
		if title := firstHeading.FindStringSubmatch(page.Text); title != nil && page.isMarkdown {
			page.Title = passage.Shortened(title[1], maxTitleChars)
		}
		return page, nil
	case binaryKind, htmlKind:
	}
	page.Text = reply.description()
	return page, nil
}

func (c *Client) loadHTML(ctx context.Context, page Page, reply *received, fetch Fetch) (Page, error) {
	source := reply.text()
	if vendor := challenge.Detect(source, reply.status, reply.header); vendor != "" {
		return c.pastChallenge(ctx, vendor, reply.url, fetch)
	}
	page, err := c.extract(ctx, page, source, fetch)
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
	return c.extract(ctx, page, rendered.HTML, fetch)
}

func (c *Client) readPDF(ctx context.Context, page Page, file []byte) (Page, error) {
	document, err := c.options.PDFs.Read(ctx, file)
	return page.with(document), err
}

func (c *Client) extract(ctx context.Context, page Page, source string, fetch Fetch) (Page, error) {
	document, err := c.options.HTML.Read(ctx, source, readable.Options{Base: page.URL, Full: fetch.Full, Fragment: fetch.fragment, Links: fetch.links})
	page.hasRest = !fetch.Full
	return page.with(document), err
}

var (
	firstHeading = regexp.MustCompile(`(?m)^# (.+)`)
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

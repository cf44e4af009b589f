package browser

import (
	"context"
	"errors"
	"sync"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

const (
	// walkTimeout is for the one call whose work grows with the page.
	walkTimeout = 45 * time.Second
	maxRoots    = 8
	maxFrames   = 12
)

// walkResult is a document, or a part of it, with its frames in place.
type walkResult struct {
	Tokens   []snapshot.Token
	Title    string
	URL      string
	Cut      bool
	Gone     []int
	Suspects int
}

// scope is the part of a document to walk.
type scope struct {
	// element is an id, or 0 for all of it.
	element  int
	onScreen bool
}

func (d *document) walkWithFrames(ctx context.Context, part scope) (*walkResult, error) {
	return d.walkAtDepth(ctx, part, 0)
}

func (d *document) walkAtDepth(ctx context.Context, part scope, depth int) (page *walkResult, err error) {
	if part == (scope{}) {
		page, err = d.walkWhole(ctx)
	} else if err = d.discoverListeners(ctx); err == nil {
		page, err = d.walk(ctx, part)
	}
	if err != nil {
		return nil, err
	}
	if page.Cut {
		d.tab.session.notify(NoticePartial, "The page is too large to read whole. %s", advice("Narrow the snapshot with a selector.", "Read a part of it, by a selector."))
	}
	d.tab.session.secrets.Apply(page)
	d.refs.Bind(snapshot.Controls(page.Tokens), page.Gone, page.URL)

	tokens := make([]snapshot.Token, 0, len(page.Tokens))
	for _, token := range page.Tokens {
		tokens = append(tokens, token)
		if token.Kind != snapshot.Frame {
			continue
		}
		if depth < maxFrames {
			inner, err := d.walkFrame(ctx, token.Number, depth+1)
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, inner...)
		} else {
			d.tab.session.notify(NoticePartial, "Frames nested more than %d deep are left out.", maxFrames)
		}
		tokens = append(tokens, snapshot.Token{Kind: snapshot.End})
	}
	page.Tokens = tokens
	return page, nil
}

// walkFrame reads a frame. One that is going or stuck doesn't keep the rest of the page from being read.
func (d *document) walkFrame(ctx context.Context, id, depth int) ([]snapshot.Token, error) {
	child, err := d.child(ctx, id)
	var inner *walkResult
	if err == nil {
		inner, err = child.walkAtDepth(ctx, scope{}, depth)
	}
	switch {
	case err == nil:
		for i := range inner.Tokens {
			if inner.Tokens[i].Kind == snapshot.ScrolledTo {
				inner.Tokens[i].Kind = snapshot.BlockEdge
			}
		}
		return inner.Tokens, nil
	case ctx.Err() != nil:
		return nil, err
	case errors.Is(err, errPageHung), fault.CodeOf(err) == fault.Unreadable:
		d.tab.session.notify(NoticePartial, "A frame could not be read, and is left out.")
	}
	return nil, nil
}

func (d *document) walk(ctx context.Context, part scope) (*walkResult, error) {
	var gone []int
	for round := 0; ; round++ {
		var page walkResult
		if err := d.callWithin(ctx, walkTimeout, &page, "capture", part.element, part.onScreen); err != nil {
			return nil, err
		}
		gone = append(gone, page.Gone...)
		page.Gone = gone
		if page.Suspects == 0 || round == maxRoots {
			return &page, nil
		}
		if found, err := d.discoverRoots(ctx); err != nil || !found {
			return &page, err
		}
	}
}

// view is the whole tab at one moment.
type view struct {
	document   *document
	page       *snapshot.Page
	title, url string
	// changes are the lines that differ from what the caller last saw, if that was this document.
	changes func() snapshot.Changes
}

func (t *tab) readView(ctx context.Context) (*view, error) {
	top, err := t.top(ctx)
	if err != nil {
		return nil, err
	}
	page, err := top.walkWithFrames(ctx, scope{})
	if err != nil {
		return nil, err
	}
	v, shown := &view{document: top, page: snapshot.Render(page.Tokens), title: page.Title, url: t.address()}, t.shown.page
	v.changes = sync.OnceValue(func() snapshot.Changes { return snapshot.Compare(shown, v.page) })
	return v, nil
}

func (t *tab) address() string { return locked(t.session, func() string { return t.url }) }

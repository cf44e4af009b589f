package browser

import (
	"context"
	"strings"

	"spyglass/browser/netlog"
)

// Source is a page as it is rendered, for a converter: its HTML, or its bytes if it is a PDF.
type Source struct {
	URL, Title, HTML string
	PDF              []byte
}

// Source gives convert what can be seen of the page or of an element, with shadow roots and frames in place, and returns it.
// convert runs in the session's turn, so a session has only one copy in memory while converters are busy.
func (h Handle) Source(ctx context.Context, target Target, convert func(context.Context, Source) error) (source Source, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		source, err = readTab(ctx, t, func(ctx context.Context, t *tab) (Source, error) {
			if t.showsPDF() && !target.isSet() {
				file, err := t.shownPDF(ctx)
				return Source{URL: netlog.ShownURL(t.address()), PDF: file}, err
			}
			return t.source(ctx, target)
		})
		if err != nil {
			return err
		}
		return convert(ctx, source)
	})
	return source, err
}

func (t *tab) source(ctx context.Context, target Target) (source Source, err error) {
	if _, err := t.readView(ctx); err != nil { // This finds the closed shadow roots.
		return source, err
	}
	e, err := t.within(ctx, target)
	if err == nil {
		err = e.document.call(ctx, &source.Title, "pageTitle")
	}
	if err == nil {
		source.HTML, err = e.document.renderedHTML(ctx, e.ID, 0)
	}
	source.URL = netlog.ShownURL(t.address())
	t.session.secrets.Apply(&source)
	return source, err
}

func (d *document) renderedHTML(ctx context.Context, id, depth int) (string, error) {
	var pieces []struct {
		HTML  string
		Frame int
	}
	if err := d.callWithin(ctx, walkTimeout, &pieces, "renderedHTML", id, depth > 0); err != nil {
		return "", err
	}
	var html strings.Builder
	for _, piece := range pieces {
		html.WriteString(piece.HTML)
		if piece.Frame == 0 || depth == maxFrames {
			continue
		}
		if child, err := d.child(ctx, piece.Frame); err == nil {
			inner, _ := child.renderedHTML(ctx, 0, depth+1) // As in a snapshot, a frame that can't be read is left out.
			html.WriteString(inner)
		}
	}
	return html.String(), ctx.Err()
}

package browser

import (
	"context"
	"encoding/base64"
	"strings"

	cdpio "github.com/mafredri/cdp/protocol/io"
	"github.com/mafredri/cdp/protocol/network"

	"spyglass/internal/fault"
)

const largestPDF = 50 << 20

// Source is a page as it is rendered, for a converter: its HTML, or its bytes if it is a PDF.
type Source struct {
	URL, Title, HTML string
	PDF              []byte
}

// Source returns what can be seen of the page or of an element, with shadow roots and frames in place.
func (h Session) Source(ctx context.Context, target Target) (Source, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (Source, error) {
		if page := t.currentRequest(); page.mediaType == pdfType && !target.isSet() {
			file, err := t.fetchAgain(ctx, page.url)
			return Source{URL: shownURL(t.address()), PDF: file}, err
		}
		return t.source(ctx, target)
	})
}

func (t *tab) source(ctx context.Context, target Target) (source Source, err error) {
	if _, err := t.look(ctx); err != nil { // This finds the closed shadow roots.
		return source, err
	}
	e, err := t.within(ctx, target)
	if err == nil {
		err = e.document.call(ctx, &source.Title, "pageTitle")
	}
	if err == nil {
		source.HTML, err = e.document.renderedHTML(ctx, e.ID, 0)
	}
	source.URL = shownURL(t.address())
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
		if piece.Frame == 0 || depth == deepestFrames {
			continue
		}
		if child, err := d.child(ctx, piece.Frame); err == nil {
			inner, _ := child.renderedHTML(ctx, 0, depth+1) // As in a snapshot, a frame that can't be read is left out.
			html.WriteString(inner)
		}
	}
	return html.String(), ctx.Err()
}

// fetchAgain gets a file with the session's cookies. The viewer that shows a PDF keeps its bytes to itself.
func (t *tab) fetchAgain(ctx context.Context, address string) (file []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.session.browser.options.NavigationTimeout)
	defer cancel()
	args := network.NewLoadNetworkResourceArgs(address, network.LoadNetworkResourceOptions{IncludeCredentials: true}).SetFrameID(t.mainFrame())
	loaded, err := t.cdp.Network.LoadNetworkResource(ctx, args)
	if err != nil {
		return nil, err
	}
	if loaded.Resource.Stream == nil {
		return nil, fault.New(fault.FetchFailed, "The site would not send the PDF a second time. Try fetch_url.")
	}
	defer t.cdp.Post("IO.close", cdpio.NewCloseArgs(*loaded.Resource.Stream))
	for {
		chunk, err := t.cdp.IO.Read(ctx, cdpio.NewReadArgs(*loaded.Resource.Stream))
		if err != nil {
			return nil, err
		}
		if chunk.Base64Encoded == nil || !*chunk.Base64Encoded {
			file = append(file, chunk.Data...)
		} else if file, err = base64.StdEncoding.AppendDecode(file, []byte(chunk.Data)); err != nil {
			return nil, err
		}
		if len(file) > largestPDF {
			return nil, fault.New(fault.TooLarge, "The PDF is over %d MB, which is too large to read in a tab. Try fetch_url, with SPYGLASS_WEB_MAX_BYTES raised.", largestPDF>>20)
		}
		if chunk.EOF {
			return file, nil
		}
	}
}

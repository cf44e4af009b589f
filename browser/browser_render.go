package browser

import (
	"context"
	"crypto/rand"
	"time"
)

// Rendered is a page after its scripts have run.
type Rendered struct {
	URL, HTML string
	Status    int
	// Challenge is the vendor of a bot challenge that did not clear. HTML lacks the scripts and frames that tell.
	Challenge string
	// PDF is set in place of HTML when the page is one.
	PDF []byte
}

// Render loads a page in a throwaway session. With waitFor, a selector, it also waits for that to show.
func (b *Browser) Render(ctx context.Context, address, waitFor string) (Rendered, error) {
	h := b.Session("render-"+rand.Text()[:8], Call{Operation: "render_page", MaxChars: 1})
	defer h.Close(ctx)
	outcome, err := h.Navigate(ctx, address)
	for tries := 0; err == nil && outcome.Dialog != nil && tries < 5; tries++ {
		outcome, err = h.AnswerDialog(ctx, false, nil)
	}
	if err == nil && waitFor != "" {
		_, err = h.WaitFor(ctx, Target{Selector: waitFor}, true)
	}
	if err != nil {
		return Rendered{}, err
	}
	return read(ctx, h, func(ctx context.Context, t *tab) (Rendered, error) {
		if t.showsPDF() {
			file, err := t.shownPDF(ctx)
			return Rendered{URL: t.address(), Status: t.currentRequest().Status, PDF: file}, err
		}
		// Some challenges clear by themselves, given a moment.
		var vendor string
		err := t.poll(ctx, time.Now().Add(b.options.ActionTimeout), func() (cleared bool, err error) {
			vendor, err = t.challenge(ctx)
			return vendor == "", err
		})
		if err != nil {
			return Rendered{}, err
		}
		source, err := t.source(ctx, Target{})
		return Rendered{URL: t.address(), HTML: source.HTML, Status: t.currentRequest().Status, Challenge: vendor}, err
	})
}

package browser

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/internal/fault"
)

// A browser has one clipboard for all of its contexts. So each session keeps its own here: the page's script
// reports what is copied, and replaces each paste with one of the session's.

const maxClipping = 8 << 20

// clipping is one form of what was copied.
type clipping struct {
	Type string `json:"type"`
	// Text is a picture's bytes, in base64.
	Text string `json:"text"`
}

// copiedLocked takes a report from the page's script.
func (t *tab) copiedLocked(event *runtime.BindingCalledReply) {
	s := t.session
	var report struct {
		Clippings         []clipping
		Withheld, TooLong bool
	}
	switch {
	case len(event.Payload) > 2*maxClipping || json.Unmarshal([]byte(event.Payload), &report) != nil || report.TooLong:
		s.notifyLocked(NoticeClipboardEmptied, "What was copied is over %d MB, so the clipboard is empty.", maxClipping>>20)
	case report.Withheld || slices.ContainsFunc(report.Clippings, func(c clipping) bool { return s.uncopyable.Text(c.Text) != c.Text }):
		report.Clippings = nil
		s.notifyLocked(NoticeClipboardEmptied, "A password or a secret can't be copied, so the clipboard is empty.")
	default:
		s.notifyLocked(NoticeCopied, "That was copied to the clipboard%s.", fault.Wording{Model: ", which browser_clipboard reads"})
	}
	s.clipboard, s.personCopied = report.Clippings, s.personJustActedLocked()
}

func (s *session) clipboardTextLocked() string {
	if at := slices.IndexFunc(s.clipboard, func(c clipping) bool { return c.Type == "text/plain" }); at >= 0 {
		return s.secrets.Text(s.clipboard[at].Text)
	}
	return ""
}

// offerClipboard has the document's next paste be of the session's clipboard.
func (d *document) offerClipboard(ctx context.Context) error {
	s := d.tab.session
	return d.call(ctx, nil, "offerClipboard", locked(s, func() []clipping { return append([]clipping{}, s.clipboard...) }))
}

// readyToPaste offers the clipboard to the document that has the focus.
func (a *action) readyToPaste(ctx context.Context) error {
	if s := a.tab.session; locked(s, func() bool { return len(s.clipboard) == 0 }) {
		s.notify(NoticeNothingToPaste, "The session's clipboard is empty, so there was nothing to paste.")
	}
	d, _, err := a.tab.focus(ctx)
	if err != nil {
		return err
	}
	return d.offerClipboard(ctx)
}

// Clipboard returns the text on the session's clipboard, after replacing it if a text is given.
func (h Handle) Clipboard(ctx context.Context, text *string) (now string, err error) {
	if text != nil && len(*text) > maxClipping {
		return "", fault.New(fault.TooLarge, "The clipboard holds at most %d MB. Give less.", maxClipping>>20)
	}
	if text == nil && h.browser.find(h.name) == nil {
		return "", nil
	}
	err = h.inTurn(ctx, func(_ context.Context, s *session) error {
		s.update(func() {
			if text != nil {
				s.clipboard = []clipping{{"text/plain", *text}}
			}
			now = s.clipboardTextLocked()
		})
		return nil
	})
	return now, err
}

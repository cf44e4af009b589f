package browser

import (
	"cmp"
	"context"
	"time"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/replystyle"
)

// Snapshot reads the page, or one element of it, in the active tab or another.
func (h Handle) Snapshot(ctx context.Context, target Target, tabID string) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		if tabID != "" {
			if t, err = t.session.tabNamed(tabID); err != nil {
				return err
			}
		}
		outcome, err = readTab(ctx, t, func(ctx context.Context, t *tab) (Outcome, error) { return t.snapshot(ctx, target, h.call) })
		if err == nil {
			t.session.addSessionState(&outcome)
		}
		return err
	})
	return outcome, err
}

func (t *tab) snapshot(ctx context.Context, target Target, call Call) (o Outcome, err error) {
	page, err := t.walkPart(ctx, target)
	if err != nil {
		return o, err
	}
	v := &view{page: snapshot.Render(page.Tokens), title: page.Title, url: t.address()}
	o = Outcome{Tab: t.id, URL: netlog.ShownURL(v.url), Title: page.Title, headed: true}
	excerpt, err := v.page.Part(call.MaxChars, call.Cursor)
	if err != nil {
		return o, err
	}
	o.Page, o.Cursor = excerpt.Text, excerpt.Next
	if target.isSet() {
		t.markShown(excerpt.Controls)
		o.Page = cmp.Or(o.Page, "That element shows nothing.")
		return o, nil
	}
	if v.document, err = t.top(ctx); err != nil {
		return o, err
	}
	o.Changed = v.document != t.shown.document || v.page.String() != t.shown.page.String()
	t.session.setDrifted(o.Changed)
	t.rememberShown(v, excerpt.Controls)
	o.Page = cmp.Or(o.Page, "The page is blank.")
	return o, nil
}

// within returns the element that a target names or, without one, the page as the element 0 of its top document.
func (t *tab) within(ctx context.Context, target Target) (element, error) {
	if target.isSet() {
		deadline := time.Now()
		if t.session.call.Style == replystyle.Quiet {
			deadline = deadline.Add(t.session.browser.options.ActionTimeout) // A script hasn't seen the page, and doesn't pause to think.
		}
		return t.locate(ctx, target, deadline)
	}
	top, err := t.top(ctx)
	return element{new(snapshot.Control), top}, err
}

func (t *tab) walkPart(ctx context.Context, target Target) (*walkResult, error) {
	e, err := t.within(ctx, target)
	if err != nil {
		return nil, err
	}
	return e.document.walkWithFrames(ctx, scope{element: e.ID})
}

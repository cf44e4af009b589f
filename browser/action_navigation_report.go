package browser

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	"spyglass/browser/netlog"
	"spyglass/internal/challenge"
)

const (
	// A challenge says little, so a page that says more isn't checked for one.
	maxChallenge    = 6000
	challengeSample = 400_000
	pdfType         = "application/pdf"
)

// reportNavigation reports whether the action led to a new page, and notes what is special about that page.
func (a *action) reportNavigation(ctx context.Context, o *Outcome, v *view) (bool, error) {
	t, s := a.tab, a.tab.session
	state, page := locked(s, func() loading { return t.loading }), t.currentRequest()
	if !state.arrivedAt.After(a.began) {
		return false, nil
	}
	o.Status = page.Status

	var err error
	switch {
	case state.failed && page.Status < http.StatusBadRequest && page.URL != "":
		return true, cmp.Or(s.refusalOf(&page), t.engine.navigationFailure(&page))
	case page.Status == http.StatusUnauthorized && netlog.HeaderOf(page.Received).Get("WWW-Authenticate") != "":
		err = a.problem(NoticeHTTPError, "HTTP 401: the site wants a login. Put one with a username for %s in SPYGLASS_SECRETS_FILE, or correct the one there.", hostOf(page.URL))
	case page.Status >= http.StatusBadRequest:
		err = a.problem(NoticeHTTPError, "HTTP %s.", strings.TrimSpace(strconv.Itoa(page.Status)+" "+http.StatusText(page.Status)))
	case t.showsPDF():
		s.notify(NoticePDF, "This is a PDF. %s gives its text.", tool("browser_markdown", "markdown"))
	}
	if err != nil {
		return true, err
	}
	if !state.parsingUntil.IsZero() {
		s.notify(NoticeStillLoading, "The page is still loading. This is what has come so far.")
	}
	if v != nil && len(v.page.String()) < maxChallenge {
		vendor, err := t.challenge(ctx)
		if err != nil {
			return true, err
		}
		if vendor != "" {
			s.notify(NoticeChallenge, "This page is a bot challenge (%s), which Spyglass doesn't solve. %s", vendor,
				advice("Ask a person with browser_wait_for_human, or try another source.", "Try another source."))
		}
	}
	return true, nil
}

// challenge returns the vendor of the bot challenge that the tab shows, if it shows one.
func (t *tab) challenge(ctx context.Context) (string, error) {
	top, err := t.top(ctx)
	if err != nil {
		return "", err
	}
	var html string
	if err := top.call(ctx, &html, "outerHTML", challengeSample); err != nil {
		return "", err
	}
	page := t.currentRequest()
	return challenge.Detect(html, page.Status, netlog.HeaderOf(page.Received)), nil
}

// currentRequest is the one that brought the page, or the zero one.
func (t *tab) currentRequest() netlog.Request {
	return locked(t.session, func() netlog.Request {
		if t.loading.current == nil {
			return netlog.Request{}
		}
		return *t.loading.current
	})
}

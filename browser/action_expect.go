package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"spyglass/browser/netlog"
	"spyglass/browser/selector"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/likeness"
)

// Expectation is what must come to hold. Every part that is given counts.
type Expectation struct {
	URL      string `json:"url,omitempty" maxLength:"2000" doc:"The end of the address, but for a query or a fragment. * stands for anything."`
	Text     string `json:"text,omitempty" maxLength:"5000" doc:"Is shown on the page or, with selector, in that element."`
	Status   string `json:"status,omitempty" maxLength:"5000" doc:"Is shown, or else a new message that tells of success in other words."`
	Selector string `json:"selector,omitempty" doc:"Matches something visible."`
	Count    *int   `json:"count,omitempty" minimum:"0" doc:"How many visible matches selector has."`
	Gone     bool   `json:"gone,omitempty" doc:"The text, or else the selector, is not there."`
	Request  string `json:"request,omitempty" enum:"POST,PUT,PATCH,DELETE" doc:"The page has sent its site such a request since the last action began, and it succeeded."`
}

func (x *Expectation) check() error {
	switch {
	case x == nil:
		return nil
	case x.URL+folded(x.Text+x.Status)+x.Selector+x.Request == "":
		return fault.New(fault.InvalidArgument, "Say what to expect: url, text, status, selector or request.")
	case x.Count != nil && (x.Selector == "" || x.Gone):
		return fault.New(fault.InvalidArgument, "count goes with a selector, and without gone.")
	case x.Gone && x.Text+x.Selector == "":
		return fault.New(fault.InvalidArgument, "gone goes with a text or a selector.")
	case x.Selector != "":
		_, err := selector.Parse(x.Selector)
		return err
	}
	return nil
}

// Expect waits until an expectation holds, and fails if it doesn't in time.
func (h Handle) Expect(ctx context.Context, expected Expectation) (Outcome, error) {
	h.call.Expect = &expected
	return h.act(ctx, func(_ context.Context, a *action) error {
		a.onlyWaits, a.startURL = true, ""
		a.beginPassive("")
		return nil
	})
}

// awaitExpected returns what is still untrue when the time is up, or "".
func (a *action) awaitExpected(ctx context.Context) (unmet string, err error) {
	if a.call.Expect == nil {
		return "", nil
	}
	if _, err := a.awaitSettled(ctx); err != nil {
		return "", err
	}
	t, s := a.tab, a.tab.session
	err = t.poll(ctx, time.Now().Add(cmp.Or(a.call.Timeout, a.navigationTimeout/3)), func() (_ bool, err error) {
		if locked(s, func() bool { return s.active != t }) {
			return false, errOtherTab
		}
		if unmet, err = a.unmet(ctx, *a.call.Expect); unmet != "" {
			a.settled = time.Time{}
		}
		return unmet == "", err
	})
	return unmet, err
}

func (a *action) unmet(ctx context.Context, x Expectation) (string, error) {
	t, s := a.tab, a.tab.session
	address := s.secrets.Text(t.address())
	// A pattern such as /issues/* would otherwise be met by the form at /issues/new, where the action began.
	stayed := strings.Contains(x.URL, "*") && t.address() == a.startURL
	if x.URL != "" && (stayed || !addressPattern(x.URL, `([?#;]|$)`).MatchString(address)) {
		return fmt.Sprintf("the address is %s, and not a new one that ends in %s", netlog.ShownURL(address), snapshot.Quote(x.URL)), nil
	}
	if x.Request != "" && !locked(s, func() bool { return s.hasWrittenLocked(x.Request) }) {
		return "the page has sent its site no " + x.Request + " request that succeeded", nil
	}
	if unmet, err := a.unmetStatus(ctx, x.Status); unmet != "" || err != nil {
		return unmet, err
	}
	if x.Selector == "" && x.Text == "" {
		return "", nil
	}
	if x.Selector == "" {
		return t.unmetText(ctx, x, nil)
	}
	found, err := t.match(ctx, x.Selector)
	switch {
	case err != nil:
		return "", err
	case x.Count != nil && found.visible != *x.Count, x.Count == nil && x.Text == "" && (found.visible > 0) == x.Gone:
		return fmt.Sprintf("the visible matches of %s number %d", snapshot.Quote(x.Selector), found.visible), nil
	case x.Text == "":
		return "", nil
	}
	return t.unmetText(ctx, x, &found)
}

// noteStatuses keeps the messages that the page shows before an action, none of which can be its answer.
func (a *action) noteStatuses(ctx context.Context) (err error) {
	if a.call.Expect != nil && a.call.Expect.Status != "" {
		a.earlierStatuses, err = a.tab.statuses(ctx)
	}
	return ignoreElementOrPageGone(err)
}

// unmetStatus takes a reworded message for the expected one: the job has been done by then, and a failure would have it done twice.
func (a *action) unmetStatus(ctx context.Context, expected string) (string, error) {
	if expected == "" {
		return "", nil
	}
	unmet, err := a.tab.unmetText(ctx, Expectation{Text: expected}, nil)
	if unmet == "" || err != nil {
		return unmet, err
	}
	shown, err := a.tab.statuses(ctx)
	for _, status := range shown {
		if !slices.Contains(a.earlierStatuses, status) && likeness.IsRewordedStatus(expected, status) {
			a.tab.session.notify(NoticeStatusReworded, "The page said %s, where %s was expected.", snapshot.Quote(status), snapshot.Quote(expected))
			return "", nil
		}
	}
	return unmet, err
}

// unmetText looks for a text on the page, or in some matches.
func (t *tab) unmetText(ctx context.Context, x Expectation, in *matches) (string, error) {
	page, err := t.within(ctx, Target{})
	elements, where := []element{page}, "the page"
	if in != nil {
		elements, where = in.elements, snapshot.Quote(x.Selector)
	}
	shown := false
	for i := 0; i < len(elements) && err == nil && !shown; i++ {
		var walked *walkResult
		if walked, err = elements[i].document.walkWithFrames(ctx, scope{element: elements[i].ID}); err == nil {
			shown = snapshot.Shows(walked.Tokens, x.Text, func(text string) string { return strings.Join(strings.Fields(text), " ") })
		}
	}
	switch quoted := snapshot.Quote(snapshot.Shorten(x.Text, 200)); {
	case shown && x.Gone:
		return where + " still shows " + quoted, nil
	case !shown && (!x.Gone || err != nil):
		return where + " does not show " + quoted, ignoreElementGone(err)
	}
	return "", nil
}

func (s *session) hasWrittenLocked(method string) bool {
	return slices.ContainsFunc(s.requests.Entries, func(r *netlog.Request) bool {
		return r.Method == method && r.Started.After(s.lastAction) && s.isOwnWriteLocked(r) && r.Status > 0 && r.Status < http.StatusBadRequest
	})
}

// addressPattern matches an address that contains a text, in which * stands for anything, and then an expression.
func addressPattern(pattern, then string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + then)
}

package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

const (
	// settleTimeout is how long a reply waits for a page that is there to stop working.
	settleTimeout = 2 * time.Second
	// quietPeriod is how long the DOM must have been unchanged.
	quietPeriod = 16 * time.Millisecond
	// A request that starts this soon after input is the input's doing, even if the page also polls that address.
	promptRequestDelay = 50 * time.Millisecond
	maxRenewals        = 10
)

var errOtherTab = errors.New("another tab became the active one")

// awaitOutcome waits for the page's reaction, and describes it.
func (a *action) awaitOutcome(ctx context.Context, outcome *Outcome) error {
	t := a.tab
	deadline, err := a.awaitSettled(ctx)
	if err != nil {
		return err
	}
	var v *view
	if a.call.Slow && a.sentInput {
		a.reactionTimeout = settleTimeout
	}
	for a.call.Style != replystyle.Quiet || a.call.Slow {
		if v, err = t.readView(ctx); err != nil {
			return err
		}
		active, err := a.awaitReaction(ctx, v, deadline)
		if err != nil {
			return err
		}
		if !active {
			break
		}
		t.session.call.noteSlowReaction()
		if deadline, err = a.settle(ctx, deadline); err != nil {
			return err
		}
	}
	if a.call.Style == replystyle.Quiet {
		v = nil
	}
	return a.report(ctx, outcome, v)
}

// awaitSettled lets the page settle, unless it has just done so. It returns the deadline of any further waiting.
func (a *action) awaitSettled(ctx context.Context) (deadline time.Time, err error) {
	if a.settled.After(a.lastInput) && !locked(a.tab.session, func() bool { return a.activeSinceLocked(a.settled, a.settled) || a.requestedSinceLocked(a.settled) }) {
		return later(a.lastInput.Add(settleTimeout), time.Now()), nil
	}
	if deadline, err = a.settle(ctx, time.Now().Add(settleTimeout)); err == nil {
		a.settled = time.Now()
	}
	return deadline, err
}

// settle waits for the navigation and the requests that the action started, and then for a quiet DOM. It returns the deadline, which a new page renews.
func (a *action) settle(ctx context.Context, deadline time.Time) (time.Time, error) {
	t, s := a.tab, a.tab.session
	for {
		if err := a.awaitPage(ctx); err != nil {
			return deadline, err
		}
		if arrived := locked(s, func() time.Time { return t.loading.arrivedAt }); arrived.After(a.arrival) && arrived.After(a.began) && a.renewals < maxRenewals {
			a.arrival, a.renewals, deadline = arrived, a.renewals+1, time.Now().Add(settleTimeout)
		}
		if _, err := s.await(ctx, deadline, func() (bool, time.Time) {
			until := a.busyUntilLocked(deadline)
			arrived, _ := t.loading.arrivedLocked()
			return !time.Now().Before(until) || !arrived || s.active != t, until
		}); err != nil {
			return deadline, err
		}

		quietFrom := time.Now()
		if locked(s, func() bool { arrived, _ := t.loading.arrivedLocked(); return arrived && s.active == t }) {
			if err := a.awaitQuiet(ctx, deadline); err != nil && !errors.Is(err, errPageReplaced) {
				return deadline, err
			}
		}
		s.mu.Lock()
		arrived, _ := t.loading.arrivedLocked()
		active, elsewhere := a.activeSinceLocked(quietFrom, deadline), s.active != t
		s.mu.Unlock()
		switch {
		case elsewhere:
			return deadline, errOtherTab
		case !active, (arrived || a.renewals == maxRenewals) && !time.Now().Before(deadline):
			return deadline, nil
		}
	}
}

func (a *action) awaitPage(ctx context.Context) error {
	t, s := a.tab, a.tab.session
	deadline := later(a.lastInput, time.Now()).Add(a.navigationTimeout)
	over := func() (bool, time.Time) {
		arrived, again := t.loading.arrivedLocked()
		return arrived || s.active != t, again
	}
	if _, err := s.await(ctx, deadline, func() (bool, time.Time) {
		done, again := over()
		return done || t.loading.parsingLocked(), again
	}); err != nil {
		return err
	}
	if locked(s, t.loading.parsingLocked) {
		t.preloadScript(ctx)
	}
	if done, err := s.await(ctx, deadline, over); err != nil || done {
		return err
	}
	if incoming := locked(s, func() *netlog.Request { return t.loading.incoming }); incoming != nil {
		return a.giveUpOn(incoming.URL)
	}
	return nil
}

func (a *action) giveUpOn(address string) error {
	a.tab.cdp.Post("Page.stopLoading", nil)
	return fault.New(fault.Timeout, "%s did not answer within %s. Try again, or raise timeout_ms.", netlog.ShownURL(address), a.navigationTimeout)
}

// awaitQuiet asks the page, and the frame that was acted in.
func (a *action) awaitQuiet(ctx context.Context, deadline time.Time) error {
	top, err := a.tab.top(ctx)
	if err != nil {
		return err
	}
	documents := []*document{top}
	if d := a.subject.document; d != nil && d.parent != nil {
		documents = append(documents, d)
	}
	expecting := locked(a.tab.session, a.expectsMessagesLocked)
	for _, d := range documents {
		// A page that never rests must not keep the call for so long that it counts as hung.
		if err := d.call(ctx, nil, "quiet", quietPeriod.Milliseconds(), min(time.Until(deadline), settleTimeout).Milliseconds(), expecting); err != nil {
			return err
		}
	}
	return nil
}

// expectsMessagesLocked reports whether anything outside the page's thread may send it a message.
func (a *action) expectsMessagesLocked() bool {
	return a.tab.loading.hasChannel || slices.ContainsFunc(a.tab.session.requests.Entries, func(r *netlog.Request) bool {
		return a.caused(r) && r.Kind != network.ResourceTypeDocument && r.Kind != network.ResourceTypeOther // The tab's icon.
	})
}

// caused reports whether a request is the action's doing, and not a poll.
func (a *action) caused(r *netlog.Request) bool {
	return r.Tab == a.tab.id && r.Started.After(a.began) && (!r.Repeated || r.Started.Sub(a.lastInput).Abs() < promptRequestDelay)
}

// requestedSinceLocked reports whether the action has had the page start a request after a moment.
func (a *action) requestedSinceLocked(moment time.Time) bool {
	return slices.ContainsFunc(a.tab.session.requests.Entries, func(r *netlog.Request) bool { return r.Started.After(moment) && a.caused(r) })
}

// busyUntilLocked says how long the page's present work holds the reply.
func (a *action) busyUntilLocked(deadline time.Time) time.Time {
	t := a.tab
	until := t.popupDue
	for _, r := range t.inFlight {
		if a.caused(r) {
			until = later(until, r.AwaitedUntil(deadline, t.loading.loaded))
		}
	}
	for _, began := range t.loading.frames {
		if began.After(a.began) {
			until = later(until, began.Add(frameTimeout))
		}
	}
	for _, d := range t.session.downloads {
		if d.State == downloading && d.began.After(a.began) {
			until = deadline
		}
	}
	return until
}

// activeSinceLocked reports whether the page has work in hand, or has finished some whose effect may be yet to show.
func (a *action) activeSinceLocked(moment, deadline time.Time) bool {
	t := a.tab
	if arrived, _ := t.loading.arrivedLocked(); !arrived || t.loading.arrivedAt.After(moment) || time.Now().Before(a.busyUntilLocked(deadline)) {
		return true
	}
	return slices.ContainsFunc(t.session.requests.Entries, func(r *netlog.Request) bool {
		return r.Ended.After(moment) && a.caused(r) && !r.AwaitedUntil(deadline, true).IsZero()
	})
}

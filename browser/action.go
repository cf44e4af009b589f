package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

// action is one attempt to change a page.
type action struct {
	call Call
	tab  *tab
	// deadline ends the wait for an element to be ready.
	deadline time.Time
	// navigationTimeout bounds the wait for a page that the action leads to.
	navigationTimeout time.Duration

	// began is when the first input was sent, and lastInput the latest. They are zero while nothing has been done.
	began, lastInput time.Time
	// startURL is the tab's address before it.
	startURL        string
	earlierStatuses []string
	// sentInput is set once the pointer or the keyboard has been used.
	sentInput bool
	// settled is when the page last came to rest.
	settled  time.Time
	summary  string
	selector string
	// subject is the element that was acted on, if any.
	subject element
	touched []Touch
	// reactionTimeout is how long a page that shows no reaction gets to show one.
	reactionTimeout time.Duration
	// hasHiddenChange is set when the summary tells of a change that the page's lines don't show.
	hasHiddenChange bool
	// onlyWaits is set if it does nothing to the page, where a person may still be typing.
	onlyWaits bool
	// wantsPage asks for the whole page in the reply, changed or not.
	wantsPage bool
	// afterwards may add to the outcome, or replace its page, once the page has settled.
	afterwards func(context.Context, *Outcome) error
	// arrival is that of the latest page that renewed the wait, and renewals counts them: pages can redirect for ever.
	arrival  time.Time
	renewals int
}

// act does something on the active tab, lets the page react, and tells what came of it.
func (h Handle) act(ctx context.Context, do func(context.Context, *action) error) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		outcome, err = h.actOn(ctx, t, do)
		return err
	})
	return outcome, err
}

func (h Handle) newAction(t *tab) *action {
	options := h.browser.options
	return &action{call: h.call, tab: t, deadline: time.Now().Add(h.timeout(options.ActionTimeout)), navigationTimeout: options.NavigationTimeout}
}

func (h Handle) actOn(ctx context.Context, t *tab, do func(context.Context, *action) error) (Outcome, error) {
	if err := h.call.check(); err != nil {
		return Outcome{}, err
	}
	t.endTyping(ctx)
	s, a := t.session, h.newAction(t)
	s.update(func() { s.acting, t.chooser = true, nil })
	defer s.update(func() { s.acting = false })

	if gap := time.Until(t.lastTap.Add(doubleTapGap)); gap > 0 && h.call.Step == steplog.Action {
		_ = pause(ctx, gap) // What follows sees a cancellation.
	}
	a.startURL = t.address()
	err := t.runInterruptible(ctx, func(ctx context.Context) error {
		if err := a.prepareForSlowPage(ctx); err != nil {
			return err
		}
		if err := a.noteStatuses(ctx); err != nil {
			return err
		}
		return do(ctx, a)
	})
	if err != nil && (a.began.IsZero() || !isConsequence(err)) {
		return Outcome{}, err
	}
	return a.finish(ctx)
}

// isConsequence reports whether an error is only the page reacting to input, by a dialog or by leaving.
func isConsequence(err error) bool {
	return fault.CodeOf(err) == fault.DialogOpen || errors.Is(err, errPageReplaced) || errors.Is(err, errTabClosed) || errors.Is(err, errOtherTab)
}

// isNavigating reports whether the page is on its way out, and so would answer only once the next one has come.
func (a *action) isNavigating() bool {
	return locked(a.tab.session, func() bool { arrived, _ := a.tab.loading.arrivedLocked(); return !arrived })
}

// begin says what is about to be done. From here on, the reply is about its effects.
func (a *action) begin(format string, args ...any) {
	a.tab.allowDownloads()
	a.beginPassive(format, args...)
}

// beginPassive is begin for an action that asks the page for nothing, such as a scroll, and so for no download.
func (a *action) beginPassive(format string, args ...any) {
	a.summary, a.lastInput = fmt.Sprintf(format, args...), time.Now()
	if a.began.IsZero() {
		a.began = a.lastInput
	}
	if a.tab != nil && !a.onlyWaits {
		s := a.tab.session
		s.update(func() {
			s.lastAction = a.began
			s.setPersonInControlLocked(false)
		})
	}
}

// find locates the element that the action is about.
func (a *action) find(ctx context.Context, target Target) (element, error) {
	e, err := a.tab.locate(ctx, target, a.deadline)
	if err != nil {
		return e, err
	}
	a.subject = e
	a.touch(Targeted, e)
	if a.call.Style == replystyle.WithSelectors {
		a.selector, err = e.durableSelector(ctx)
	}
	return e, err
}

// reach finds a target, and waits until it can take input.
func (a *action) reach(ctx context.Context, target Target, needs requirements) (hitPoint, error) {
	e, err := a.find(ctx, target)
	if err != nil {
		return hitPoint{}, err
	}
	return a.aim(ctx, e, needs)
}

// finish follows the action to wherever it led: another document, another tab, or a dialog.
func (a *action) finish(ctx context.Context) (Outcome, error) {
	s := a.tab.session
	var outcome Outcome
	var unmet string
	var err error
	for range 10 {
		t := locked(s, func() *tab { return s.active })
		// A tab may close as an action's effect, but one that crashed has no outcome to tell.
		if lost := context.Cause(a.tab.ctx); lost != nil && !errors.Is(lost, errTabClosed) {
			err = lost
			break
		}
		if t == nil {
			err = nil
			break
		}
		if t != a.tab {
			a.tab, a.subject, a.wantsPage, a.afterwards, a.settled = t, element{}, true, nil, time.Time{}
		}
		outcome = Outcome{}
		err = t.runInterruptible(ctx, func(ctx context.Context) (err error) {
			if unmet, err = a.awaitExpected(ctx); err != nil {
				return err
			}
			return a.awaitOutcome(ctx, &outcome)
		})
		if err == nil && unmet != "" {
			err = fault.New(fault.NoEffect, "What was expected did not come: %s.", unmet)
		} else if a.call.Expect != nil && fault.CodeOf(err) == fault.DialogOpen {
			err = fault.New(fault.NoEffect, "What was expected could not be checked. %w", err)
		}
		if !errors.Is(err, errPageReplaced) && !errors.Is(err, errTabClosed) && !errors.Is(err, errOtherTab) {
			break
		}
	}
	s.watchSignIn(ctx, a)
	s.filmOutcome(ctx, false)
	if err != nil && fault.CodeOf(err) != fault.DialogOpen && !errors.Is(err, errTabClosed) {
		if a.summary != "" {
			err = prefixed(err, "%s Then:", a.summary)
		}
		return Outcome{}, err
	}
	step := &outcome.Step
	step.Operation, step.Arguments, step.Summary, step.Elements = a.call.Operation, a.call.Arguments, a.summary, a.touched
	outcome.Selector = a.selector
	s.addSessionState(&outcome)
	s.call.noteOutcome(outcome, a)
	return outcome, nil
}

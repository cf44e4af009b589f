package browser

import (
	"context"
	"errors"
	"strings"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// idleAfter is how long no request must have run for the network to count as idle.
const idleAfter = 500 * time.Millisecond

// wait polls a condition, and then tells what changed meanwhile. Its words say what holds once it is met.
func (h Handle) wait(ctx context.Context, words string, met func(context.Context, *action) (bool, error)) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		start, limit := time.Now(), h.timeout(h.browser.options.NavigationTimeout/3)
		var done bool
		err := a.tab.poll(ctx, start.Add(limit), func() (_ bool, err error) {
			done, err = met(ctx, a)
			return done, err
		})
		if err != nil {
			return err
		}
		if !done {
			return fault.New(fault.Timeout, "After %s it is still not so that %s. Raise timeout_ms, or %s.%s", limit, words,
				advice("take a snapshot", "check the steps before this one"), a.tab.recentChanges(ctx))
		}
		a.onlyWaits = true
		a.beginPassive("Now %s.", words)
		return nil
	})
}

// WaitFor waits until an element is visible, or until it is hidden or gone.
func (h Handle) WaitFor(ctx context.Context, target Target, visible bool) (Outcome, error) {
	ref, err := target.ref()
	if err != nil {
		return Outcome{}, err
	}
	words := snapshot.Quote(target.Selector)
	if ref != "" {
		words = ref
	}
	state := " is hidden"
	if visible {
		state = " is visible"
	}
	return h.wait(ctx, words+state, func(ctx context.Context, a *action) (bool, error) {
		if ref == "" {
			found, err := a.tab.match(ctx, target.Selector)
			return (found.visible > 0) == visible, err
		}
		e, _, err := a.tab.describeRef(ctx, ref)
		var showing bool
		if err == nil {
			a.tab.session.call.noteElement(ctx, target, e)
			err = e.call(ctx, &showing, "isShowing")
		}
		if visible && fault.CodeOf(err) == fault.StaleRef {
			return false, a.tab.staleRef(ctx, ref)
		}
		return showing == visible, ignoreElementOrPageGone(err)
	})
}

// WaitForURL waits until the tab's address contains a text, in which * stands for anything.
func (h Handle) WaitForURL(ctx context.Context, pattern string) (Outcome, error) {
	matcher := addressPattern(pattern, "")
	return h.wait(ctx, "the address has "+snapshot.Quote(snapshot.Shorten(pattern, 200)), func(_ context.Context, a *action) (bool, error) {
		return matcher.MatchString(a.tab.session.secrets.Text(a.tab.address())), nil
	})
}

// WaitForNetworkIdle waits until the tab has made no request for half a second. Streams and polls don't count.
func (h Handle) WaitForNetworkIdle(ctx context.Context) (Outcome, error) {
	return h.wait(ctx, "the network is idle", func(_ context.Context, a *action) (bool, error) {
		t := a.tab
		return locked(t.session, func() bool {
			for _, r := range t.session.requests.Entries {
				busy := t.inFlight[r.ID] == r || time.Since(r.Ended) < idleAfter
				if r.Tab == t.id && busy && !r.Repeated && !r.IsEndless() {
					return false
				}
			}
			return true
		}), nil
	})
}

// WaitForText waits until a text can be seen on the page, or can't any more.
func (h Handle) WaitForText(ctx context.Context, text string, gone bool) (Outcome, error) {
	wanted := folded(text)
	if wanted == "" {
		return Outcome{}, fault.New(fault.InvalidArgument, "Give the text to wait for.")
	}
	quoted := snapshot.Quote(snapshot.Shorten(text, 200))
	words := "the page shows " + quoted
	if gone {
		words = quoted + " is gone"
	}
	return h.wait(ctx, words, func(ctx context.Context, a *action) (bool, error) {
		page, err := a.tab.walkPart(ctx, Target{})
		if err != nil {
			return false, err
		}
		return snapshot.Shows(page.Tokens, wanted, folded) != gone, nil
	})
}

func folded(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// Wait lets time pass, and tells what changed meanwhile.
func (h Handle) Wait(ctx context.Context, length time.Duration) (Outcome, error) {
	idle := Outcome{Step: Step{Summary: "Waited " + length.String() + "."}}
	// An error for the missing page would take the notices with it, such as why the last tab closed.
	if s := h.browser.find(h.name); s != nil && locked(s, func() bool { return s.active == nil && s.engine != nil }) {
		err := pause(ctx, length)
		s.addSessionState(&idle)
		return idle, err
	}
	outcome, err := h.act(ctx, func(ctx context.Context, a *action) error {
		if err := pause(ctx, length); err != nil {
			return err
		}
		a.onlyWaits = true
		a.beginPassive("Waited %s.", length)
		return nil
	})
	if errors.Is(err, errNoPage) {
		return idle, pause(ctx, length)
	}
	return outcome, err
}

package browser

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/netlog"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
)

const (
	blankPage = "about:blank"
	// leaveTimeout is how long the old page gets to show that it is alive.
	leaveTimeout = 3 * time.Second
)

// Navigate opens an address in the active tab.
func (h Handle) Navigate(ctx context.Context, address string) (Outcome, error) {
	return h.open(ctx, address, mayReplaceTab, (*session).usableTab)
}

func (h Handle) open(ctx context.Context, address string, active departure, pick func(*session, context.Context) (*tab, error)) (outcome Outcome, err error) {
	if address, err = h.browser.checkAddress(address); err != nil {
		return outcome, err
	}
	// The browser would look the name up before its request is paused.
	if err := egress.FenceFrom(ctx).Check(hostOf(address)); err != nil && address != blankPage {
		return outcome, err
	}
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		defer s.dismissDialogs(active)()
		t, err := pick(s, ctx)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		navigate := func(ctx context.Context, a *action) error {
			a.navigationTimeout = h.timeout(a.navigationTimeout)
			return a.navigate(ctx, address)
		}
		if outcome, err = h.actOn(ctx, t, navigate); !errors.Is(err, errDialogLoop) {
			return err
		}
		if t, err = s.replaceTab(ctx, t, "kept opening dialogs"); err == nil {
			outcome, err = h.actOn(ctx, t, navigate)
		}
		return err
	})
	return outcome, err
}

// checkAddress completes an address as a person would mean it, and refuses one that the guard would.
func (b *Browser) checkAddress(address string) (string, error) {
	if strings.TrimSpace(address) == blankPage {
		return blankPage, nil
	}
	u, err := egress.ParseURL(address)
	if err != nil {
		return "", err
	}
	return u.String(), b.options.Guard.CheckURL(u)
}

// usableTab is the active tab or, if there is none or its page is stuck, a new one.
func (s *session) usableTab(ctx context.Context) (*tab, error) {
	t := locked(s, func() *tab { return s.active })
	if t == nil {
		return s.openTab(ctx)
	}
	if locked(s, t.heldByDialogsLocked) {
		return s.replaceTab(ctx, t, "kept opening dialogs")
	}
	if locked(s, func() bool { return t.loading.incoming != nil }) {
		return t, nil // The browser holds commands back until that page comes.
	}
	err := t.runInterruptible(ctx, func(ctx context.Context) error {
		return t.runCommands(ctx, t.cdp, leaveTimeout, func(ctx context.Context) error {
			_, err := t.cdp.Runtime.Evaluate(ctx, runtime.NewEvaluateArgs("0"))
			return err
		})
	})
	switch {
	case errors.Is(err, errPageHung):
		return s.replaceTab(ctx, t, "had stopped answering")
	case errors.Is(err, errDialogLoop):
		return s.replaceTab(ctx, t, "kept opening dialogs")
	case t.ctx.Err() != nil || t.engine.dead():
		return s.openTab(ctx)
	}
	return t, nil
}

func (s *session) replaceTab(ctx context.Context, stuck *tab, why string) (*tab, error) {
	stuck.close(errTabClosed)
	s.notify(NoticeTabOpened, "Tab %s %s, so a new one took its place.", stuck.id, why)
	return s.openTab(ctx)
}

func (a *action) navigate(ctx context.Context, address string) error {
	t, s := a.tab, a.tab.session
	if locked(s, func() bool { return t.loading.incoming != nil }) {
		// A second navigation to the same address would only join the first, which may never be answered.
		t.cdp.Post("Page.stopLoading", nil)
	}
	a.leave()
	// Once the navigation has begun, this would come only after the page's first scripts.
	s.update(func() { t.consoles[t.cdp].listenLocked(isLocal(address)) })
	waiting, cancel := context.WithTimeout(ctx, a.navigationTimeout)
	defer cancel()
	var started struct{ ErrorText string }
	err := t.cdp.Post("Page.navigate", page.NewNavigateArgs(address).SetTransitionType(page.TransitionTypeTyped)).Wait(waiting, &started)
	switch {
	case err != nil && ctx.Err() == nil && waiting.Err() != nil:
		return a.giveUpOn(address)
	case err != nil || started.ErrorText != netlog.Aborted:
		return err
	}
	s.update(func() { t.loading.intentUntil = time.Time{} })
	downloading, err := s.until(ctx, intentTimeout, func() bool {
		return t.loading.incoming != nil || (len(s.downloads) > 0 && s.downloads[len(s.downloads)-1].began.After(a.began))
	})
	if err == nil && !downloading {
		return fault.New(fault.NavigationFailed, "%s gave no page to show, so the tab stayed where it was. %s", netlog.ShownURL(address),
			advice("Try http_request to see its answer.", "browser.requests shows its answer."))
	}
	a.wantsPage = false
	return err
}

// Back goes to the previous page in the tab's history.
func (h Handle) Back(ctx context.Context) (Outcome, error) { return h.travel(ctx, -1, "earlier") }

// Forward goes to the next page in the tab's history.
func (h Handle) Forward(ctx context.Context) (Outcome, error) { return h.travel(ctx, 1, "later") }

func (h Handle) travel(ctx context.Context, step int, which string) (Outcome, error) {
	return h.actToLeave(ctx, func(ctx context.Context, a *action) error {
		entry, found, err := a.tab.historyEntry(ctx, step)
		if err != nil {
			return err
		} else if !found {
			return fault.New(fault.NotFound, "This tab has no %s page. Use %s.", which, tool("browser_navigate", "goto"))
		}
		a.leave()
		return a.tab.cdp.Page.NavigateToHistoryEntry(ctx, page.NewNavigateToHistoryEntryArgs(entry))
	})
}

// historyEntry finds the page that lies some steps from the present one. The blank page that a tab starts with is none.
func (t *tab) historyEntry(ctx context.Context, step int) (id int, found bool, err error) {
	history, err := t.cdp.Page.GetNavigationHistory(ctx)
	if err != nil {
		return 0, false, err
	}
	to := history.CurrentIndex + step
	if to < 0 || to >= len(history.Entries) || (to == 0 && history.Entries[0].URL == blankPage) {
		return 0, false, nil
	}
	return history.Entries[to].ID, true, nil
}

// Reload loads the tab's page again.
func (h Handle) Reload(ctx context.Context) (Outcome, error) {
	return h.actToLeave(ctx, func(ctx context.Context, a *action) error {
		a.leave()
		return a.tab.cdp.Page.Reload(ctx, nil)
	})
}

// actToLeave is act for an action that leaves the page, which the page's dialogs must not prevent.
func (h Handle) actToLeave(ctx context.Context, do func(context.Context, *action) error) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		defer t.session.dismissDialogs(leavesPage)()
		outcome, err = h.actOn(ctx, t, do)
		return err
	})
	return outcome, err
}

// leave readies the action for a navigation of our own making.
func (a *action) leave() {
	a.beginPassive("")
	a.wantsPage = true
	t := a.tab
	t.session.update(func() {
		t.loading.expectLocked()
		t.allowance = t.session.browser.options.unaskedAllowance()
	})
}

package browser

import (
	"context"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/internal/fault"
)

// The browser's own controls, for a person who has only a picture of the page. None waits for a page to load: they see it come.

// controls are the inputs that go to the browser, and not to the page.
var controls = map[string]func(*tab, context.Context, Input) error{
	"navigate":   (*tab).personNavigates,
	"back":       (*tab).personTravels,
	"forward":    (*tab).personTravels,
	"reload":     (*tab).personReloads,
	"new_tab":    (*tab).personOpensTab,
	"switch_tab": (*tab).personSwitchesTab,
	"close_tab":  (*tab).personClosesTab,
}

// control ends what the person was doing in the page, so that its step comes first.
func (t *tab) control(ctx context.Context, in Input) error {
	if in.Type != "close_tab" && locked(t.session, t.session.tabWithDialogLocked) != nil {
		return errAnswerDialog
	}
	if locked(t.session, t.answersLocked) {
		t.endTyping(ctx)
		t.session.catchUpWithPerson(ctx, false)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return controls[in.Type](t, ctx, in)
}

// leaveByPerson makes a step of a navigation that is about to start.
func (t *tab) leaveByPerson(operation string, arguments map[string]any) {
	t.session.update(func() {
		t.addOwnStepLocked(reportedStep{Operation: operation, Arguments: arguments, navigates: true})
		t.loading.expectLocked()
		t.allowance = t.session.browser.options.unaskedAllowance()
	})
}

func (t *tab) personNavigates(_ context.Context, in Input) error {
	s := t.session
	address, err := s.browser.checkAddress(in.Text)
	if err != nil {
		return err
	}
	if err := s.fence.Load().Check(hostOf(address)); err != nil && address != blankPage {
		return err
	}
	t.leaveByPerson("browser_navigate", map[string]any{"url": address})
	t.cdp.Post("Page.navigate", page.NewNavigateArgs(address).SetTransitionType(page.TransitionTypeTyped))
	return nil
}

func (t *tab) personTravels(ctx context.Context, in Input) error {
	step, which := 1, "later"
	if in.Type == "back" {
		step, which = -1, "earlier"
	}
	entry, found, err := t.historyEntry(ctx, step)
	if err != nil {
		return err
	} else if !found {
		return fault.New(fault.NotFound, "This tab has no %s page.", which)
	}
	t.leaveByPerson("browser_"+in.Type, nil)
	t.cdp.Post("Page.navigateToHistoryEntry", page.NewNavigateToHistoryEntryArgs(entry))
	return nil
}

func (t *tab) personReloads(context.Context, Input) error {
	t.leaveByPerson("browser_reload", nil)
	t.cdp.Post("Page.reload", nil)
	return nil
}

func (t *tab) personOpensTab(ctx context.Context, _ Input) error {
	s := t.session
	if err := s.checkRoomForTab(); err != nil {
		return err
	}
	s.update(func() { t.addOwnStepLocked(reportedStep{Operation: "browser_tab_new", navigates: true}) })
	_, err := s.createTab(ctx)
	return err
}

func (t *tab) personSwitchesTab(_ context.Context, in Input) error {
	s := t.session
	next, err := s.tabNamed(in.Tab)
	if err != nil {
		return err
	}
	s.update(func() {
		t.addOwnStepLocked(reportedStep{Operation: "browser_tab_switch", Arguments: map[string]any{"tab": next.id}, Moves: true})
		s.active = next
	})
	next.cdp.Post("Page.bringToFront", nil)
	return nil
}

func (t *tab) personClosesTab(_ context.Context, in Input) error {
	s := t.session
	closing, err := s.tabNamed(in.Tab)
	if err != nil {
		return err
	}
	if locked(s, func() bool { return s.handoff != "" && len(s.tabs) == 1 }) {
		return fault.New(fault.Conflict, "The last tab stays open, as a program waits for it. Go to another address, or press Done.")
	}
	s.update(func() {
		t.addOwnStepLocked(reportedStep{Operation: "browser_tab_close", Arguments: map[string]any{"tab": closing.id}, Moves: true})
	})
	closing.close(errTabClosed)
	return nil
}

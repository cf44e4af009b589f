package browser

import (
	"cmp"
	"context"
	"strings"

	"spyglass/browser/netlog"
	"spyglass/internal/fault"
)

// TabInfo describes an open tab.
type TabInfo struct {
	ID     string `json:"id"`
	URL    string `json:"url" doc:"Untrusted text from the web."`
	Title  string `json:"title" doc:"Untrusted text from the web."`
	Active bool   `json:"active"`
	Dialog bool   `json:"dialog,omitempty" doc:"Whether a dialog is open in it."`
}

// Tabs lists the session's tabs. It skips the queue, and asks the browser, not the pages, so it works while they are blocked.
func (h Handle) Tabs(ctx context.Context) ([]TabInfo, error) {
	infos := []TabInfo{}
	s := h.browser.find(h.name)
	if s == nil {
		return infos, nil
	}
	titles := map[string]string{}
	if e := locked(s, func() *engine { return s.engine }); e != nil {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		targets, err := e.conn.Root.Target.GetTargets(ctx, nil)
		if err != nil && !detached(err) {
			return nil, err
		} else if err == nil {
			for _, info := range targets.TargetInfos {
				titles[string(info.TargetID)] = info.Title
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tabs {
		infos = append(infos, TabInfo{ID: t.id, URL: netlog.ShownURL(t.url), Title: titles[string(t.target)], Active: t == s.active, Dialog: t.dialog != nil})
	}
	return infos, nil
}

func (t TabInfo) String() string {
	text := heading(t.Title, t.URL, t.ID)
	if t.Active {
		text += " (active)"
	}
	if t.Dialog {
		text += " (dialog open)"
	}
	return text
}

// NewTab opens a tab, at an address or blank, and makes it the active one.
func (h Handle) NewTab(ctx context.Context, address string) (Outcome, error) {
	return h.open(ctx, cmp.Or(address, blankPage), keepsPage, (*session).openTab)
}

// SwitchTab makes a tab the active one, and shows it.
func (h Handle) SwitchTab(ctx context.Context, id string) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, active *tab) error {
		s := active.session
		t, err := s.tabNamed(id)
		if err != nil {
			return err
		}
		s.update(func() { s.active = t })
		t.cdp.Post("Page.bringToFront", nil)
		a := h.newAction(t)
		a.beginPassive("Switched to tab %s.", t.id)
		a.wantsPage = true
		outcome, err = a.finish(ctx)
		return err
	})
	return outcome, err
}

// CloseTab closes a tab, whatever its page thinks of that.
func (h Handle) CloseTab(ctx context.Context, id string) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(_ context.Context, active *tab) error {
		s := active.session
		t, err := s.tabNamed(id)
		if err != nil {
			return err
		}
		t.close(errTabClosed)
		outcome.Step.Summary = "Closed tab " + t.id + "." + locked(s, s.activeTabTextLocked)
		s.addSessionState(&outcome)
		return nil
	})
	return outcome, err
}

func (s *session) tabNamed(id string) (*tab, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []string
	for _, t := range s.tabs {
		if t.id == id || t.id == "t"+id {
			return t, nil
		}
		ids = append(ids, t.id)
	}
	return nil, fault.New(fault.NotFound, "There is no tab %.20q. The open ones are %s.", id, strings.Join(ids, ", "))
}

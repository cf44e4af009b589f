package browser

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
	"spyglass/browser/emulate"
	"spyglass/browser/netlog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

// adopt makes a tab of a new page target, unless it is none of ours.
func (s *session) adopt(e *engine, event *target.AttachedToTargetReply) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wakeLocked()
	info := event.TargetInfo
	var opener *tab
	if info.OpenerID != nil {
		opener = s.findTabLocked(func(t *tab) bool { return t.target == *info.OpenerID })
	}
	requested := s.opening && info.OpenerID == nil && info.URL == blankPage
	if shared := e.process == nil && s.contextID == ""; s.engine != e || info.Subtype != nil || (shared && opener == nil && !requested) {
		return false
	}
	if !requested && len(s.tabs) >= s.browser.options.MaxTabs {
		s.notifyLocked(NoticeTabClosed, "A new tab was closed, since SPYGLASS_MAX_TABS (%d) are open. Close some with %s.", len(s.tabs), tool("browser_tab_close", "closeTab"))
		s.surplusTab = info.TargetID
		e.conn.Root.Post("Target.closeTarget", target.NewCloseTargetArgs(info.TargetID))
		return false
	}

	s.lastTab++
	t := &tab{
		session: s, engine: e, id: "t" + strconv.Itoa(s.lastTab), target: info.TargetID, opener: opener, url: blankPage,
		documents: map[page.FrameID]*document{}, frames: map[page.FrameID]bool{}, remoteFrames: map[page.FrameID]*devtools.Session{},
		inFlight: map[network.RequestID]*netlog.Request{}, sockets: map[network.RequestID]*netlog.Request{}, polls: netlog.Polls{},
		consoles: map[*devtools.Session]*consoleSource{},
	}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.cdp = e.conn.Attach(event.SessionID, s.name, t.handlers)
	t.running = t.setUpLocked(t.cdp, emulate.Tab, opener != nil && isLocal(opener.url))
	s.tabs = append(s.tabs, t)
	s.publish(activity.TabOpened, "Tab opened", map[string]any{"tab": t.id})

	switch {
	case requested:
		s.opening, s.active = false, t
	case s.acting || s.active == nil || s.personJustActedLocked():
		s.active = t
		t.loading.expectLocked()
		s.notifyLocked(NoticeTabOpened, "A new tab, %s, opened and is now the active one.", t.id)
	default:
		s.notifyLocked(NoticeTabOpened, "A new tab, %s, opened in the background. %s goes to it.", t.id, tool("browser_tab_switch", "switchTab"))
	}
	for _, other := range s.tabs {
		other.popupDue = time.Time{}
	}
	return true
}

// openTab opens a blank tab, and makes it the active one.
func (s *session) openTab(ctx context.Context) (*tab, error) {
	if err := s.checkRoomForTab(); err != nil {
		return nil, err
	}
	return s.createTab(ctx)
}

func (s *session) checkRoomForTab() error {
	if open := locked(s, func() int { return len(s.tabs) }); open >= s.browser.options.MaxTabs {
		return fault.New(fault.Busy, "%d tabs are open, which is SPYGLASS_MAX_TABS. Close one with %s.", open, tool("browser_tab_close", "closeTab"))
	}
	return nil
}

// createTab is openTab without the limit.
func (s *session) createTab(ctx context.Context) (*tab, error) {
	e, err := s.start(ctx)
	if err != nil {
		return nil, err
	}
	args := target.NewCreateTargetArgs(blankPage)
	if s.contextID != "" {
		args.SetBrowserContextID(s.contextID)
	}
	defer s.update(func() { s.opening = false })
	// The tab comes even if the caller hangs up. Left half made, it would be taken for the one that the next call asks for.
	ctx, cancel := cancelledWith(context.WithoutCancel(ctx), s.ctx)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if t := s.adoptSpareTab(ctx, e); t != nil {
		return t, nil
	}
	s.update(func() { s.opening = true })
	created, err := e.conn.Root.Target.CreateTarget(ctx, args)
	if err != nil {
		return nil, err
	}
	var t *tab
	_, err = s.until(ctx, answerTimeout, func() bool {
		t = s.findTabLocked(func(t *tab) bool { return t.target == created.TargetID })
		return t != nil || s.engine != e
	})
	if err != nil || t == nil {
		return nil, cmp.Or(err, errBrowserCrashed)
	}
	// A navigation that overtakes the set-up loses its events, and can crash the renderer.
	return t, t.running.Wait(ctx, nil)
}

func (s *session) findTabLocked(matches func(*tab) bool) *tab {
	if at := slices.IndexFunc(s.tabs, matches); at >= 0 {
		return s.tabs[at]
	}
	return nil
}

func (s *session) tabDetached(id target.SessionID) {
	s.update(func() {
		if t := s.findTabLocked(func(t *tab) bool { return t.cdp.ID == id }); t != nil {
			s.dropTabLocked(t, errTabClosed)
			s.notifyLocked(NoticeTabClosed, "Tab %s closed itself.%s", t.id, s.activeTabTextLocked())
		}
		s.renewEmulationLocked()
	})
}

func (s *session) activeTabTextLocked() string {
	if s.active == nil {
		return " No tab is open."
	}
	return " The active tab is " + s.active.id + "."
}

// dropTabLocked forgets a tab. Its opener, or else the newest, takes its place.
func (s *session) dropTabLocked(t *tab, why error) {
	if t.ctx.Err() != nil {
		return
	}
	t.cancel(why)
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
	for _, frame := range t.remoteFrames {
		t.engine.conn.Detach(frame.ID)
		s.forgetWorkersLocked(t.engine, frame.ID)
	}
	s.forgetWorkersLocked(t.engine, t.cdp.ID)
	if s.active == t {
		if s.active = s.findTabLocked(func(other *tab) bool { return other == t.opener }); s.active == nil && len(s.tabs) > 0 {
			s.active = s.tabs[len(s.tabs)-1]
		}
	}
	if len(s.tabs) == 0 && s.engine != nil && s.contextID == "" {
		s.engine.keepWindow()
	}
	s.publish(activity.TabClosed, "Tab closed", map[string]any{"tab": t.id})
}

func (s *session) dropTabsLocked(why error) {
	for _, t := range slices.Clone(s.tabs) {
		s.dropTabLocked(t, why)
	}
	s.wakeLocked()
}

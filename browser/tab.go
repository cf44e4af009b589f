package browser

import (
	"context"
	"errors"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// answerTimeout is how long a page may keep its thread before it counts as hung.
const answerTimeout = 10 * time.Second

var (
	errTabClosed  = fault.New(fault.NotFound, "The tab closed. See %s, or navigate to open another.", tool("browser_tab_list", "tabs"))
	errTabCrashed = fault.New(fault.BrowserCrashed, "The page crashed, and its tab was closed. Navigate to open another.")
	errPageHung   = fault.New(fault.Timeout, "The page stopped answering, so its script was interrupted. Try again, or navigate elsewhere.")
)

// tab is a page target, with its frames.
type tab struct {
	session *session
	engine  *engine
	id      string
	target  target.ID
	cdp     *devtools.Session
	opener  *tab
	// running is answered once the tab is set up.
	running *devtools.Pending
	// ctx ends, with the reason, when the tab is gone.
	ctx    context.Context //nolint:containedctx // Losing the tab cancels its operations.
	cancel context.CancelCauseFunc

	// The session's lock guards these.
	url       string
	loading   loading
	documents map[page.FrameID]*document
	// frames are all the inner ones.
	frames map[page.FrameID]bool
	// remoteFrames have a process, and so a CDP session, of their own.
	remoteFrames map[page.FrameID]*devtools.Session
	inFlight     map[network.RequestID]*netlog.Request
	sockets      map[network.RequestID]*netlog.Request
	polls        netlog.Polls
	// consoles are those of the tab and its remote frames.
	consoles map[*devtools.Session]*consoleSource
	// offline is set for a tab whose every request gets an empty page.
	offline bool
	dialog  *Dialog
	// dismissing is how the page's dialogs are treated while the session navigates.
	dismissing dismissal
	// allowance is nil until a call or a download gives the tab one of its own.
	allowance *allowance
	chooser   *chooser
	dragged   *dragData
	// lastUncaught is the latest uncaught error that we know of.
	lastUncaught ConsoleMessage
	// popupDue is when a tab that the page has asked for is no longer waited for.
	popupDue time.Time
	// interrupt cuts short the operation that is using the tab.
	interrupt  context.CancelCauseFunc
	screencast screencast

	watch personWatch

	// These belong to whoever has the session's turn, so they need no lock.
	shown   shownView
	lastTap time.Time
}

// shownView is the page as the caller last saw it.
type shownView struct {
	page     *snapshot.Page
	document *document
	url      string
}

func (t *tab) mainFrame() page.FrameID { return page.FrameID(t.target) }

func (t *tab) closeTarget() {
	t.engine.conn.Root.Post("Target.closeTarget", target.NewCloseTargetArgs(t.target))
}

// closeTabs closes tabs, and waits until they are gone.
func closeTabs(ctx context.Context, tabs []*tab) {
	for _, t := range tabs {
		t.closeTarget()
	}
	for _, t := range tabs {
		select {
		case <-t.cdp.Done():
		case <-ctx.Done():
		}
	}
}

// close closes the tab, whatever its page thinks of that.
func (t *tab) close(why error) {
	t.session.update(func() { t.session.dropTabLocked(t, why) })
	t.closeTarget()
}

// runInterruptible runs work with a context that ends when the tab goes or a dialog opens.
func (t *tab) runInterruptible(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := cancelledWith(ctx, t.ctx)
	defer cancel()
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)

	s := t.session
	if err := locked(s, func() error { t.interrupt = interrupt; return s.dialogErrorLocked() }); err != nil {
		return err
	}
	began := time.Now()
	err := work(ctx)
	if detached(err) || errors.Is(err, errPageReplaced) {
		// A command fails just before the event that says why.
		_, _ = s.until(ctx, 100*time.Millisecond, func() bool { return t.ctx.Err() != nil || (!detached(err) && t.loading.arrivedAt.After(began)) })
		if t.ctx.Err() != nil {
			return context.Cause(t.ctx)
		}
	}
	return causeOf(ctx, err)
}

// runCommands runs commands that the page's thread must answer. If it is stuck in a
// script, that is interrupted. While a navigation is pending the browser holds
// commands back, which is no fault of the page's.
func (t *tab) runCommands(ctx context.Context, cdpSession *devtools.Session, limit time.Duration, commands func(context.Context) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	watchdog := time.AfterFunc(limit, func() {
		incoming := locked(t.session, func() *netlog.Request { return t.loading.incoming })
		if incoming != nil {
			giveUp(fault.New(fault.Timeout, "The tab is still waiting for %s. Try again, or navigate elsewhere.", netlog.ShownURL(incoming.URL)))
			return
		}
		cdpSession.Post("Runtime.terminateExecution", nil)
		giveUp(errPageHung)
	})
	defer watchdog.Stop()
	return causeOf(ctx, commands(ctx))
}

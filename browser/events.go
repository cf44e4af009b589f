package browser

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
	inpage "spyglass/browser/page"
)

const mostOrigins = 200

type dragData = input.DragData

func autoAttach(types ...string) *target.SetAutoAttachArgs {
	var filter target.Filter
	for _, kind := range types {
		filter = append(filter, target.FilterEntry{Type: &kind})
	}
	return target.NewSetAutoAttachArgs(true, true).SetFlatten(true).SetFilter(filter)
}

// setUp prepares a paused tab or remote frame, and lets it run. Runtime stays
// off, since a page can tell when it is on. The session's lock must be held.
func (t *tab) setUp(c *devtools.Session, isTab bool) *devtools.Pending {
	c.Post("Page.enable", nil)
	c.Post("Page.setLifecycleEventsEnabled", page.NewSetLifecycleEventsEnabledArgs(true))
	c.Post("Network.enable", network.NewEnableArgs().SetMaxPostDataSize(1).SetMaxTotalBufferSize(16<<20).SetMaxResourceBufferSize(4<<20))
	c.Post("Console.enable", nil)
	c.Post("Log.enable", nil)
	c.Post("Performance.enable", nil)
	c.Post("Target.setAutoAttach", autoAttach("iframe", "worker"))
	c.Post("Page.addScriptToEvaluateOnNewDocument", page.NewAddScriptToEvaluateOnNewDocumentArgs(inpage.WatchClipboard(t.session.unattended())).SetRunImmediately(true))
	t.intercept(c)
	if t.engine.identity != nil {
		c.Post("Emulation.setUserAgentOverride", t.engine.identity)
	}
	if t.session.unattended() {
		c.Post("Page.setInterceptFileChooserDialog", page.NewSetInterceptFileChooserDialogArgs(true))
	}
	if isTab {
		c.Post("Emulation.setFocusEmulationEnabled", emulation.NewSetFocusEmulationEnabledArgs(true))
		if t.session.viewport != nil {
			c.Post("Emulation.setDeviceMetricsOverride", t.session.viewport)
		}
	}
	return c.Post("Runtime.runIfWaitingForDebugger", nil)
}

// unattended reports whether no person has a window on the session.
func (s *session) unattended() bool {
	return s.browser.options.ConnectURL == "" && s.supervisor().launch.Headless
}

// setUpWorker lets a dedicated worker run. It has its script by now, whose request has the worker's id.
func (t *tab) setUpWorker(event *target.AttachedToTargetReply) {
	if r := t.inFlight[network.RequestID(event.TargetInfo.TargetID)]; r != nil {
		t.requestEnded(r)
	}
	t.engine.conn.Attach(event.SessionID, t.session.name, func(*devtools.Session) devtools.Handlers { return nil }).Post("Runtime.runIfWaitingForDebugger", nil)
}

// on adapts a handler that changes a tab's state.
func on[Event any](t *tab, handle func(*Event)) func(json.RawMessage) {
	return devtools.On(func(event *Event) { t.session.update(func() { handle(event) }) })
}

// handlers are for the events of a tab, or of a remote frame in it.
func (t *tab) handlers(c *devtools.Session) devtools.Handlers {
	handlers := devtools.Handlers{
		"Target.attachedToTarget":       on(t, t.childAttached),
		"Target.detachedFromTarget":     on(t, t.childDetached),
		"Inspector.targetCrashed":       on(t, func(*struct{}) { t.crashed(c) }),
		"Page.frameRequestedNavigation": on(t, t.navigationRequested),
		"Page.frameNavigated":           on(t, t.frameNavigated),
		"Page.navigatedWithinDocument":  on(t, t.navigatedWithinDocument),
		"Page.lifecycleEvent":           on(t, t.lifecycleAdvanced),
		"Page.frameStoppedLoading":      on(t, t.frameStopped),
		"Page.frameAttached":            on(t, func(event *page.FrameAttachedReply) { t.frames[event.FrameID] = true }),
		"Page.frameDetached":            on(t, t.frameDetached),
		"Page.windowOpen":               on(t, func(*page.WindowOpenReply) { t.popupDue = time.Now().Add(popupPatience) }),
		"Page.javascriptDialogOpening":  on(t, t.dialogOpened),
		"Page.javascriptDialogClosed":   on(t, t.dialogClosed),
		"Page.fileChooserOpened":        on(t, func(event *page.FileChooserOpenedReply) { t.chooser = &chooser{c, event} }),
		"Page.screencastFrame":          on(t, t.frameCaptured),
		"Input.dragIntercepted":         on(t, func(event *input.DragInterceptedReply) { t.dragged = &event.Data }),
		"Network.requestWillBeSent":     on(t, func(event *network.RequestWillBeSentReply) { t.requestStarted(c, event) }),
		"Network.responseReceived":      on(t, t.responseReceived),
		"Network.loadingFinished":       on(t, t.requestFinished),
		"Network.loadingFailed":         on(t, t.requestFailed),
		"Network.webSocketCreated":      on(t, func(*struct{}) { t.loading.talks = true }),
		"Console.messageAdded":          on(t, t.consoleCalled),
		"Log.entryAdded":                on(t, t.browserLogged),
		"Runtime.bindingCalled":         on(t, t.copied),
		"Runtime.exceptionThrown":       on(t, t.exceptionThrown),
	}
	handlers["Network.responseReceivedExtraInfo"] = on(t, t.headersReceived)
	maps.Copy(handlers, t.interceptionHandlers(c))
	return handlers
}

func (t *tab) childAttached(event *target.AttachedToTargetReply) {
	if event.TargetInfo.Type != "iframe" {
		t.loading.talks = true
		t.setUpWorker(event)
		return
	}
	frame := page.FrameID(event.TargetInfo.TargetID)
	t.remoteFrames[frame] = t.engine.conn.Attach(event.SessionID, t.session.name, t.handlers)
	delete(t.documents, frame)
	t.setUp(t.remoteFrames[frame], false)
}

func (t *tab) childDetached(event *target.DetachedFromTargetReply) { t.forgetChild(event.SessionID) }

func (t *tab) forgetChild(id target.SessionID) {
	maps.DeleteFunc(t.remoteFrames, func(_ page.FrameID, c *devtools.Session) bool { return c.ID == id })
	maps.DeleteFunc(t.documents, func(_ page.FrameID, d *document) bool { return d.cdp.ID == id })
	t.abandonRequests(func(r *netlog.Request) bool { return r.CDP.ID == id && r.Kind != network.ResourceTypeDocument })
	t.engine.conn.Detach(id)
}

func (t *tab) crashed(c *devtools.Session) {
	if c != t.cdp {
		t.forgetChild(c.ID)
		t.frameCrashed()
		return
	}
	t.pageCrashed()
}

func (t *tab) frameNavigated(event *page.FrameNavigatedReply) {
	frame := event.Frame
	delete(t.documents, frame.ID)
	t.session.hideRun() // A field may have sent itself.
	t.session.hideQueryLocked(frame.URL)
	if s := t.session; strings.HasPrefix(frame.SecurityOrigin, "http") && !slices.Contains(s.origins, frame.SecurityOrigin) {
		s.origins = append(s.origins[max(0, len(s.origins)-mostOrigins):], frame.SecurityOrigin)
	}
	if frame.ID == t.mainFrame() {
		t.committed(frame)
		return
	}
	t.abandonRequests(func(r *netlog.Request) bool {
		return r.Frame == frame.ID && r.Loader != frame.LoaderID && r.Kind != network.ResourceTypeDocument
	})
}

func (t *tab) frameDetached(event *page.FrameDetachedReply) {
	if event.Reason != "swap" { // A frame that moves to another process goes on loading there.
		delete(t.documents, event.FrameID)
		delete(t.frames, event.FrameID)
		t.frameSettled(event.FrameID)
		t.abandonRequests(func(r *netlog.Request) bool { return r.Frame == event.FrameID })
	}
}

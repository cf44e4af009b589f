package browser

import (
	"cmp"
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
	"spyglass/browser/emulate"
	"spyglass/browser/netlog"
	inpage "spyglass/browser/page"
)

const (
	maxOrigins = 200
	// keptResponses bounds the bodies that the browser keeps for a tab, and keptResponse each.
	keptResponses = 16 << 20
	keptResponse  = 4 << 20
)

type dragData = input.DragData

func autoAttach(types ...string) *target.SetAutoAttachArgs {
	var filter target.Filter
	for _, kind := range types {
		filter = append(filter, target.FilterEntry{Type: &kind})
	}
	return target.NewSetAutoAttachArgs(true, true).SetFlatten(true).SetFilter(filter)
}

// setUpLocked prepares a paused tab or remote frame, and lets it run. local says whether its first page is likely to be.
func (t *tab) setUpLocked(c *devtools.Session, kind emulate.Target, local bool) *devtools.Pending {
	c.Post("Page.enable", nil)
	c.Post("Page.setLifecycleEventsEnabled", page.NewSetLifecycleEventsEnabledArgs(true))
	// Durable ones are kept outside the page's process, and so outlive the page.
	c.Post("Network.enable", map[string]any{
		"maxPostDataSize": netlog.MaxRequestBody, "maxTotalBufferSize": keptResponses, "maxResourceBufferSize": keptResponse, "enableDurableMessages": true,
	})
	c.Post("Console.enable", nil)
	c.Post("Log.enable", nil)
	t.consoles[c] = &consoleSource{tab: t, cdp: c}
	t.consoles[c].listenLocked(local)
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
	t.session.prepareTargetLocked(t.engine, c, kind)
	if kind == emulate.Tab {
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

// on adapts a handler that changes a tab's state.
func on[Event any](t *tab, handle func(*Event)) func(json.RawMessage) {
	return devtools.On(func(event *Event) { t.session.update(func() { handle(event) }) })
}

// handlers are for the events of a tab, or of a remote frame in it.
func (t *tab) handlers(c *devtools.Session) devtools.Handlers {
	handlers := devtools.Handlers{
		"Target.attachedToTarget":       on(t, func(event *target.AttachedToTargetReply) { t.childAttachedLocked(c, event) }),
		"Target.detachedFromTarget":     on(t, t.childDetachedLocked),
		"Inspector.targetCrashed":       on(t, func(*struct{}) { t.crashedLocked(c) }),
		"Page.frameRequestedNavigation": on(t, t.navigationRequestedLocked),
		"Page.frameStartedNavigating":   on(t, t.navigationStartedLocked),
		"Page.frameNavigated":           on(t, t.frameNavigatedLocked),
		"Page.navigatedWithinDocument":  on(t, t.navigatedWithinDocumentLocked),
		"Page.lifecycleEvent":           on(t, t.lifecycleAdvancedLocked),
		"Page.frameStoppedLoading":      on(t, t.frameStoppedLocked),
		"Page.frameAttached":            on(t, func(event *page.FrameAttachedReply) { t.frames[event.FrameID] = true }),
		"Page.frameDetached":            on(t, t.frameDetachedLocked),
		"Page.windowOpen":               on(t, func(*page.WindowOpenReply) { t.popupDue = time.Now().Add(popupTimeout) }),
		"Page.javascriptDialogOpening":  on(t, t.dialogOpenedLocked),
		"Page.javascriptDialogClosed":   on(t, t.dialogClosedLocked),
		"Page.fileChooserOpened":        on(t, func(event *page.FileChooserOpenedReply) { t.chooser = &chooser{cdp: c, event: event} }),
		"Page.screencastFrame":          on(t, t.frameCapturedLocked),
		"Input.dragIntercepted":         on(t, func(event *input.DragInterceptedReply) { t.dragged = &event.Data }),
		"Network.requestWillBeSent":     on(t, func(event *network.RequestWillBeSentReply) { t.requestStartedLocked(c, event) }),
		"Network.responseReceived":      on(t, t.responseReceivedLocked),
		"Network.loadingFinished":       on(t, t.requestFinishedLocked),
		"Network.loadingFailed":         on(t, t.requestFailedLocked),
		"Tracing.tracingComplete":       on(t, t.profileEndedLocked),
		"Runtime.bindingCalled":         on(t, t.bindingCalledLocked),
	}
	handlers["Network.responseReceivedExtraInfo"] = on(t, t.headersReceivedLocked)
	maps.Copy(handlers, t.interceptionHandlers(c))
	maps.Copy(handlers, t.consoleHandlers(c))
	maps.Copy(handlers, t.socketHandlers())
	return handlers
}

func (t *tab) childAttachedLocked(parent *devtools.Session, event *target.AttachedToTargetReply) {
	if event.TargetInfo.Type != "iframe" {
		t.loading.hasChannel = true
		// It has its script by now, whose request has the worker's id.
		if r := t.inFlight[network.RequestID(event.TargetInfo.TargetID)]; r != nil {
			t.requestEndedLocked(r)
		}
		t.session.startWorkerLocked(t.engine, event.SessionID, parent, t.consoles[parent].listening)
		return
	}
	frame := page.FrameID(event.TargetInfo.TargetID)
	t.remoteFrames[frame] = t.engine.conn.Attach(event.SessionID, t.session.name, t.handlers)
	delete(t.documents, frame)
	t.setUpLocked(t.remoteFrames[frame], emulate.Frame, isLocal(cmp.Or(event.TargetInfo.URL, t.url)))
}

func (t *tab) childDetachedLocked(event *target.DetachedFromTargetReply) {
	t.forgetChildLocked(event.SessionID)
}

func (t *tab) forgetChildLocked(id target.SessionID) {
	maps.DeleteFunc(t.remoteFrames, func(_ page.FrameID, c *devtools.Session) bool { return c.ID == id })
	maps.DeleteFunc(t.documents, func(_ page.FrameID, d *document) bool { return d.cdp.ID == id })
	t.abandonRequestsLocked(func(r *netlog.Request) bool { return r.CDP.ID == id && r.Kind != network.ResourceTypeDocument })
	maps.DeleteFunc(t.consoles, func(c *devtools.Session, _ *consoleSource) bool { return c.ID == id })
	t.session.forgetWorkersLocked(t.engine, id)
	t.engine.conn.Detach(id)
	t.session.renewEmulationLocked()
}

func (t *tab) crashedLocked(c *devtools.Session) {
	if c != t.cdp {
		t.forgetChildLocked(c.ID)
		t.frameCrashedLocked()
		return
	}
	t.pageCrashedLocked()
}

func (t *tab) frameNavigatedLocked(event *page.FrameNavigatedReply) {
	frame := event.Frame
	delete(t.documents, frame.ID)
	t.watch.visit = 0
	t.session.hideTypingLocked() // A field may have sent itself.
	t.session.hideQueryLocked(frame.URL)
	t.session.metSecretSite = t.session.metSecretSite || len(t.session.browser.options.Secrets.NamesFor(hostOf(frame.SecurityOrigin))) > 0
	if s := t.session; strings.HasPrefix(frame.SecurityOrigin, "http") && !slices.Contains(s.origins, frame.SecurityOrigin) {
		s.origins = append(s.origins[max(0, len(s.origins)-maxOrigins):], frame.SecurityOrigin)
	}
	if source := t.consoles[t.remoteFrames[frame.ID]]; source != nil {
		source.documentCameLocked(frame.URL)
	}
	if frame.ID == t.mainFrame() {
		t.consoles[t.cdp].documentCameLocked(frame.URL)
		t.committedLocked(frame)
		return
	}
	t.abandonRequestsLocked(func(r *netlog.Request) bool {
		return r.Frame == frame.ID && r.Loader != frame.LoaderID && r.Kind != network.ResourceTypeDocument
	})
}

func (t *tab) frameDetachedLocked(event *page.FrameDetachedReply) {
	if event.Reason != "swap" { // A frame that moves to another process goes on loading there.
		delete(t.documents, event.FrameID)
		delete(t.frames, event.FrameID)
		t.frameSettledLocked(event.FrameID)
		t.abandonRequestsLocked(func(r *netlog.Request) bool { return r.Frame == event.FrameID })
	}
}

package browser

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/chromium"
	"spyglass/browser/devtools"
	"spyglass/browser/emulate"
	"spyglass/browser/netlog"
	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

const (
	startTimeout = 60 * time.Second
	// placeholderPage is the tab that keeps the profile's window open. It is no session's.
	placeholderPage = blankPage + "#spyglass"
)

// engine is one running browser.
type engine struct {
	browser *Browser
	conn    *devtools.Conn
	// process and proxy are nil for a browser that somebody else owns.
	process *chromium.Process
	proxy   *egress.Proxy
	// refusals stands in for the proxy's record when there is none.
	refusals refusals
	version  string
	// identity is nil unless a headless browser is to look ordinary.
	identity *emulation.SetUserAgentOverrideArgs
	// described is what emulation starts from.
	described   emulate.Browser
	placeholder sync.Once
	// placeholderTab delivers that tab once it is open.
	placeholderTab chan *devtools.Session
	stop           func()
	// hasWindow is set when a person can use the browser directly.
	hasWindow bool
	// pausesDocuments is set once a session with a fence has joined.
	pausesDocuments atomic.Bool
	// profiling is set while a session has a performance trace.
	profiling atomic.Bool
	// diskWasFull is set once the profile's disk has been seen full.
	diskWasFull atomic.Bool
	// lastMemoryKill is when a page's process was last ended for its memory.
	lastMemoryKill atomic.Pointer[time.Time]
	// sharedWorkers has the ids of the latest ones, which are also those of the requests for their scripts. Only event handlers use it.
	sharedWorkers map[string]bool

	mu sync.Mutex
	// sessions are by their context. The default context goes by "".
	sessions          map[cdpbrowser.ContextID]*session
	backgroundWorkers map[target.SessionID]backgroundWorker
	spares            spares
}

func launchEngine(ctx context.Context, b *Browser, launch chromium.Options) (_ *engine, err error) {
	e := &engine{browser: b, hasWindow: !launch.Headless}
	if e.proxy, err = b.options.Guard.Proxy(); err != nil {
		return nil, err
	}
	launch.Proxy = e.proxyURL()
	if e.process, err = chromium.Start(launch); err != nil {
		_ = e.proxy.Close() // Nothing has used it.
		return nil, err
	}
	e.identity = e.process.Identity
	if err := e.open(ctx, e.process.Transport); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, e.process.WhyItExited()
	}
	return e, nil
}

func connectEngine(ctx context.Context, b *Browser) (*engine, error) {
	e := &engine{browser: b}
	dialling, cancel := context.WithTimeout(ctx, b.options.NavigationTimeout)
	defer cancel()
	transport, err := devtools.Dial(dialling, b.options.ConnectURL)
	if err == nil {
		err = e.open(ctx, transport)
	}
	if err != nil {
		return nil, fault.New(fault.BrowserMissing, "No browser answers at SPYGLASS_BROWSER_URL (%s). Correct the address, or start one with --remote-debugging-port "+
			"and a --user-data-dir of its own: Chrome 136 and later open no port on their usual profile.",
			secret.Scrub(err.Error()))
	}
	return e, nil
}

func (e *engine) open(ctx context.Context, transport devtools.Transport) error {
	e.sessions, e.backgroundWorkers = map[cdpbrowser.ContextID]*session{}, map[target.SessionID]backgroundWorker{}
	e.spares.tabs = map[cdpbrowser.ContextID]*target.AttachedToTargetReply{}
	e.placeholderTab = make(chan *devtools.Session, 1)
	e.conn = devtools.Open(transport, devtools.Handlers{
		"Target.attachedToTarget":   devtools.On(e.attached),
		"Target.detachedFromTarget": devtools.On(e.detached),
		"Fetch.requestPaused":       devtools.On(e.documentPaused),
		"Browser.downloadWillBegin": devtools.On(e.downloadBegan),
		"Browser.downloadProgress":  devtools.On(e.downloadProgressed),
	}, e.trace)
	e.stop = sync.OnceFunc(e.shutDown)
	go func() {
		<-e.conn.Done()
		e.each(func(s *session) { s.onEngineExit(e) })
		e.stop()
	}()

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	attaching := e.conn.Root.Post("Target.setAutoAttach", autoAttach("page", "service_worker", "shared_worker"))
	version, err := e.conn.Root.Browser.GetVersion(ctx)
	if err == nil {
		e.version, e.described = version.Product, emulate.Browser{Identity: chromium.IdentityOr(e.identity, version.Product), Disguised: e.identity != nil}
		err = attaching.Wait(ctx, nil)
	}
	if err != nil {
		e.stop()
		return err
	}
	e.browser.options.Stream.Publish(activity.Event{Component: activity.Browser, Message: "Driving " + e.version})
	go e.probe(context.WithoutCancel(ctx)) // It outlives the call that started the browser.
	go e.watch()
	return nil
}

func (e *engine) shutDown() {
	_ = e.conn.Close() // It may have closed itself.
	if e.process == nil {
		return
	}
	if err := e.process.Stop(); err != nil {
		e.browser.warn("Cleaning up after the browser: " + err.Error())
	}
	_ = e.proxy.Close() // Its only client is gone.
}

func (e *engine) dead() bool {
	select {
	case <-e.conn.Done():
		return true
	default:
		return false
	}
}

func (e *engine) proxyURL() string { return "socks5://" + e.proxy.Addr() }

// join gives a session its place: the default context, or a new one that stores nothing.
func (e *engine) join(ctx context.Context, s *session) (id cdpbrowser.ContextID, err error) {
	if !s.options.persistent {
		if id, err = e.takeContext(ctx); err != nil {
			return "", err
		}
	}
	e.mu.Lock()
	e.sessions[id] = s
	e.mu.Unlock()
	e.catchDownloads(id)
	return id, nil
}

func (e *engine) leave(id cdpbrowser.ContextID) {
	e.mu.Lock()
	delete(e.sessions, id)
	delete(e.spares.tabs, id)
	e.mu.Unlock()
	e.removeUploads(id)
	if id != "" {
		e.conn.Root.Post("Target.disposeBrowserContext", target.NewDisposeBrowserContextArgs(id))
	}
}

// keepWindow must come before the profile's last tab is closed, since Chromium drops the session cookies with its last window.
func (e *engine) keepWindow() {
	if e.process != nil {
		e.placeholder.Do(func() { e.conn.Root.Post("Target.createTarget", target.NewCreateTargetArgs(placeholderPage)) })
	}
}

func (e *engine) each(do func(*session)) {
	e.mu.Lock()
	sessions := slices.Collect(maps.Values(e.sessions))
	e.mu.Unlock()
	for _, s := range sessions {
		do(s)
	}
}

// attached takes up a target of the whole browser. Each waits, paused, until it is told to run.
func (e *engine) attached(event *target.AttachedToTargetReply) {
	info := event.TargetInfo
	var in cdpbrowser.ContextID
	if info.BrowserContextID != nil && e.sessionIn(*info.BrowserContextID) != nil {
		in = *info.BrowserContextID
	}
	s := e.sessionIn(in)
	if info.Type == "shared_worker" {
		if e.sharedWorkers == nil || len(e.sharedWorkers) > netlog.RingSize {
			e.sharedWorkers = map[string]bool{}
		}
		e.sharedWorkers[string(info.TargetID)] = true
	}

	switch {
	case e.holdSpareTab(event):
	case info.Type != "page" && (e.process != nil || in != ""):
		e.startBackgroundWorker(event, in)
	case info.URL == placeholderPage && e.process != nil && len(e.placeholderTab) == 0:
		e.placeholderTab <- e.resume(event.SessionID)
	case info.Type != "page" || info.URL == placeholderPage || s == nil || !s.adopt(e, event):
		e.resume(event.SessionID)
		e.conn.Root.Post("Target.detachFromTarget", target.NewDetachFromTargetArgs().SetSessionID(event.SessionID))
	}
}

// resume lets a target run that is no session's tab.
func (e *engine) resume(id target.SessionID) *devtools.Session {
	other := e.conn.Attach(id, "", func(*devtools.Session) devtools.Handlers { return nil })
	other.Post("Runtime.runIfWaitingForDebugger", nil)
	return other
}

func (e *engine) detached(event *target.DetachedFromTargetReply) {
	e.mu.Lock()
	delete(e.backgroundWorkers, event.SessionID)
	e.mu.Unlock()
	e.each(func(s *session) { s.tabDetached(event.SessionID) })
	e.conn.Detach(event.SessionID)
}

// carryContent are the commands with bodies in forms that no mask can search, or with a caller's headers.
var carryContent = []string{"Network.getResponseBody", "Network.getRequestPostData", "Fetch.fulfillRequest", "Fetch.continueRequest", "IO.read"}

func (e *engine) trace(owner, kind, method string, payload json.RawMessage) {
	if kind == "panic" {
		e.browser.options.Stream.Publish(activity.Event{
			Level: slog.LevelError, Component: activity.Browser, Message: "A bug in the handling of " + method, Session: owner, Fields: map[string]any{"error": payload},
		})
		return
	}
	if causedByWatching(method) || method == probeMethod || method == flushMethod {
		return
	}
	fields := map[string]any{"method": method}
	switch {
	case strings.HasPrefix(method, "Runtime."), slices.Contains(carryContent, method):
		// These carry whole pages, the clipboard, and the first word of a password that a page filled in.
		fields["bytes"] = len(payload)
	case kind == "result":
		fields["result"] = payload
	default:
		fields["params"] = payload
	}
	e.browser.options.Stream.Publish(activity.Event{Level: slog.LevelDebug, Component: activity.CDP, Message: kind, Session: owner, Fields: fields})
}

package browser

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/emulate"
	"spyglass/browser/netlog"
	"spyglass/browser/route"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

var errSessionClosed = fault.New(fault.Cancelled, "The session was closed. Navigate to start it again.")

// sessionOptions say what kind of session one is.
type sessionOptions struct {
	// persistent keeps its logins in the profile, and the session itself until it is closed. Only one session can have the profile.
	persistent bool
	// scripted is set for the session of a script's run.
	scripted bool
	// login is set, under the session's lock, once it has been signed in with a saved login.
	login *sessionLogin
}

// session is one browsing identity: its cookies, its tabs and its queue.
type session struct {
	browser *Browser
	name    string
	options sessionOptions
	// secrets are hidden in its replies. uncopyable are those of them that may not be copied either: the vault's and a person's.
	secrets, uncopyable *secret.Mask
	// ctx ends when the session is closed.
	ctx      context.Context //nolint:containedctx // Closing the session cancels its operations.
	cancel   context.CancelCauseFunc
	turnSlot chan struct{}
	// fence is set for the session of a run that stays on some domains.
	fence atomic.Pointer[egress.Fence]

	chosen chosenFiles

	// call belongs to whoever has the turn.
	call *runningCall

	// mu guards the rest, and all that the browser's events change in the session's tabs.
	mu sync.Mutex
	// changed is closed, and replaced, whenever that state changes.
	changed chan struct{}

	queued   int
	running  string
	lastUsed time.Time
	expiry   *time.Timer

	engine    *engine
	contextID cdpbrowser.ContextID
	viewport  *emulation.SetDeviceMetricsOverrideArgs
	emulated  emulate.Settings
	routes    route.Table
	// trace is nil unless one has been started.
	trace   *trace
	workers map[target.SessionID]worker

	tabs    []*tab
	active  *tab
	lastTab int
	// surplusTab is the latest one that was closed for being one too many. Its request may be on its way all the same.
	surplusTab target.ID
	// opening is set while a tab of our own making is on its way.
	opening bool
	// acting is set while an action runs, so that the tab it opens becomes the active one.
	acting bool
	// handoff is why a person is waited for, while one is.
	handoff string
	person  person
	// callerPasswords are the common passwords that the caller typed.
	callerPasswords []string
	// typingSecretUntil is when a page will have sent on the keys of the latest secret.
	typingSecretUntil time.Time
	clipboard         []clipping
	// personCopied is set from a person's copy until they have been given its text.
	personCopied bool

	steps       stepHistory
	personSteps personSteps
	// lastAction is when the latest action's input began.
	lastAction time.Time

	// notices wait for the next reply.
	notices   []Notice
	requests  netlog.Log
	console   netlog.Ring[*ConsoleMessage]
	downloads []*download
	// savedBytes counts the PDFs and pictures among them.
	savedBytes int64
	// metSecretSite is set once a page or a frame has been on a site of a secret's.
	metSecretSite bool
	// origins are those that pages were opened on, whose storage an export looks at.
	origins []string
}

func newSession(b *Browser, name string, options sessionOptions) *session {
	s := &session{browser: b, name: name, options: options, call: new(runningCall), turnSlot: make(chan struct{}, 1), changed: make(chan struct{}), lastUsed: time.Now()}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.workers = map[target.SessionID]worker{}
	s.secrets, s.uncopyable = b.options.Secrets.Mask(), b.options.Secrets.Mask()
	s.update(s.renewExpiryLocked)
	s.publish(activity.SessionOpened, "Session opened", nil)
	return s
}

func (s *session) supervisor() *supervisor {
	if s.options.persistent {
		return s.browser.persistent
	}
	return s.browser.private
}

// start returns the session's engine, which it starts or joins if need be.
func (s *session) start(ctx context.Context) (*engine, error) {
	s.adoptFence(ctx)
	s.mu.Lock()
	e := s.engine
	s.mu.Unlock()
	if e != nil && !e.dead() {
		return e, nil
	}
	s.onEngineExit(e)
	e, id, err := s.join(ctx)
	if detached(err) {
		e, id, err = s.join(ctx) // The session had nothing in the browser that died, so its successor will do.
	}
	if err != nil {
		return nil, err
	}
	s.update(func() {
		wanted := s.emulated
		s.engine, s.contextID, s.emulated = e, id, emulate.Settings{}
		s.emulateLocked(wanted)
	})
	s.watchDocuments(e)
	if s.ctx.Err() != nil {
		s.release() // It was closed meanwhile.
		return nil, errSessionClosed
	}
	if s.keepsCookies() {
		s.restoreCookies(ctx, e)
	}
	return e, nil
}

func (s *session) join(ctx context.Context) (*engine, cdpbrowser.ContextID, error) {
	e, err := s.acquireEngine(ctx)
	if err != nil {
		return nil, "", err
	}
	id, err := e.join(ctx, s)
	if err != nil {
		s.releaseEngine()
	}
	return e, id, err
}

// acquireEngine returns the running engine. Each success is paired with a releaseEngine.
func (s *session) acquireEngine(ctx context.Context) (*engine, error) {
	if !s.options.persistent {
		return s.supervisor().acquire(ctx)
	}
	select {
	case s.browser.defaultContext <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	e, err := s.supervisor().acquire(ctx)
	if err != nil {
		<-s.browser.defaultContext
	}
	return e, err
}

func (s *session) releaseEngine() {
	s.supervisor().release()
	if s.options.persistent {
		<-s.browser.defaultContext
	}
}

// onEngineExit drops the session's tabs when its browser has died, and tells the next reply why.
func (s *session) onEngineExit(e *engine) {
	s.mu.Lock()
	if e == nil || s.engine != e {
		s.mu.Unlock()
		return
	}
	s.engine = nil
	s.dropTabsLocked(errBrowserCrashed)
	lost := "tabs and cookies"
	if s.options.persistent {
		lost = "tabs"
	}
	s.notifyLocked(NoticeCrashed, "The browser stopped and had to be restarted, so this session's %s were reset.", lost)
	s.mu.Unlock()
	s.releaseEngine()
}

func (s *session) close() {
	s.mu.Lock()
	first := s.ctx.Err() == nil
	s.cancel(errSessionClosed)
	if s.expiry != nil {
		s.expiry.Stop()
	}
	s.mu.Unlock()
	if first {
		s.browser.forget(s)
		s.saveAbandonedTrace()
		s.release()
		s.update(func() { s.setPersonInControlLocked(false) })
		s.publish(activity.SessionClosed, "Session closed", nil)
	}
}

func (s *session) release() {
	s.mu.Lock()
	e, contextID, tabs := s.engine, s.contextID, slices.Clone(s.tabs)
	if contextID == "" {
		s.emulateLocked(emulate.Settings{}) // The profile's permissions and service workers outlive the session.
	}
	s.engine = nil
	s.dropTabsLocked(errSessionClosed)
	s.mu.Unlock()
	if e == nil {
		return
	}
	if contextID == "" && e.process == nil {
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		defer cancel()
		closeTabs(ctx, tabs)
	} else if s.keepsCookies() {
		e.flushLocalStorage(tabs)
	}
	if s.options.scripted && !s.browser.isClosed() {
		e.restock(s.ctx) // Making it holds up the whole browser, so it comes between runs.
	}
	e.leave(contextID)
	s.releaseEngine()
}

// update changes the session's state, and wakes whoever waits on it.
func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.wakeLocked()
}

func (s *session) wakeLocked() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await waits until check, which runs under the lock, reports done. A check
// that time alone will satisfy says when to try again. It returns false at the deadline.
func (s *session) await(ctx context.Context, deadline time.Time, check func() (done bool, again time.Time)) (bool, error) {
	for {
		s.mu.Lock()
		done, again := check()
		changed := s.changed
		s.mu.Unlock()
		if done || !time.Now().Before(deadline) {
			return done, nil
		}
		if again.IsZero() || again.After(deadline) {
			again = deadline
		}
		select {
		case <-changed:
		case <-time.After(time.Until(again)):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// until is await for a condition that only an event can satisfy.
func (s *session) until(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	return s.await(ctx, time.Now().Add(limit), func() (bool, time.Time) { return done(), time.Time{} })
}

// locked runs a function under the session's lock, and wakes nobody.
func locked[T any](s *session, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

func (s *session) publish(kind activity.Kind, message string, fields map[string]any) {
	s.browser.options.Stream.Publish(activity.Event{Component: activity.Browser, Kind: kind, Message: message, Session: s.name, Fields: fields})
}

func (s *session) info() SessionInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := SessionInfo{Name: s.name, Tabs: len(s.tabs), Running: s.running, Queued: s.queued, Handoff: s.secrets.Text(s.handoff)}
	if t := s.tabWithDialogLocked(); t != nil {
		info.Dialog = &Dialog{Tab: t.id, Type: t.dialog.Type, Message: s.secrets.Text(t.dialog.Message), Default: s.secrets.Text(t.dialog.suggestion)}
	}
	if s.running == "" {
		info.IdleMS = time.Since(s.lastUsed).Milliseconds()
	}
	if s.active != nil {
		info.URL = snapshot.Shorten(netlog.ShownURL(s.secrets.Text(s.active.url)), 500)
	}
	return info
}

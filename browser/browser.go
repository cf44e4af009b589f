// Package browser drives Chromium for a model: sessions and their tabs, the page
// as text, and actions that tell the truth about what they did. It knows nothing
// of HTTP or MCP.
package browser

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"spyglass/browser/chromium"
	"spyglass/browser/trackers"
	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/files"
	"spyglass/internal/replystyle"
	"spyglass/internal/secret"
)

// defaultSession is the one session that keeps its logins on disk.
const defaultSession = "default"

// Options say which browser to drive, and within what limits.
type Options struct {
	// Launch says how to start the default session's browser. Its proxy is set here.
	Launch chromium.Options
	// ConnectURL, if set, is a running browser to attach to instead.
	ConnectURL string

	Guard  *egress.Guard
	Stream *activity.Stream
	// BlockTrackers keeps pages from the built-in trackers, and from the hosts of Blocklist.
	BlockTrackers bool
	Blocklist     []string
	Secrets       secret.Vault

	Files              files.Roots
	Downloads          string
	MaxDownloadBytes   int64
	MaxActionDownloads int

	ActionTimeout, NavigationTimeout, SessionIdle time.Duration
	MaxSessions, MaxTabs, MaxPageMemoryMB         int
}

// Browser holds the sessions. It starts nothing until one of them is used.
type Browser struct {
	options  Options
	trackers trackers.List
	saver    files.Saver
	// A page that a sub-agent opens can neither crash the user's browser nor see its logins.
	persistent, private *supervisor
	// lastRef is shared, so that a ref from one session never names an element in another.
	lastRef atomic.Int64
	// defaultContext is full while a session is in the browser's default context. One that is closing must leave before the next comes.
	defaultContext chan struct{}
	// unresponsive counts the browsers that have stopped answering.
	unresponsive atomic.Int32

	mu       sync.Mutex
	sessions map[string]*session
	closed   bool
	// lastFrames are those of tabs that closed while someone watched.
	lastFrames []lastFrame
}

// New returns a browser.
func New(options Options) *Browser {
	b := &Browser{options: options, trackers: trackers.New(options.BlockTrackers, options.Blocklist), sessions: map[string]*session{}}
	b.defaultContext, b.saver.Roots = make(chan struct{}, 1), options.Files
	b.persistent = &supervisor{browser: b, launch: options.Launch}
	b.private = b.persistent
	if options.ConnectURL == "" {
		launch := options.Launch
		launch.Profile, launch.Headless = "", true
		b.private = &supervisor{browser: b, launch: launch, linger: min(options.SessionIdle, time.Minute)}
	}
	return b
}

// SessionInfo describes an open session.
type SessionInfo struct {
	Name    string  `json:"name"`
	Tabs    int     `json:"tabs"`
	URL     string  `json:"url,omitempty" doc:"The active tab's address. Untrusted text from the web."`
	Running string  `json:"running,omitempty" doc:"The operation that has the turn."`
	Queued  int     `json:"queued" doc:"How many operations wait for their turn."`
	IdleMS  int64   `json:"idle_ms"`
	Handoff string  `json:"handoff,omitempty" doc:"What a person is asked to do, while browser_wait_for_human waits. Untrusted."`
	Dialog  *Dialog `json:"dialog,omitempty" doc:"The dialog that blocks it."`
}

// Sessions lists the open sessions by name.
func (b *Browser) Sessions() []SessionInfo {
	infos := []SessionInfo{}
	for _, s := range b.openSessions() {
		infos = append(infos, s.info())
	}
	return infos
}

// CloseAll closes every session, and returns their names.
func (b *Browser) CloseAll() []string {
	names := []string{}
	for _, s := range b.openSessions() {
		s.close()
		names = append(names, s.name)
	}
	return names
}

// Close ends the sessions and the browser processes, for good.
func (b *Browser) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.CloseAll()
	b.private.stopIfUnused()
	b.persistent.stopIfUnused()
}

func (b *Browser) isClosed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.closed
}

func (b *Browser) openSessions() (open []*session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(b.sessions)) {
		open = append(open, b.sessions[name])
	}
	return open
}

func (b *Browser) find(name string) *session {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.sessions[name]
}

func (b *Browser) findOrOpen(name string, call Call) (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	options, private := sessionOptions{persistent: name == defaultSession, scripted: call.Style == replystyle.Quiet}, 0
	for _, s := range b.sessions {
		if !s.options.persistent {
			private++
		}
	}
	switch s := b.sessions[name]; {
	case s != nil:
		return s, nil
	case b.closed:
		return nil, fault.New(fault.Unavailable, "The server is stopping. Try again when it is back.")
	case !options.persistent && private >= b.options.MaxSessions:
		return nil, fault.New(fault.Busy, "%d private sessions are open, which is SPYGLASS_MAX_SESSIONS. %s", private,
			advice("Close one with browser_close.", "Run fewer scripts at once, or raise it."))
	}
	b.sessions[name] = newSession(b, name, options)
	return b.sessions[name], nil
}

func (b *Browser) forget(s *session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sessions[s.name] == s {
		delete(b.sessions, s.name)
	}
}

package browser

import (
	"strings"
	"time"

	"spyglass/browser/netlog"

	"github.com/mafredri/cdp/protocol/page"
)

const (
	// intentTimeout is how long an announced navigation may take to begin.
	intentTimeout = 2 * time.Second
	popupTimeout  = time.Second
	// parseTimeout bounds the wait for a document that streams for ever, or whose script never comes.
	parseTimeout = 10 * time.Second
	frameTimeout = time.Second
)

// loading is how far the tab is with going to a page.
type loading struct {
	// intentUntil is set from the word that a navigation will begin until its request starts.
	intentUntil time.Time
	// incoming is the request for a page that isn't showing yet.
	incoming *netlog.Request
	// current is the request that brought the page that is showing, if one did.
	current *netlog.Request
	// parsingUntil is set from a page's arrival until its DOMContentLoaded.
	parsingUntil time.Time
	// arrivedAt is when the page that is showing came.
	arrivedAt time.Time
	loaded    bool
	mediaType string
	// hasChannel is set once the page has a worker or a WebSocket, whose answers can't be seen coming.
	hasChannel bool
	// failed is set when what is showing is the browser's own error page.
	failed bool
	// dialogs counts those that the page has opened, and dismissed those that navigations dismissed.
	dialogs, dismissed int
	// frames holds the inner frames that are loading, and when each began.
	frames map[page.FrameID]time.Time
}

func (l *loading) expectLocked() { l.intentUntil = time.Now().Add(intentTimeout) }

// arrivedLocked reports whether no page is on its way, or else when it is given up on.
func (l *loading) arrivedLocked() (bool, time.Time) {
	if l.incoming != nil {
		return false, time.Time{}
	}
	until := later(l.intentUntil, l.parsingUntil)
	return !time.Now().Before(until), until
}

func (l *loading) parsingLocked() bool { return l.incoming == nil && !l.parsingUntil.IsZero() }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (t *tab) navigationRequestedLocked(event *page.FrameRequestedNavigationReply) {
	switch {
	case !strings.HasPrefix(event.URL, "http") && !strings.HasPrefix(event.URL, "blob:"):
	case event.Disposition == "newTab" || event.Disposition == "newWindow":
		t.popupDue = time.Now().Add(popupTimeout)
	case event.FrameID == t.mainFrame():
		t.loading.expectLocked()
	default:
		t.frameLoadingLocked(event.FrameID)
	}
}

func (t *tab) frameLoadingLocked(frame page.FrameID) {
	if t.loading.frames == nil {
		t.loading.frames = map[page.FrameID]time.Time{}
	}
	t.loading.frames[frame] = time.Now()
}

func (t *tab) frameSettledLocked(frame page.FrameID) { delete(t.loading.frames, frame) }

func (t *tab) committedLocked(frame page.Frame) {
	t.url = frame.URL
	if frame.URLFragment != nil {
		t.url += *frame.URLFragment
	}
	if frame.UnreachableURL != nil {
		t.url = *frame.UnreachableURL
	}
	now, previous := time.Now(), t.loading
	t.loading = loading{arrivedAt: now, parsingUntil: now.Add(parseTimeout), failed: frame.UnreachableURL != nil, mediaType: frame.MimeType}
	// A navigation's request has the id of the loader that it becomes.
	if r := previous.incoming; r != nil && string(r.ID) == string(frame.LoaderID) {
		t.loading.current = r
	} else {
		t.loading.incoming = r
	}
	for _, r := range t.inFlight {
		if r != previous.incoming {
			t.requestLeftLocked(r)
		}
	}
	for id := range t.sockets {
		t.socketClosedLocked(id)
	}
	clear(t.documents)
	clear(t.frames)
	clear(t.polls)
	t.chooser = nil
}

func (t *tab) navigatedWithinDocumentLocked(event *page.NavigatedWithinDocumentReply) {
	if event.FrameID == t.mainFrame() {
		t.url, t.loading.intentUntil = event.URL, time.Time{}
	}
	t.frameSettledLocked(event.FrameID)
}

func (t *tab) lifecycleAdvancedLocked(event *page.LifecycleEventReply) {
	if r := t.loading.incoming; r != nil && string(r.ID) == string(event.LoaderID) && event.Name == "DOMContentLoaded" {
		// A popup can arrive before it has heard that we want to know.
		t.committedLocked(page.Frame{URL: r.URL, LoaderID: event.LoaderID})
	}
	switch main := event.FrameID == t.mainFrame(); {
	case event.Name == "DOMContentLoaded" && main:
		t.loading.parsingUntil = time.Time{}
	case event.Name == "load" && main:
		t.loading.loaded = true
	}
}

func (t *tab) frameStoppedLocked(event *page.FrameStoppedLoadingReply) {
	if event.FrameID == t.mainFrame() {
		t.loading.parsingUntil, t.loading.loaded = time.Time{}, true
		if r := t.loading.incoming; r != nil && r.Failure != "" {
			t.loading.incoming = nil // An error page retried by itself, failed again, and stays.
		}
	}
	t.frameSettledLocked(event.FrameID)
}

package browser

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/devtools"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const (
	longestURL   = 2000
	mostInFlight = 2000
	// streamPatience is how long a body may trickle before it counts as a stream.
	streamPatience = 500 * time.Millisecond
	// picturePatience lets quick images arrive, and with them the load event that some pages draw on.
	picturePatience = 100 * time.Millisecond
	// workerPatience bounds the wait for a worker's script, whose end the tab may never hear of.
	workerPatience = 500 * time.Millisecond
	aborted        = "net::ERR_ABORTED"
	eventStream    = "text/event-stream"
)

// request is one of a page's requests. The session's lock guards it.
type request struct {
	number      int
	id          network.RequestID
	cdp         *devtools.Session
	tab         string
	kind        network.ResourceType
	method, url string
	// withheld is set if a person was typing. Nothing that it carried is then kept.
	withheld bool
	hasBody  bool
	// frame and loader name the document that made it. A worker's script has no loader.
	frame  page.FrameID
	loader network.LoaderID
	// background is set when the request, by its kind, brings nothing that the page waits for.
	background bool
	// repeated is set when the page has asked for the same address again and again.
	repeated bool

	started, answered, ended time.Time
	status                   int
	mediaType                string
	sent, received           network.Headers
	// failure is the browser's name for what went wrong, such as net::ERR_CONNECTION_RESET.
	failure string
	// refused is set when it was the guard that failed it.
	refused bool
}

func (r *request) fetchesData() bool {
	return r.kind == network.ResourceTypeXHR || r.kind == network.ResourceTypeFetch
}

// isEndless reports whether the request may stay in flight for as long as the page lives.
func (r *request) isEndless() bool {
	return r.background || r.mediaType == eventStream || r.mediaType == "multipart/x-mixed-replace" ||
		(r.isWorkerScript() && time.Since(r.started) > workerPatience)
}

func (r *request) isWorkerScript() bool {
	return r.kind == network.ResourceTypeScript && r.loader == ""
}

// isAwaited reports whether the page can't be taken as done while the request is in flight.
func (r *request) isAwaited() bool {
	if r.isEndless() || r.isWorkerScript() {
		return false
	}
	return (r.fetchesData() && r.answered.IsZero()) || r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeStylesheet
}

// holdsUntil says how long a reply should wait for the request. The zero time means not at all.
func (r *request) holdsUntil(deadline time.Time, pageLoaded bool) time.Time {
	switch {
	case r.isEndless():
		return time.Time{}
	case r.isWorkerScript():
		return r.started.Add(workerPatience)
	case r.isAwaited():
		return deadline
	case r.fetchesData():
		return r.answered.Add(streamPatience)
	case !pageLoaded && (r.kind == network.ResourceTypeImage || r.kind == network.ResourceTypeFont):
		return r.started.Add(picturePatience)
	}
	return time.Time{}
}

func (r *request) String() string { return r.method + " " + snapshot.Shorten(r.shownURL(), 120) }

// shownURL leaves out whatever could hold the start of a password, if a person was typing.
func (r *request) shownURL() string {
	address, err := url.Parse(r.url)
	if !r.withheld || err != nil {
		return shownURL(r.url)
	}
	if r.kind != network.ResourceTypeDocument {
		return address.Scheme + "://" + address.Host + "/…"
	}
	address.RawQuery, address.Fragment = "", ""
	return shownURL(address.String())
}

// shownURL is an address as a reply shows it: on one line, and whole unless nothing could follow it.
func shownURL(address string) string {
	const longestFollowed = 16 << 10
	return snapshot.Shorten(strings.Join(strings.Fields(address), "%20"), longestFollowed)
}

func (t *tab) requestStarted(c *devtools.Session, event *network.RequestWillBeSentReply) {
	if !strings.HasPrefix(event.Request.URL, "http") {
		return
	}
	if earlier := t.inFlight[event.RequestID]; earlier != nil && event.RedirectResponse != nil {
		earlier.answer(event.RedirectResponse)
		t.requestEnded(earlier)
	}
	s := t.session
	r := &request{
		number: s.requests.total + 1, id: event.RequestID, cdp: c, tab: t.id, kind: event.Type, started: time.Now(),
		method: event.Request.Method, url: event.Request.URL, sent: event.Request.Headers, hasBody: event.Request.HasPostData != nil,
		loader: event.LoaderID, background: isBackground(event) || t.engine.sharedWorkers[string(event.RequestID)],
	}
	if event.FrameID != nil {
		r.frame = *event.FrameID
	}
	if r.withheld = s.person.present; r.withheld {
		r.sent = nil
	}
	if len(r.url) > longestURL {
		r.url = strings.Clone(r.url[:longestURL])
	}
	if !t.offline {
		s.requests.add(r)
	}
	if len(t.inFlight) < mostInFlight || r.kind == network.ResourceTypeDocument {
		t.inFlight[r.id] = r
	}

	switch {
	case r.fetchesData():
		r.repeated = t.polls.note(r)
	case r.kind != network.ResourceTypeDocument || event.FrameID == nil:
	case *event.FrameID == t.mainFrame():
		t.loading.incoming, t.loading.intentUntil = r, time.Time{}
	default:
		t.frameLoading(*event.FrameID)
	}
}

// isBackground tells a stream, a beacon or a prefetch by its request, since a server may hold back even the headers of its answer.
func isBackground(event *network.RequestWillBeSentReply) bool {
	switch event.Type {
	case network.ResourceTypeEventSource, network.ResourceTypeMedia, network.ResourceTypePing, network.ResourceTypePrefetch:
		return true
	case network.ResourceTypeXHR, network.ResourceTypeFetch:
		return event.Request.Method == http.MethodGet && headerOf(event.Request.Headers).Get("Accept") == eventStream
	case network.ResourceTypeOther:
		return strings.HasPrefix(headerOf(event.Request.Headers).Get("Sec-Purpose"), "prefetch")
	default:
		return false
	}
}

func (r *request) answer(response *network.Response) {
	r.answered, r.status, r.mediaType, r.received = time.Now(), response.Status, response.MimeType, response.Headers
}

func (t *tab) responseReceived(event *network.ResponseReceivedReply) {
	if r := t.inFlight[event.RequestID]; r != nil {
		r.answer(&event.Response)
	}
}

func (t *tab) requestFinished(event *network.LoadingFinishedReply) {
	if r := t.inFlight[event.RequestID]; r != nil {
		t.requestEnded(r)
	}
}

func (t *tab) requestFailed(event *network.LoadingFailedReply) {
	r := t.inFlight[event.RequestID]
	if r == nil {
		return
	}
	r.failure = event.ErrorText
	t.requestEnded(r)
	cause := t.engine.connectionFailure(r)
	switch r.refused = fault.CodeOf(cause) == fault.Blocked; {
	case r.refused && r != t.loading.incoming:
		t.session.notifyLocked(NoticeRequestFailed, "A request of the page's was refused: %s", cause)
	case r.failure == aborted && r == t.loading.incoming:
		// No error page follows: it was a download, had no content, or gave way to another.
		t.loading.incoming = nil
	}
}

// headersReceived ends the request for a worker's script. The rest of its events go to the worker.
func (t *tab) headersReceived(event *network.ResponseReceivedExtraInfoReply) {
	if r := t.inFlight[event.RequestID]; r != nil && r.isWorkerScript() && event.StatusCode/100 != 3 {
		r.status = event.StatusCode
		t.requestEnded(r)
	}
}

// abandonRequests ends the requests of a document that is gone. One in another process goes without a word about them.
func (t *tab) abandonRequests(orphaned func(*request) bool) {
	for _, r := range t.inFlight {
		if orphaned(r) {
			r.failure = aborted
			t.requestEnded(r)
		}
	}
}

func (t *tab) requestEnded(r *request) {
	r.ended = time.Now()
	delete(t.inFlight, r.id)
	t.session.browser.options.Stream.Publish(activity.Event{
		Level: slog.LevelDebug, Component: activity.PageNetwork, Session: t.session.name, Message: r.method + " " + r.shownURL(),
		Fields: map[string]any{"tab": t.id, "type": r.kind, "status": r.status, "failure": r.failure, "duration_ms": r.ended.Sub(r.started).Milliseconds()},
	})
}

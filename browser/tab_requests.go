package browser

import (
	"cmp"
	"log/slog"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

func (t *tab) requestStartedLocked(c *devtools.Session, event *network.RequestWillBeSentReply) {
	if !strings.HasPrefix(event.Request.URL, "http") {
		return
	}
	if earlier := t.inFlight[event.RequestID]; earlier != nil && event.RedirectResponse != nil {
		earlier.Answer(event.RedirectResponse)
		t.requestEndedLocked(earlier)
	}
	s := t.session
	r := netlog.NewRequest(event, s.person.inControl)
	r.CDP, r.Tab = c, t.id
	r.Background = r.Background || t.engine.sharedWorkers[string(event.RequestID)]
	if !t.offline {
		s.requests.Add(r)
		s.trace.addRequestLocked(r, event.Request.URL)
	}
	if len(t.inFlight) < netlog.MaxInFlight || r.Kind == network.ResourceTypeDocument {
		t.inFlight[r.ID] = r
	}

	switch {
	case r.FetchesData():
		r.Repeated = t.polls.Note(r)
	case r.Kind != network.ResourceTypeDocument || event.FrameID == nil:
	case *event.FrameID == t.mainFrame():
		t.loading.incoming, t.loading.intentUntil = r, time.Time{}
	default:
		t.frameLoadingLocked(*event.FrameID)
	}
}

func (t *tab) responseReceivedLocked(event *network.ResponseReceivedReply) {
	if r := t.inFlight[event.RequestID]; r != nil {
		r.Answer(&event.Response)
	}
}

func (t *tab) requestFinishedLocked(event *network.LoadingFinishedReply) {
	if r := t.inFlight[event.RequestID]; r != nil {
		r.Bytes = int(event.EncodedDataLength)
		t.session.keepResponseLocked(r)
		t.requestEndedLocked(r)
	}
}

func (t *tab) requestFailedLocked(event *network.LoadingFailedReply) {
	r := t.inFlight[event.RequestID]
	if r == nil {
		return
	}
	r.Failure = event.ErrorText
	t.requestEndedLocked(r)
	cause := cmp.Or(t.session.refusalOf(r), t.engine.connectionFailure(r))
	switch r.Refused = fault.CodeOf(cause) == fault.Blocked; {
	case r.Refused && r != t.loading.incoming:
		t.session.notifyLocked(NoticeRequestFailed, "A request of the page's was refused: %s", cause)
	case r.Failure == netlog.Aborted && r == t.loading.incoming:
		// No error page follows: it was a download, had no content, or gave way to another.
		t.loading.incoming = nil
	}
}

// headersReceivedLocked ends the request for a worker's script. The rest of its events go to the worker.
func (t *tab) headersReceivedLocked(event *network.ResponseReceivedExtraInfoReply) {
	if r := t.inFlight[event.RequestID]; r != nil && r.IsWorkerScript() && event.StatusCode/100 != 3 {
		r.Status = event.StatusCode
		t.requestEndedLocked(r)
	}
}

// abandonRequestsLocked ends the requests of a document that is gone. One in another process goes with no event for them.
func (t *tab) abandonRequestsLocked(orphaned func(*netlog.Request) bool) {
	for _, r := range t.inFlight {
		if orphaned(r) {
			r.Failure = netlog.Aborted
			t.requestEndedLocked(r)
		}
	}
}

func (t *tab) requestEndedLocked(r *netlog.Request) {
	r.Ended = time.Now()
	delete(t.inFlight, r.ID)
	t.session.trace.fetchBodyLocked(r)
	t.session.browser.options.Stream.Publish(activity.Event{
		Level: slog.LevelDebug, Component: activity.PageNetwork, Session: t.session.name, Message: r.Method + " " + r.ShownURL(),
		Fields: map[string]any{"tab": t.id, "type": r.Kind, "status": r.Status, "failure": r.Failure, "duration_ms": r.Ended.Sub(r.Started).Milliseconds()},
	})
}

// requestLeftLocked ends a request whose page has gone. Its end may never be reported, and it is no failure of the site's.
func (t *tab) requestLeftLocked(r *netlog.Request) {
	if r.Status == 0 {
		r.Failure = netlog.Aborted
	}
	t.requestEndedLocked(r)
}

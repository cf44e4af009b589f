// Package netlog records a page's requests, and says which of them a reply waits for.
package netlog

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/devtools"
	"spyglass/browser/snapshot"
)

const (
	maxURL = 2000
	// MaxRequestBody is the largest that is kept. A larger one can be read until its page goes.
	MaxRequestBody = 256 << 10
	// MaxInFlight bounds the unfinished requests that a tab keeps track of.
	MaxInFlight = 2000
	// streamTimeout is how long a body may trickle before it counts as a stream.
	streamTimeout = 500 * time.Millisecond
	// pictureTimeout lets quick images arrive, and with them the load event that some pages draw on.
	pictureTimeout = 100 * time.Millisecond
	// workerTimeout bounds the wait for a worker's script, whose end the tab may never hear of.
	workerTimeout = 500 * time.Millisecond
	// Aborted is the failure of a request that was given up.
	Aborted     = "net::ERR_ABORTED"
	eventStream = "text/event-stream"
)

// Request is one of a page's requests. The session's lock guards it.
type Request struct {
	Number      int
	ID          network.RequestID
	CDP         *devtools.Session
	Tab         string
	Kind        network.ResourceType
	Method, URL string
	// Withheld is set if a person was typing. Nothing that it carried is then kept.
	Withheld bool
	HasBody  bool
	// Body is what it sent, unless that was large or has made room for others.
	Body string
	// Response is the body that a route or a service worker gave.
	Response string
	// Mocked is set when a route answered or failed it, and Delayed when one only held it back.
	Mocked, Delayed, FromServiceWorker bool
	// Frame and loader name the document that made it. A worker's script has no loader.
	Frame  page.FrameID
	Loader network.LoaderID
	// Background is set when the request, by its kind, brings nothing that the page waits for.
	Background bool
	// Repeated is set when the page has asked for the same address again and again.
	Repeated bool
	// Unprompted is set for a write that is known to have come between one step's input and the next's.
	Unprompted bool

	Started, answered, Ended time.Time
	Status                   int
	MediaType, Protocol      string
	// Bytes is what came over the network.
	Bytes          int
	Sent, Received network.Headers
	// Failure is the browser's name for what went wrong, such as net::ERR_CONNECTION_RESET.
	Failure string
	// Refused is set when it was the guard that failed it.
	Refused bool

	// Messages are a WebSocket's latest.
	Messages     []Message
	MessageCount int
}

// NewRequest records a request that has just begun. Of a withheld one it keeps nothing that it carries.
func NewRequest(event *network.RequestWillBeSentReply, withheld bool) *Request {
	r := &Request{
		ID: event.RequestID, Kind: event.Type, Started: time.Now(), Loader: event.LoaderID, Background: isBackground(event), Withheld: withheld,
		Method: event.Request.Method, URL: event.Request.URL, HasBody: event.Request.HasPostData != nil,
	}
	if event.FrameID != nil {
		r.Frame = *event.FrameID
	}
	if !withheld {
		r.Sent, r.Body = event.Request.Headers, bodyOf(event.Request)
	}
	if len(r.URL) > maxURL {
		r.URL = strings.Clone(r.URL[:maxURL])
	}
	return r
}

// bodyOf is empty where a part, such as a file, is not at hand.
func bodyOf(request network.Request) string {
	var body []byte
	for _, entry := range request.PostDataEntries {
		if entry.Bytes == nil {
			return ""
		}
		body, _ = base64.StdEncoding.AppendDecode(body, []byte(*entry.Bytes)) // The browser encoded it.
	}
	if len(body) > MaxRequestBody {
		return ""
	}
	return string(body)
}

// FetchesData reports whether a script asked for it, by fetch or XMLHttpRequest.
func (r *Request) FetchesData() bool {
	return r.Kind == network.ResourceTypeXHR || r.Kind == network.ResourceTypeFetch
}

// IsEndless reports whether the request may stay in flight for as long as the page lives.
func (r *Request) IsEndless() bool {
	return r.Background || r.MediaType == eventStream || r.MediaType == "multipart/x-mixed-replace" ||
		(r.IsWorkerScript() && time.Since(r.Started) > workerTimeout)
}

// IsWorkerScript reports whether it is for a worker's script.
func (r *Request) IsWorkerScript() bool {
	return r.Kind == network.ResourceTypeScript && r.Loader == ""
}

// IsAwaited reports whether the page can't be taken as done while the request is in flight.
func (r *Request) IsAwaited() bool {
	if r.IsEndless() || r.IsWorkerScript() {
		return false
	}
	return (r.FetchesData() && r.answered.IsZero()) || r.IsCode()
}

// AwaitedUntil says how long a reply should wait for the request. The zero time means not at all.
func (r *Request) AwaitedUntil(deadline time.Time, pageLoaded bool) time.Time {
	switch {
	case r.IsEndless():
		return time.Time{}
	case r.IsWorkerScript():
		return r.Started.Add(workerTimeout)
	case r.IsAwaited():
		return deadline
	case r.FetchesData():
		return r.answered.Add(streamTimeout)
	case !pageLoaded && (r.Kind == network.ResourceTypeImage || r.Kind == network.ResourceTypeFont):
		return r.Started.Add(pictureTimeout)
	}
	return time.Time{}
}

func (r *Request) String() string { return r.Method + " " + snapshot.Shorten(r.ShownURL(), 120) }

// ShownURL leaves out whatever could hold the start of a password, if a person was typing.
func (r *Request) ShownURL() string {
	address, err := url.Parse(r.URL)
	if !r.Withheld || err != nil {
		return ShownURL(r.URL)
	}
	if r.Kind != network.ResourceTypeDocument {
		return address.Scheme + "://" + address.Host + "/…"
	}
	address.RawQuery, address.Fragment = "", ""
	return ShownURL(address.String())
}

// ShownURL is an address as a reply shows it: on one line, and whole unless nothing could follow it.
func ShownURL(address string) string {
	const maxFollowed = 16 << 10
	return snapshot.Shorten(strings.Join(strings.Fields(address), "%20"), maxFollowed)
}

// isBackground tells a stream, a beacon or a prefetch by its request, since a server may hold back even the headers of its answer.
func isBackground(event *network.RequestWillBeSentReply) bool {
	switch event.Type {
	case network.ResourceTypeEventSource, network.ResourceTypeMedia, network.ResourceTypePing, network.ResourceTypePrefetch:
		return true
	case network.ResourceTypeXHR, network.ResourceTypeFetch:
		return event.Request.Method == http.MethodGet && HeaderOf(event.Request.Headers).Get("Accept") == eventStream
	case network.ResourceTypeOther:
		return strings.HasPrefix(HeaderOf(event.Request.Headers).Get("Sec-Purpose"), "prefetch")
	default:
		return false
	}
}

// Answer records the response's headers.
func (r *Request) Answer(response *network.Response) {
	r.answered, r.Status, r.MediaType, r.Received = time.Now(), response.Status, response.MimeType, response.Headers
	r.FromServiceWorker = response.FromServiceWorker != nil && *response.FromServiceWorker
	if response.Protocol != nil {
		r.Protocol = *response.Protocol
	}
}

// Fault is its failure, unless that was only the page not reading the answer that it got.
func (r *Request) Fault() string {
	if r.Failure == Aborted && r.Status != 0 {
		return ""
	}
	return r.Failure
}

// HasResponseBody reports whether its answer may have one.
func (r *Request) HasResponseBody() bool {
	return r.Status >= http.StatusOK && (r.Status/100 != 3 || r.Status == http.StatusNotModified) && r.Status != http.StatusNoContent && r.Method != http.MethodHead
}

// Waited is how long its answer took to begin, if it did.
func (r *Request) Waited() time.Duration { return max(0, r.answered.Sub(r.Started)) }

// Duration is how long it took, if it has ended.
func (r *Request) Duration() time.Duration { return max(0, r.Ended.Sub(r.Started)) }

// HeaderOf converts the protocol's headers.
func HeaderOf(raw network.Headers) http.Header {
	var fields map[string]string
	_ = json.Unmarshal(raw, &fields) // A request that got no answer has none.
	header := http.Header{}
	for name, value := range fields {
		header.Add(name, value)
	}
	return header
}

// IsCode reports whether it is for a script or a style sheet.
func (r *Request) IsCode() bool {
	return r.Kind == network.ResourceTypeScript || r.Kind == network.ResourceTypeStylesheet
}

// Problem words what went wrong with a request for data, if anything did.
func (r *Request) Problem() string {
	if !r.FetchesData() {
		return ""
	}
	return r.Trouble()
}

// Trouble is [Request.Problem] for a request of any kind.
func (r *Request) Trouble() string {
	mocked := ""
	if r.Mocked {
		mocked = " (mocked)"
	}
	switch {
	case r.Status >= http.StatusBadRequest:
		return fmt.Sprintf("%s got HTTP %d%s", r, r.Status, mocked)
	case r.Failure != "" && !strings.Contains(r.Failure, "ABORTED") && !strings.Contains(r.Failure, "BLOCKED_BY_CLIENT") && !r.Refused:
		return fmt.Sprintf("%s failed%s", r, mocked)
	}
	return ""
}

// IsRetriedBy reports whether a later request is a second try that worked, as after a token was renewed.
func (r *Request) IsRetriedBy(later *Request) bool {
	return later.Method == r.Method && later.URL == r.URL && later.Started.After(r.answered) && later.Status > 0 && later.Trouble() == ""
}

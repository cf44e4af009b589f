package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// Request is one that a page made.
type Request struct {
	ID         int    `json:"id"`
	Tab        string `json:"tab"`
	Type       string `json:"type"`
	Method     string `json:"method"`
	URL        string `json:"url" doc:"Untrusted text from the web."`
	Status     int    `json:"status,omitempty"`
	Failure    string `json:"failure,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
}

func (r Request) String() string {
	result := "pending"
	if r.Failure != "" {
		result = r.Failure
	} else if r.Status != 0 {
		result = strconv.Itoa(r.Status)
	}
	return fmt.Sprintf("%d: %s %s %s %s", r.ID, r.Type, r.Method, snapshot.Shorten(r.URL, longestLine), result)
}

// Exchange is what a request sent and got, with credentials masked.
type Exchange struct {
	RequestHeaders  map[string]string `json:"request_headers"`
	RequestBody     string            `json:"request_body,omitempty" doc:"Untrusted text from the web."`
	ResponseHeaders map[string]string `json:"response_headers" doc:"Untrusted text from the web."`
	ResponseBody    string            `json:"response_body,omitempty" doc:"Untrusted text from the web, or in brackets why there is none."`
}

func (r *request) public() Request {
	public := Request{
		ID: r.number, Tab: r.tab, Type: strings.ToLower(string(r.kind)), Method: r.method, URL: r.shownURL(),
		Status: r.status, Failure: r.failure,
	}
	if r.refused {
		public.Failure = "refused by the guard"
	} else if strings.Contains(r.failure, "BLOCKED_BY_CLIENT") {
		public.Failure = "blocked as a tracker"
	}
	if !r.ended.IsZero() {
		public.DurationMS = r.ended.Sub(r.started).Milliseconds()
	}
	return public
}

// Requests lists the session's latest requests, oldest first.
func (h Session) Requests() []Request {
	list := []Request{}
	h.observe(func(s *session) {
		for _, r := range s.requests.entries {
			list = append(list, r.public())
		}
		s.secrets.Apply(&list) // A search of the list must not guess at one.
	})
	return list
}

// Exchange returns one request in full.
func (h Session) Exchange(ctx context.Context, id int) (Request, Exchange, error) {
	var r request
	h.observe(func(s *session) {
		if at := slices.IndexFunc(s.requests.entries, func(r *request) bool { return r.number == id }); at >= 0 {
			r = *s.requests.entries[at]
		}
	})
	if r.number == 0 {
		return Request{}, Exchange{}, fault.New(fault.NotFound, "There is no request %d: only the latest %d are kept. Leave id out to list them.", id, ringSize)
	}
	exchange := Exchange{RequestHeaders: shownHeaders(r.sent), ResponseHeaders: shownHeaders(r.received)}
	if r.withheld {
		exchange.ResponseBody = "[not kept: a person was typing]"
		return r.public(), exchange, nil
	}
	ctx, cancel := context.WithTimeout(ctx, leavePatience)
	defer cancel()
	const gone = "[the browser no longer has the body]"
	if r.hasBody {
		exchange.RequestBody = gone
		if sent, err := r.cdp.Network.GetRequestPostData(ctx, network.NewGetRequestPostDataArgs(r.id)); err == nil {
			exchange.RequestBody = secret.Scrub(sent.PostData)
		}
	}
	if r.status != 0 && r.status/100 != 3 {
		exchange.ResponseBody = gone
		if got, err := r.cdp.Network.GetResponseBody(ctx, network.NewGetResponseBodyArgs(r.id)); err == nil && got.Base64Encoded {
			exchange.ResponseBody = fmt.Sprintf("[%s, about %d bytes]", cmp.Or(r.mediaType, "binary"), len(got.Body)/4*3)
		} else if err == nil {
			exchange.ResponseBody = secret.Scrub(got.Body)
		}
	}
	return r.public(), exchange, nil
}

func shownHeaders(raw network.Headers) map[string]string {
	shown := map[string]string{}
	for name, values := range headerOf(raw) {
		shown[name] = secret.Header(name, strings.Join(values, ", "))
	}
	return shown
}

package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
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
	return fmt.Sprintf("%d: %s %s %s %s", r.ID, r.Type, r.Method, snapshot.Shorten(r.URL, maxLine), result)
}

// Exchange is what a request sent and got, with credentials masked.
type Exchange struct {
	RequestHeaders  map[string]string `json:"request_headers"`
	RequestBody     string            `json:"request_body,omitempty" doc:"Untrusted text from the web."`
	ResponseHeaders map[string]string `json:"response_headers" doc:"Untrusted text from the web."`
	ResponseBody    string            `json:"response_body,omitempty" doc:"Untrusted text from the web, or in brackets why there is none."`
}

func publicRequest(r *netlog.Request) Request {
	public := Request{
		ID: r.Number, Tab: r.Tab, Type: strings.ToLower(string(r.Kind)), Method: r.Method, URL: r.ShownURL(),
		Status: r.Status, Failure: r.Failure,
	}
	if r.Refused {
		public.Failure = "refused by the guard"
	} else if strings.Contains(r.Failure, "BLOCKED_BY_CLIENT") {
		public.Failure = "blocked as a tracker"
	}
	if !r.Ended.IsZero() {
		public.DurationMS = r.Ended.Sub(r.Started).Milliseconds()
	}
	return public
}

// Requests lists the session's latest requests, oldest first.
func (h Handle) Requests() []Request {
	list := []Request{}
	h.observe(func(s *session) {
		for _, r := range s.requests.Entries {
			list = append(list, publicRequest(r))
		}
		s.secrets.Apply(&list) // A search of the list must not guess at one.
	})
	return list
}

// Exchange returns one request in full.
func (h Handle) Exchange(ctx context.Context, id int) (Request, Exchange, error) {
	var r netlog.Request
	h.observe(func(s *session) {
		if at := slices.IndexFunc(s.requests.Entries, func(r *netlog.Request) bool { return r.Number == id }); at >= 0 {
			r = *s.requests.Entries[at]
		}
	})
	if r.Number == 0 {
		return Request{}, Exchange{}, fault.New(fault.NotFound, "There is no request %d: only the latest %d are kept. Leave id out to list them.", id, netlog.RingSize)
	}
	exchange := Exchange{RequestHeaders: shownHeaders(r.Sent), ResponseHeaders: shownHeaders(r.Received)}
	if r.Withheld {
		exchange.ResponseBody = "[not kept: a person was typing]"
		return publicRequest(&r), exchange, nil
	}
	ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
	defer cancel()
	const gone = "[the browser no longer has the body]"
	if r.HasBody {
		exchange.RequestBody = gone
		if sent, err := r.CDP.Network.GetRequestPostData(ctx, network.NewGetRequestPostDataArgs(r.ID)); err == nil {
			exchange.RequestBody = secret.Scrub(sent.PostData)
		}
	}
	if r.Status != 0 && r.Status/100 != 3 {
		exchange.ResponseBody = gone
		if got, err := r.CDP.Network.GetResponseBody(ctx, network.NewGetResponseBodyArgs(r.ID)); err == nil && got.Base64Encoded {
			exchange.ResponseBody = fmt.Sprintf("[%s, about %d bytes]", cmp.Or(r.MediaType, "binary"), len(got.Body)/4*3)
		} else if err == nil {
			exchange.ResponseBody = secret.Scrub(got.Body)
		}
	}
	return publicRequest(&r), exchange, nil
}

func shownHeaders(raw network.Headers) map[string]string {
	shown := map[string]string{}
	for name, values := range netlog.HeaderOf(raw) {
		shown[name] = secret.Header(name, strings.Join(values, ", "))
	}
	return shown
}

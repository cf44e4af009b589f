package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
	"spyglass/internal/words"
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
	Bytes      int    `json:"bytes,omitempty" doc:"What came over the network."`
	Mocked     bool   `json:"mocked,omitempty" doc:"Whether a route answered or failed it."`
	Delayed    bool   `json:"delayed,omitempty" doc:"Whether a route only held it back."`
	Messages   int    `json:"messages,omitempty" doc:"How many a WebSocket has carried."`
}

func (r Request) String() string {
	result := "pending"
	if r.Status != 0 {
		result = strings.TrimSpace(strconv.Itoa(r.Status) + " " + r.Failure)
	} else if r.Failure != "" {
		result = r.Failure
	}
	if r.DurationMS > 0 {
		result += fmt.Sprintf(" %d ms", r.DurationMS)
	}
	switch {
	case r.Mocked:
		result += " (mocked)"
	case r.Delayed:
		result += " (delayed)"
	case r.Messages > 0:
		result += ", " + words.Count(r.Messages, "message")
	}
	return fmt.Sprintf("%d: %s %s %s %s", r.ID, r.Type, r.Method, snapshot.Shorten(r.URL, maxLine), result)
}

// Exchange is what a request sent and got, with credentials masked.
type Exchange struct {
	RequestHeaders  map[string]string `json:"request_headers"`
	RequestBody     string            `json:"request_body,omitempty" doc:"Untrusted text from the web."`
	ResponseHeaders map[string]string `json:"response_headers" doc:"Untrusted text from the web."`
	ResponseBody    string            `json:"response_body,omitempty" doc:"Untrusted text from the web, or in brackets why there is none."`
	Messages        []netlog.Message  `json:"messages,omitempty" doc:"A WebSocket's latest."`
}

func publicRequest(r *netlog.Request) Request {
	public := Request{
		ID: r.Number, Tab: r.Tab, Type: strings.ToLower(string(r.Kind)), Method: r.Method, URL: r.ShownURL(),
		Status: r.Status, Failure: r.Fault(), DurationMS: (r.Duration() + time.Millisecond - 1).Milliseconds(), Bytes: r.Bytes, Messages: r.MessageCount,
		Mocked: r.Mocked, Delayed: r.Delayed,
	}
	if r.Refused {
		public.Failure = "refused by the guard"
	} else if strings.Contains(r.Failure, "BLOCKED_BY_CLIENT") {
		public.Failure = "blocked as a tracker"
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
	if r.Kind == network.ResourceTypeWebSocket {
		for _, m := range r.Messages {
			m.Text = secret.Scrub(m.Text)
			exchange.Messages = append(exchange.Messages, m)
		}
		return publicRequest(&r), exchange, nil
	}
	ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
	defer cancel()
	if r.HasBody {
		exchange.RequestBody = shownBody(requestBody(ctx, &r))
	}
	if r.HasResponseBody() {
		body, err := responseBody(ctx, &r)
		if exchange.ResponseBody = shownBody(body, err); err == nil && !utf8.ValidString(body) {
			exchange.ResponseBody = fmt.Sprintf("[%s, about %d bytes]", cmp.Or(r.MediaType, "binary"), len(body))
		}
	}
	return publicRequest(&r), exchange, nil
}

func shownBody(body string, err error) string {
	if err != nil {
		return "[the browser no longer has the body]"
	}
	return secret.Scrub(body)
}

// requestBody takes a copy of a request, as does responseBody.
func requestBody(ctx context.Context, r *netlog.Request) (string, error) {
	if r.Body != "" {
		return r.Body, nil
	}
	sent, err := r.CDP.Network.GetRequestPostData(ctx, network.NewGetRequestPostDataArgs(r.ID))
	if err != nil {
		return "", err
	}
	return sent.PostData, nil
}

func responseBody(ctx context.Context, r *netlog.Request) (string, error) {
	if r.Response != "" {
		return r.Response, nil
	}
	var got network.GetResponseBodyReply
	if err := r.CDP.Post("Network.getResponseBody", network.NewGetResponseBodyArgs(r.ID)).Wait(ctx, &got); err != nil && r.Mocked {
		return "", nil // The route gave none.
	} else if err != nil || !got.Base64Encoded {
		return got.Body, err
	}
	body, err := base64.StdEncoding.DecodeString(got.Body)
	return string(body), err
}

// keepResponseLocked copies a service worker's answer, which goes with its page.
func (s *session) keepResponseLocked(r *netlog.Request) {
	if !r.FromServiceWorker || r.Withheld || r.Mocked || !r.FetchesData() && r.Kind != network.ResourceTypeDocument {
		return
	}
	go func(ended netlog.Request) {
		ctx, cancel := context.WithTimeout(s.ctx, answerTimeout)
		defer cancel()
		if body, err := responseBody(ctx, &ended); err == nil {
			s.update(func() { s.requests.KeepResponse(r, body) })
		}
	}(*r)
}

func shownHeaders(raw network.Headers) map[string]string {
	shown := map[string]string{}
	for name, values := range netlog.HeaderOf(raw) {
		shown[name] = secret.Header(name, strings.Join(values, ", "))
	}
	return shown
}

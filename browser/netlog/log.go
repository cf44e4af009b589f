package netlog

import (
	"slices"

	"github.com/mafredri/cdp/protocol/network"
)

// maxKeptBytes bounds the bodies and WebSocket messages of a log. The browser keeps the responses that came over the network.
const maxKeptBytes = 8 << 20

const maxEarly = 100

// Log is a session's latest requests.
type Log struct {
	Ring[*Request]
	// early are the mocks of requests that the page has yet to report.
	early map[hop]Mock
	grown int
}

// hop is one address of a request, which a redirect gives several.
type hop struct {
	id  network.RequestID
	url string
}

// Mock is what a route did to a request.
type Mock struct {
	DelaysOnly bool
	Body       string
}

// Add numbers a request, and keeps it.
func (l *Log) Add(r *Request) {
	r.Number = l.Total + 1
	l.Ring.Add(r)
	l.Grew(len(r.Body))
	if mock, isEarly := l.early[hop{r.ID, r.URL}]; isEarly {
		delete(l.early, hop{r.ID, r.URL})
		l.mark(r, mock)
	}
}

// NoteMock marks a request, which the browser may pause before the page reports it.
// Without an id, as for a service worker's own, it marks the page's request that waits for that address.
func (l *Log) NoteMock(id network.RequestID, address string, mock Mock) {
	address = address[:min(len(address), maxURL)]
	isIt := func(r *Request) bool {
		return (r.ID == id || id == "") && r.URL == address && !r.Mocked && !r.Delayed && r.Status == 0 && r.Ended.IsZero()
	}
	if at := slices.IndexFunc(l.Entries, isIt); at >= 0 {
		l.mark(l.Entries[at], mock)
	} else if id != "" {
		if l.early == nil || len(l.early) > maxEarly {
			l.early = map[hop]Mock{}
		}
		l.early[hop{id, address}] = mock
	}
}

func (l *Log) mark(r *Request, mock Mock) {
	r.Mocked, r.Delayed = !mock.DelaysOnly, mock.DelaysOnly
	l.KeepResponse(r, mock.Body)
}

// KeepResponse holds a body that didn't come over the network.
func (l *Log) KeepResponse(r *Request, body string) {
	r.Response = body
	l.Grew(len(body))
}

// Grew counts bytes that a request has been given to keep. Now and then it drops the oldest, until the rest fit.
func (l *Log) Grew(bytes int) {
	if l.grown += bytes; l.grown < maxKeptBytes/8 {
		return
	}
	l.grown = 0
	room := maxKeptBytes
	for _, r := range slices.Backward(l.Entries) {
		room -= len(r.Body) + len(r.Response)
		for _, m := range r.Messages {
			room -= len(m.Text)
		}
		if room < 0 {
			r.Body, r.Response, r.Messages = "", "", nil
		}
	}
}

package netlog

import (
	"slices"

	"github.com/mafredri/cdp/protocol/network"
)

// maxKeptBytes bounds the request bodies and WebSocket messages of a log. The browser keeps the responses.
const maxKeptBytes = 8 << 20

// Log is a session's latest requests.
type Log struct {
	Ring[*Request]
	// early are the mocks of requests that the page has yet to report.
	early map[hop]*Mock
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
	r.Number, r.Mock = l.Total+1, l.early[hop{r.ID, r.URL}]
	delete(l.early, hop{r.ID, r.URL})
	l.Ring.Add(r)
	l.Grew(len(r.Body))
}

// NoteMock marks a request. The browser may pause one before the page reports it.
func (l *Log) NoteMock(id network.RequestID, address string, mock Mock) {
	address = address[:min(len(address), maxURL)]
	if at := slices.IndexFunc(l.Entries, func(r *Request) bool { return r.ID == id && r.URL == address && r.Mock == nil && r.Ended.IsZero() }); at >= 0 {
		l.Entries[at].Mock = &mock
		return
	}
	if l.early == nil || len(l.early) > RingSize {
		l.early = map[hop]*Mock{}
	}
	l.early[hop{id, address}] = &mock
}

// Grew counts bytes that a request has been given to keep. Now and then it drops the oldest, until the rest fit.
func (l *Log) Grew(bytes int) {
	if l.grown += bytes; l.grown < maxKeptBytes/8 {
		return
	}
	l.grown = 0
	room := maxKeptBytes
	for _, r := range slices.Backward(l.Entries) {
		room -= len(r.Body)
		for _, m := range r.Messages {
			room -= len(m.Text)
		}
		if room < 0 {
			r.Body, r.Messages = "", nil
		}
	}
}

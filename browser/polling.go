package browser

import (
	"regexp"
	"strings"
	"time"
)

// shortestPoll tells polling from a burst of requests to one address, as GraphQL makes.
const shortestPoll = 100 * time.Millisecond

// cacheBuster matches the timestamps and random numbers that make each poll's address differ.
var cacheBuster = regexp.MustCompile(`\d{6,}`)

// repetition is how often a page has come back to an address, and when it last did.
type repetition struct {
	count int
	at    time.Time
}

// notePolling tells the requests that a page makes all the time from those that it waits for.
func (t *tab) notePolling(r *request) {
	if len(t.repeats) > mostInFlight {
		clear(t.repeats)
	}
	address := r.method + cacheBuster.ReplaceAllString(r.url, "")
	seen := t.repeats[address]
	if r.started.Sub(seen.at) >= shortestPoll {
		seen = repetition{seen.count + 1, r.started}
		t.repeats[address] = seen
	}
	r.repeated, r.atLoad = seen.count > 2, !t.loading.loaded
	if !r.repeated || !r.started.Equal(seen.at) {
		return
	}
	for _, held := range t.inFlight {
		if held.atLoad && held.answered.IsZero() && held.url != r.url && held.endpoint() == r.endpoint() {
			held.longPoll = true
		}
	}
}

func (r *request) endpoint() string {
	path, _, _ := strings.Cut(r.url, "?")
	return r.method + path
}

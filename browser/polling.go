package browser

import (
	"regexp"
	"time"
)

// shortestPoll tells polling from a burst of requests to one address, as GraphQL makes.
const shortestPoll = 100 * time.Millisecond

// cacheBuster matches the timestamps and random numbers that make each poll's address differ.
var cacheBuster = regexp.MustCompile(`\d{6,}`)

// polls holds how often a page has come back to each address, and when it last did.
type polls map[string]struct {
	count int
	at    time.Time
}

// note reports whether a request is one that the page makes all the time.
func (p polls) note(r *request) bool {
	if len(p) > mostInFlight {
		clear(p)
	}
	address := r.method + cacheBuster.ReplaceAllString(r.url, "")
	seen := p[address]
	if r.started.Sub(seen.at) >= shortestPoll {
		seen.count, seen.at = seen.count+1, r.started
		p[address] = seen
	}
	return seen.count > 2
}

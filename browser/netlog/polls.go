package netlog

import (
	"regexp"
	"time"
)

// minPoll tells polling from a burst of requests to one address, as GraphQL makes.
const minPoll = 100 * time.Millisecond

// cacheBuster matches the timestamps and random numbers that make each poll's address differ.
var cacheBuster = regexp.MustCompile(`\d{6,}`)

func (r *Request) steadyURL() string { return cacheBuster.ReplaceAllString(r.URL, "") }

// Polls holds how often a page has come back to each address, and when it last did.
type Polls map[string]struct {
	count int
	at    time.Time
}

// Note reports whether a request is one that the page makes all the time.
func (p Polls) Note(r *Request) bool {
	if len(p) > MaxInFlight {
		clear(p)
	}
	address := r.Method + r.steadyURL()
	seen := p[address]
	if r.Started.Sub(seen.at) >= minPoll {
		seen.count, seen.at = seen.count+1, r.Started
		p[address] = seen
	}
	return seen.count > 2
}

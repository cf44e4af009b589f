package crawl

import (
	"context"
	"sync"
	"time"
)

// pace spaces the requests to each host, whichever crawl makes them.
type pace struct {
	mu   sync.Mutex
	next map[string]time.Time
}

// await returns when it is the caller's turn, and keeps the next one that far off.
func (p *pace) await(ctx context.Context, host string, gap time.Duration) error {
	for {
		wait := p.take(host, gap)
		if wait <= 0 {
			return nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// take returns how long it is until the next turn, and takes it if it has come.
func (p *pace) take(host string, gap time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if wait := p.next[host].Sub(now); wait > 0 {
		return wait
	}
	for other, next := range p.next {
		if next.Before(now) {
			delete(p.next, other)
		}
	}
	p.next[host] = now.Add(gap)
	return 0
}

// rest keeps every crawl away from a host for a while.
func (p *pace) rest(host string, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(length); until.After(p.next[host]) {
		p.next[host] = until
	}
}

package llm

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"spyglass/internal/fault"
)

const (
	// attempts bounds the tries after failures that may never pass.
	attempts = 4
	// maxDoublings bounds the pause between tries, at 16 times the first.
	maxDoublings = 4
	// maxBusyWait bounds the wait for a busy server when the caller sets no deadline.
	maxBusyWait = 10 * time.Minute
)

var (
	saysBusy = regexp.MustCompile(`(?i)loading|overloaded|busy`)
	// These come with 429 too, and no wait cures them.
	saysNoCredit = regexp.MustCompile(`(?i)insufficient.(quota|balance)|exceeded_current_quota|request too large`)
)

// BusyError says that the server stays busy past the caller's deadline.
type BusyError struct{ error }

func (e *BusyError) Unwrap() error { return e.error }

// retryAfter reads how long a server asks its client to wait.
func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}

// busy reports a rate limit, or a model that is loading or overloaded.
func (r *refusal) busy() bool {
	if r.status == http.StatusTooManyRequests {
		return !saysNoCredit.MatchString(r.body)
	}
	return r.status >= http.StatusServiceUnavailable && (r.retryAfter > 0 || saysBusy.MatchString(r.body))
}

// passing reports whether another try could go better.
func (r *refusal) passing() bool {
	return r.garbled() || (r.status == 0 || r.status >= http.StatusInternalServerError) && !r.overflowed() && !saysNoTools.MatchString(r.body)
}

// retries paces the tries of one request.
type retries struct {
	model            *Model
	firstBackoff     time.Duration
	deadline         time.Time
	pauses, failures int
}

func (c *Client) newRetries(ctx context.Context) *retries {
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(maxBusyWait)
	}
	return &retries{model: c.model, firstBackoff: c.firstBackoff, deadline: deadline}
}

// next returns the pause before the next try, or the error to give up with.
func (t *retries) next(err error) (time.Duration, error) {
	wait := t.firstBackoff << min(t.pauses, maxDoublings)
	t.pauses++
	r, refused := errors.AsType[*refusal](err)
	if refused {
		wait = max(wait, r.retryAfter)
	}
	if refused && r.busy() {
		if wait >= time.Until(t.deadline) {
			return 0, &BusyError{fault.New(fault.Unavailable, "%v The next try would be in %v, which is past the time allowed. Try later, or raise SPYGLASS_AGENT_MAX_RUNTIME_MS.",
				t.model.explain(err), wait.Round(time.Millisecond))}
		}
		return wait, nil
	}
	if t.failures++; t.failures == attempts || refused && !r.passing() {
		return 0, t.model.explain(err)
	}
	return wait, nil
}

package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"spyglass/browser/har"
	"spyglass/browser/netlog"
)

const (
	maxArchiveEntries = 10_000
	maxArchiveBytes   = 100 << 20
)

// archive collects a trace's requests. The session's lock guards it.
type archive struct {
	order   []*netlog.Request
	entries map[*netlog.Request]*har.Exchange
	bytes   int
	// fetching counts the bodies that are on their way.
	fetching     int
	full, closed bool
}

// addRequestLocked, like fetchBodyLocked, does nothing unless a trace collects requests.
func (t *trace) addRequestLocked(r *netlog.Request, wholeURL string) {
	if t == nil || t.har == nil || t.har.closed {
		return
	}
	a := t.har
	if a.full = a.full || len(a.order) == maxArchiveEntries || a.bytes > maxArchiveBytes; a.full {
		return
	}
	if a.entries == nil {
		a.entries = map[*netlog.Request]*har.Exchange{}
	}
	// The log cuts addresses, and may drop the bodies before the trace ends.
	entry := &har.Exchange{Request: netlog.Request{URL: wholeURL, Body: r.Body}, Missing: "It had not ended when the trace did."}
	a.order, a.entries[r], a.bytes = append(a.order, r), entry, a.bytes+len(r.Body)+len(wholeURL)
}

func (t *trace) fetchBodyLocked(r *netlog.Request) {
	if t == nil || t.har == nil || t.har.closed || t.har.entries[r] == nil {
		return
	}
	s, a, entry, ended := t.session, t.har, t.har.entries[r], *r
	for _, m := range r.Messages {
		a.bytes += len(m.Text)
	}
	if entry.Missing = ""; r.Withheld {
		entry.Missing = "Not kept: a person was typing."
		return
	}
	a.fetching++
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		defer cancel()
		var sent, body string
		var err error
		if ended.HasResponseBody() {
			body, err = responseBody(ctx, &ended)
		}
		if ended.HasBody && ended.Body == "" {
			sent, _ = requestBody(ctx, &ended) // The entry says if it has none.
		}
		s.update(func() {
			a.fetching--
			if a.bytes += len(body) + len(sent); err != nil || a.bytes > maxArchiveBytes {
				entry.Missing = "Not kept: it was too large, or the browser no longer had it."
			} else {
				entry.Body, entry.Response = cmp.Or(entry.Body, sent), body
			}
		})
	}()
}

func (a *archive) finish(ctx context.Context, s *session) (file []byte, gap string, err error) {
	s.update(func() { a.closed = true })
	_, _ = s.until(ctx, 2*answerTimeout, func() bool { return a.fetching == 0 }) // Each gives up before that.
	var exchanges []har.Exchange
	missing := 0
	s.update(func() {
		for _, r := range a.order {
			kept := a.entries[r]
			e := har.Exchange{Request: *r, Missing: kept.Missing}
			if e.URL, e.Body, e.Response = kept.URL, kept.Body, kept.Response; e.Missing != "" && r.HasResponseBody() {
				missing++
			}
			exchanges = append(exchanges, e)
		}
		a.order, a.entries = nil, nil
	})
	switch {
	case a.full:
		gap = fmt.Sprintf("The HAR has only the first %d requests: its limits are %d, and %d MB.", len(exchanges), maxArchiveEntries, maxArchiveBytes>>20)
	case len(exchanges) == 0:
		gap = "The HAR is empty: no page made a request after the start."
	case missing > 0:
		gap = fmt.Sprintf("Of the HAR's %d requests, %d lack their response's body. Each says why.", len(exchanges), missing)
	}
	file, err = har.Write(exchanges, s.secrets, locked(s, func() []string { return slices.Clone(s.callerPasswords) }))
	return file, gap, err
}

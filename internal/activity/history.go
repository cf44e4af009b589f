package activity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const callsKept = 500

// Call is an operation that has ended, as it may be shown.
type Call struct {
	ID                                       uint64
	Ended                                    time.Time
	Operation, Caller, Client, Session, Code string
	DurationMS                               float64 `json:"duration_ms"`
	Status                                   int
	Request, Reply                           json.RawMessage
	// Summary is the first line of the reply's text or of the error, skipping notices.
	Summary string
}

// History keeps the latest calls.
type History struct {
	mu    sync.Mutex
	calls []func() Call
}

// NewHistory keeps the stream's calls from now on.
func NewHistory(stream *Stream) *History {
	h := new(History)
	stream.Observe(func(event Event) {
		if event.Kind != OperationEnded {
			return
		}
		// Editing frees a large reply, but must not hold up the operation.
		call := sync.OnceValue(func() Call { return readCall(stream.Entry(event)) })
		go call()

		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls = append(h.calls[max(0, len(h.calls)+1-callsKept):], call)
	})
	return h
}

// Latest yields the calls, newest first.
func (h *History) Latest() iter.Seq[Call] {
	h.mu.Lock()
	calls := h.calls
	h.mu.Unlock()
	return func(yield func(Call) bool) {
		for _, call := range slices.Backward(calls) {
			if !yield(call()) {
				return
			}
		}
	}
}

func readCall(entry Entry) Call {
	call := Call{Ended: entry.Time, Session: entry.Session}
	_ = json.Unmarshal(entry.Fields, &call) // The editor writes only valid JSON.
	text := cmp.Or(gjson.GetBytes(call.Reply, "text").Str, gjson.GetBytes(call.Reply, "detail").Str)
	for line := range strings.Lines(text) {
		if call.Summary = fmt.Sprintf("%.200s", strings.TrimSpace(line)); !strings.HasPrefix(line, "! ") {
			break
		}
	}
	return call
}

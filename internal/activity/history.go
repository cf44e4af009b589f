package activity

import (
	"iter"
	"slices"
	"sync"
)

const operationsKept = 500

// History keeps the latest operations that have ended.
type History struct {
	mu      sync.Mutex
	entries []func() Entry
}

// NewHistory keeps the stream's operations from now on.
func NewHistory(stream *Stream) *History {
	h := new(History)
	stream.Observe(func(event Event) {
		if event.Kind != OperationEnded {
			return
		}
		// Editing frees a large reply, but must not hold up the operation.
		entry := sync.OnceValue(func() Entry { return stream.Entry(event) })
		go entry()

		h.mu.Lock()
		defer h.mu.Unlock()
		h.entries = append(h.entries[max(0, len(h.entries)+1-operationsKept):], entry)
	})
	return h
}

// Latest yields the operations, newest first.
func (h *History) Latest() iter.Seq[Entry] {
	h.mu.Lock()
	entries := h.entries
	h.mu.Unlock()
	return func(yield func(Entry) bool) {
		for _, entry := range slices.Backward(entries) {
			if !yield(entry()) {
				return
			}
		}
	}
}

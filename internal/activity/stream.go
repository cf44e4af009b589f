package activity

import (
	"slices"
	"sync"
	"time"

	"spyglass/internal/secret"
)

// Stream hands each event to its readers. The zero value is ready to use.
type Stream struct {
	// Secrets holds the values that no reader may show.
	Secrets secret.Mask

	mu      sync.RWMutex
	readers []chan Event
}

// Publish never waits: a reader that has fallen behind misses the event.
func (s *Stream) Publish(event Event) {
	event.Time = time.Now()
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, reader := range s.readers {
		select {
		case reader <- event:
		default:
		}
	}
}

// Subscribe returns the events from now on, until stop closes the channel.
func (s *Stream) Subscribe(backlog int) (events <-chan Event, stop func()) {
	reader := make(chan Event, backlog)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers = append(s.readers, reader)
	return reader, sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.readers = slices.DeleteFunc(s.readers, func(other chan Event) bool { return other == reader })
		close(reader)
	})
}

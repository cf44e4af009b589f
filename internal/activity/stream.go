package activity

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"spyglass/internal/secret"
)

// Stream hands each event to its readers. The zero value is ready to use.
type Stream struct {
	// Secrets holds the values that no reader may show.
	Secrets secret.Mask

	// redactions maps the name of each operation to its [Redaction].
	redactions sync.Map

	mu      sync.RWMutex
	readers []*func(Event)
	// withheld has the sessions in which a person is typing.
	withheld map[string]bool
}

// Publish never waits: a reader that has fallen behind misses the event.
func (s *Stream) Publish(event Event) {
	event.Time = time.Now()
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.withheld[event.Session] {
		if event.Component == CDP || event.Component == PageConsole || event.Component == PageNetwork {
			return
		}
		delete(event.Fields, "step")
		if _, has := event.Fields["reply"]; has {
			event.Fields["reply"] = json.RawMessage(`{"text":"(withheld: a person was typing)"}`)
		}
	}
	for _, read := range s.readers {
		(*read)(event)
	}
}

// Withhold starts or stops keeping from every reader what a session's pages show, send and print.
func (s *Stream) Withhold(session string, withhold bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.withheld == nil {
		s.withheld = map[string]bool{}
	}
	if s.withheld[session] = true; !withhold {
		delete(s.withheld, session)
	}
}

// Observe calls read with every event until stop returns. It runs in the
// publisher's goroutine, so it misses nothing, and must neither wait nor publish.
func (s *Stream) Observe(read func(Event)) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers = append(s.readers, &read)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.readers = slices.DeleteFunc(s.readers, func(other *func(Event)) bool { return other == &read })
	}
}

// Subscribe returns the events from now on that pass every filter, until stop
// closes the channel. Those that don't pass take no room in the backlog.
func (s *Stream) Subscribe(backlog int, filters ...func(Event) bool) (events <-chan Event, stop func()) {
	reader := make(chan Event, backlog)
	stopObserving := s.Observe(func(event Event) {
		for _, passes := range filters {
			if !passes(event) {
				return
			}
		}
		select {
		case reader <- event:
		default:
		}
	})
	return reader, sync.OnceFunc(func() {
		stopObserving()
		close(reader)
	})
}

package script

import (
	"context"
	"sync"
	"time"

	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/script/sandbox"
)

// spareLifetime is how long an unused sandbox may hold its memory.
const spareLifetime = 10 * time.Minute

// sandboxes hands out processes that have never run a script. Starting one
// takes longer than a short replay does, so each run starts a spare for the next.
type sandboxes struct {
	setup sandbox.Setup

	mu     sync.Mutex
	spare  *child.Process
	expiry *time.Timer
	closed bool
}

func (s *sandboxes) take() (*child.Process, error) {
	if spare := s.takeSpare(); spare != nil {
		if spare.Alive() {
			return spare, nil
		}
		spare.Close()
	}
	return s.start()
}

func (s *sandboxes) takeSpare() *child.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	spare := s.spare
	if spare != nil {
		s.spare = nil
		s.expiry.Stop()
	}
	return spare
}

// restock doesn't wait for the spare to get ready.
func (s *sandboxes) restock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.spare != nil {
		return
	}
	// The next run meets the same error, and reports it.
	if spare, err := s.start(); err == nil {
		s.spare, s.expiry = spare, time.AfterFunc(spareLifetime, s.dropSpare)
	}
}

func (s *sandboxes) dropSpare() {
	if spare := s.takeSpare(); spare != nil {
		spare.Close()
	}
}

func (s *sandboxes) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.dropSpare()
}

func (s *sandboxes) start() (*child.Process, error) {
	// A spare outlives the request that started it.
	process, err := sandbox.Program.Start(context.Background())
	if err == nil {
		err = process.Send(s.setup)
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the sandbox didn't start: %w.", err)
	}
	return process, nil
}

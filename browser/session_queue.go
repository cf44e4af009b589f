package browser

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"time"

	"spyglass/internal/fault"
)

const maxQueue = 32

var (
	sessionName = regexp.MustCompile(`^[\w.-]{1,64}$`)

	errBrowserCrashed = fault.New(fault.BrowserCrashed, "The browser stopped. Navigate again, and it restarts.")
	errNoPage         = fault.New(fault.NotFound, "No page is open in this session. Open one with %s.", tool("browser_navigate", "goto"))
)

// turn is a caller's exclusive use of a session. A batch's steps inherit it through the context, under a turnKey.
type turn struct {
	mu sync.Mutex
	// session is nil until the turn is taken, and again once its holder has closed the session.
	session *session
	ended   bool
}

type turnKey struct{ session string }

// take returns the session that the turn is in, which it opens and queues for if there is none.
func (t *turn) take(ctx context.Context, h Handle) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil, errSessionClosed // A step can outlive a batch whose caller hung up.
	}
	if t.session == nil {
		s, err := h.browser.findOrOpen(h.name, h.call)
		if err != nil {
			return nil, err
		}
		if err := s.takeTurn(ctx, h.call.Operation); err != nil {
			return nil, s.explainError(ctx, err)
		}
		t.session = s
	}
	return t.session, context.Cause(t.session.ctx)
}

// release lets the next caller in. Unless it is for good, the turn can be taken again.
func (t *turn) release(forGood bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.session != nil {
		t.session.giveUpTurn()
	}
	t.session, t.ended = nil, t.ended || forGood
}

// holdTurn calls run when the operations before it in the session have ended.
func (h Handle) holdTurn(ctx context.Context, run func(context.Context, *session) error) error {
	if !sessionName.MatchString(h.name) {
		return fault.New(fault.InvalidArgument, "%.80q is not a session's name. Use up to 64 letters, digits, dots, dashes and underscores.", h.name)
	}
	held, inherited := ctx.Value(turnKey{h.name}).(*turn)
	if !inherited {
		held = &turn{}
		defer held.release(true)
		ctx = context.WithValue(ctx, turnKey{h.name}, held)
	}
	s, err := held.take(ctx, h)
	if err != nil {
		return err
	}
	return run(ctx, s)
}

// inTurn runs one operation in its turn. Closing the session cancels it.
func (h Handle) inTurn(ctx context.Context, run func(context.Context, *session) error) error {
	return h.holdTurn(ctx, func(ctx context.Context, s *session) error {
		ctx, cancel := cancelledWith(ctx, s.ctx)
		defer cancel()
		return s.explainError(ctx, s.savingLogins(ctx, func() error {
			return s.logStep(ctx, h.call, func() error { return run(ctx, s) })
		}))
	})
}

// withActiveTab is inTurn for an operation that needs a page, and so has no reason to make the session.
func (h Handle) withActiveTab(ctx context.Context, run func(context.Context, *tab) error) error {
	if h.browser.find(h.name) == nil && sessionName.MatchString(h.name) {
		return errNoPage
	}
	return h.inTurn(ctx, func(ctx context.Context, s *session) error {
		t := locked(s, func() *tab { return s.active })
		switch {
		case t != nil:
			return run(ctx, t)
		case locked(s, func() bool { return s.engine == nil && s.lastTab > 0 }):
			return errBrowserCrashed
		}
		return errNoPage
	})
}

// read runs an operation that only looks at the active tab.
func read[T any](ctx context.Context, h Handle, run func(context.Context, *tab) (T, error)) (result T, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		result, err = readTab(ctx, t, run)
		return err
	})
	return result, err
}

// readTab starts over if the page is replaced under it.
func readTab[T any](ctx context.Context, t *tab, run func(context.Context, *tab) (T, error)) (result T, err error) {
	err = t.runInterruptible(ctx, func(ctx context.Context) error {
		for range 3 {
			if result, err = run(ctx, t); !errors.Is(err, errPageReplaced) {
				break
			}
		}
		return err
	})
	return result, err
}

// observe looks at a session's state, if it is open. It skips the queue, and delays no expiry.
func (h Handle) observe(look func(*session)) {
	if s := h.browser.find(h.name); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		look(s)
	}
}

func (s *session) takeTurn(ctx context.Context, operation string) error {
	s.mu.Lock()
	if s.queued >= maxQueue {
		s.mu.Unlock()
		return fault.New(fault.Busy, "%d operations are waiting in the session %s. Try again later, or use another session.", maxQueue, s.name)
	}
	s.queued++
	s.mu.Unlock()
	ctx, cancel := cancelledWith(ctx, s.ctx)
	defer cancel()
	select {
	case s.turnSlot <- struct{}{}:
		s.update(func() {
			s.queued, s.running = s.queued-1, operation
			s.hideTypingLocked()
		})
		return nil
	case <-ctx.Done():
		s.update(func() { s.queued-- })
		return causeOf(ctx, ctx.Err())
	}
}

func (s *session) giveUpTurn() {
	s.update(func() {
		s.running, s.lastUsed = "", time.Now()
		s.renewExpiryLocked()
	})
	<-s.turnSlot
}

func (s *session) renewExpiryLocked() {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	if !s.options.persistent && s.ctx.Err() == nil {
		s.expiry = time.AfterFunc(s.browser.options.SessionIdle, s.expire)
	}
}

func (s *session) expire() {
	s.mu.Lock()
	busy := len(s.turnSlot) > 0 || s.queued > 0
	if busy {
		s.renewExpiryLocked() // Whoever is queued may hang up, and so never end a turn.
	}
	s.mu.Unlock()
	if !busy {
		s.close()
	}
}

// cancelledWith returns a context that also ends, with the same cause, when other does.
func cancelledWith(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

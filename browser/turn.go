package browser

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/mafredri/cdp/rpcc"

	"spyglass/browser/devtools"
	"spyglass/internal/fault"
)

const longestQueue = 32

var (
	sessionName = regexp.MustCompile(`^[\w.-]{1,64}$`)

	errBrowserCrashed = fault.New(fault.BrowserCrashed, "The browser stopped. Navigate again, and it restarts.")
	errNoPage         = fault.New(fault.NotFound, "No page is open in this session. Open one with browser_navigate.")
)

// turnKey marks a context whose caller has a session's turn already.
type turnKey struct{ session *session }

// inTurn runs an operation when those before it in the session have ended.
func (h Session) inTurn(ctx context.Context, run func(context.Context, *session) error) error {
	if !sessionName.MatchString(h.name) {
		return fault.New(fault.InvalidArgument, "%.80q is not a session's name. Use up to 64 letters, digits, dots, dashes and underscores.", h.name)
	}
	s, err := h.browser.findOrOpen(h.name)
	if err != nil {
		return err
	}
	ctx, cancel := cancelledWith(ctx, s.life)
	defer cancel()
	if ctx.Value(turnKey{s}) == nil {
		if err := s.takeTurn(ctx, h.call.Operation); err != nil {
			return s.explain(ctx, err)
		}
		defer s.giveUpTurn()
		ctx = context.WithValue(ctx, turnKey{s}, true)
	}
	return s.explain(ctx, run(ctx, s))
}

// withActiveTab is inTurn for an operation that needs a page, and so has no reason to make the session.
func (h Session) withActiveTab(ctx context.Context, run func(context.Context, *tab) error) error {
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
func read[T any](ctx context.Context, h Session, run func(context.Context, *tab) (T, error)) (result T, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		result, err = readTab(ctx, t, run)
		return err
	})
	return result, err
}

// readTab starts over if the page is replaced under it.
func readTab[T any](ctx context.Context, t *tab, run func(context.Context, *tab) (T, error)) (result T, err error) {
	err = t.watched(ctx, func(ctx context.Context) error {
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
func (h Session) observe(look func(*session)) {
	if s := h.browser.find(h.name); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		look(s)
	}
}

func (s *session) takeTurn(ctx context.Context, operation string) error {
	s.mu.Lock()
	if s.queued >= longestQueue {
		s.mu.Unlock()
		return fault.New(fault.Busy, "%d operations are waiting in the session %s. Try again later, or use another session.", longestQueue, s.name)
	}
	s.queued++
	s.mu.Unlock()
	select {
	case s.turn <- struct{}{}:
		s.update(func() {
			s.queued, s.running = s.queued-1, operation
			s.hideRun()
		})
		return nil
	case <-ctx.Done():
		s.update(func() { s.queued-- })
		return ctx.Err()
	}
}

func (s *session) giveUpTurn() {
	s.update(func() {
		s.running, s.lastUsed = "", time.Now()
		if s.expiry != nil {
			s.expiry.Stop()
		}
		if s.name != defaultSession && s.life.Err() == nil {
			s.expiry = time.AfterFunc(s.browser.options.SessionIdle, s.expire)
		}
	})
	<-s.turn
}

func (s *session) expire() {
	if locked(s, func() bool { return len(s.turn) == 0 && s.queued == 0 }) {
		s.close()
	}
}

// explain turns an operation's failure into one that a caller can act on, with what else has happened meanwhile.
func (s *session) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	err = causeOf(ctx, err)
	_, explained := errors.AsType[*fault.Error](err)
	refusal, refused := errors.AsType[*rpcc.ResponseError](err)
	switch {
	case explained, ctx.Err() != nil:
	case refused:
		err = fault.New(fault.NotActionable, "The browser refused: %s. Take a snapshot and try again.", refusal.Message)
	case detached(err):
		err = errBrowserCrashed
	}
	if notices := s.takeNotices(); len(notices) > 0 {
		return fault.New(fault.CodeOf(err), "%w\n! %s", err, strings.Join(notices, "\n! "))
	}
	return err
}

// causeOf prefers the reason why a context was cancelled to the bare fact.
func causeOf(ctx context.Context, err error) error {
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained || ctx.Err() == nil {
		return err
	}
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fault.New(fault.Cancelled, "The caller stopped waiting: %w.", ctx.Err())
}

func detached(err error) bool {
	return errors.Is(err, devtools.ErrDetached) || errors.Is(err, rpcc.ErrConnClosing)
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

// Notices takes what the session has to tell, for a reply that is no action's.
func (h Session) Notices() []string {
	if s := h.browser.find(h.name); s != nil {
		return s.takeNotices()
	}
	return nil
}

package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mafredri/cdp/rpcc"

	"spyglass/browser/devtools"
	"spyglass/internal/fault"
)

// explainError turns an operation's failure into one that a caller can act on, with what else has happened meanwhile.
func (s *session) explainError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	err = asFault(causeOf(ctx, err))
	if fault.CodeOf(err) == fault.Internal {
		return err // The caller won't see its text, so the notices wait for the next reply.
	}
	if notices := s.takeNotices(); len(notices) > 0 {
		return fault.New(fault.CodeOf(err), "%w\n! %s", err, strings.Join(textsOf(notices), "\n! "))
	}
	return err
}

// asFault words the protocol's errors for a caller, and leaves others as they are.
func asFault(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	}
	if refusal, refused := errors.AsType[*rpcc.ResponseError](err); refused {
		return fault.New(fault.NotActionable, "The browser refused: %s. %s", refusal.Message, advice("Take a snapshot and try again.", "Wait for the page, and try again."))
	}
	if detached(err) {
		return errBrowserCrashed
	}
	return err
}

// prefixed says how far an operation had come when it failed. An internal error stays internal.
func prefixed(err error, format string, args ...any) error {
	err = asFault(err)
	prefix := fmt.Sprintf(format, args...)
	if code := fault.CodeOf(err); code != fault.Internal {
		return fault.New(code, "%s %w", prefix, err)
	}
	return fmt.Errorf("%s %w", prefix, err)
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

package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"spyglass/browser/steplog"
	"spyglass/internal/files"
	"spyglass/internal/passage"
	"spyglass/internal/replystyle"
	"spyglass/internal/secret"
)

// Call is what the caller of an operation wants, beyond its arguments.
type Call struct {
	// Operation is its name, for whoever watches.
	Operation string
	// Arguments are its own, as JSON.
	Arguments json.RawMessage
	Style     replystyle.Style
	// Timeout replaces the configured wait for an element or a page.
	Timeout time.Duration
	// MaxChars and Cursor choose the part of a long text.
	MaxChars int
	Cursor   string
	// Allow names the problems that are to be notices, and no errors.
	Allow []string
	// Expect is what must come of an action.
	Expect *Expectation
	// Slow has an action wait for a page that reacts only after a pause.
	Slow bool
	// Step says how the call is kept among the session's steps. Without it, it is not.
	Step steplog.Kind
}

// check refuses, before anything is done, a size that the reply couldn't be cut to.
func (c Call) check() error {
	_, err := passage.Cut("", c.MaxChars, "")
	return cmp.Or(err, c.Expect.check())
}

// Handle is a session as one caller uses it. The session itself is made when it first opens a page.
type Handle struct {
	browser *Browser
	name    string
	call    Call
}

// Session returns a handle on the session of that name.
func (b *Browser) Session(name string, call Call) Handle { return Handle{b, name, call} }

// Close drops the session's tabs and, unless it is the default, its cookies. It reports whether it was open.
// A caller that has the turn goes on in a new session.
func (h Handle) Close(ctx context.Context) bool {
	open := h.browser.find(h.name)
	if open != nil {
		open.close()
	}
	if held, ok := ctx.Value(turnKey{h.name}).(*turn); ok {
		held.release(false)
	}
	return open != nil
}

// Hold runs several operations with no other caller in between. They must use the context that it gives.
func (h Handle) Hold(ctx context.Context, run func(context.Context) error) error {
	return h.holdTurn(ctx, func(ctx context.Context, s *session) error { return s.explainError(ctx, run(ctx)) })
}

// Mask returns what hides the passwords and secrets that this session has met.
func (h Handle) Mask() *secret.Mask {
	if open := h.browser.find(h.name); open != nil {
		return open.secrets
	}
	return h.browser.options.Secrets.Mask()
}

// Files writes what a caller wants in a file in place of a reply.
func (h Handle) Files() *files.Saver { return &h.browser.saver }

func (h Handle) timeout(configured time.Duration) time.Duration {
	if h.call.Timeout > 0 {
		return h.call.Timeout
	}
	return configured
}

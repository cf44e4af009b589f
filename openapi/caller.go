package openapi

import (
	"context"
	"slices"
)

// Caller says who makes a call. It travels in the context, so only code inside
// the server can set one.
type Caller struct {
	Kind CallerKind
	// Name is an MCP client's name, a run's id or a script's name.
	Name string
	// Session is used by calls that name none. A run or a script can reach no other.
	Session string
	// Toolsets are the groups of tools that an MCP client is offered. None means all.
	Toolsets []string
	// Replies changes what an action says about itself.
	Replies ReplyStyle
}

// CallerKind is the sort of thing that makes a call.
type CallerKind string

// The kinds of caller.
const (
	ByREST      CallerKind = "rest"
	ByMCP       CallerKind = "mcp"
	ByDashboard CallerKind = "dashboard"
	ByRun       CallerKind = "run"
	ByScript    CallerKind = "script"
)

// ReplyStyle is how much an action says about itself.
type ReplyStyle int

// The reply styles.
const (
	// WithChanges tells what happened and the lines that changed.
	WithChanges ReplyStyle = iota
	// WithSelectors adds a durable selector, for a model that will write a script.
	WithSelectors
	// Quiet skips reading the page, for a script.
	Quiet
)

// Confined reports whether the caller is held to its own session, and to the
// operations that may be delegated.
func (c Caller) Confined() bool { return c.Kind == ByRun || c.Kind == ByScript }

// Offered reports whether the caller was given a group's tools.
func (c Caller) Offered(toolset string) bool {
	return len(c.Toolsets) == 0 || slices.Contains(c.Toolsets, toolset)
}

type callerKey struct{}

// WithCaller returns a context whose calls are made by caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the context's caller. Without one, the call came over REST.
func CallerFrom(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return Caller{Kind: ByREST}
}

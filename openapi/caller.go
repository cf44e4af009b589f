package openapi

import (
	"context"
	"slices"

	"spyglass/internal/replystyle"
)

// Caller says who makes a call. It travels in the context, so only code inside
// the server can set one.
type Caller struct {
	Kind CallerKind
	// Name is an MCP client's name, a run's id, or a script's or a schedule's name.
	Name string
	// Session is used by calls that name none. A run or a script can reach no other.
	Session string
	// Toolsets are the groups of tools that an MCP client is offered. None means all.
	Toolsets []string
	// Replies is how much an action reports.
	Replies replystyle.Style
	// Uploads are the only paths that a script may upload: those that the caller of its run passed.
	Uploads []string
	// ForRun is set when the server calls on a sub-agent's behalf, with arguments that its model may have chosen.
	ForRun bool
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
	BySchedule  CallerKind = "schedule"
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

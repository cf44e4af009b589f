// Package mcp offers the API's operations as MCP tools, resources and prompts,
// over stdio and Streamable HTTP. No tool is written here: each comes from the specification.
package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/internal/activity"
	"spyglass/openapi"
)

// Operations is the API, as an [openapi.Client] reaches it.
type Operations interface {
	Tools(ctx context.Context) ([]openapi.Tool, error)
	Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error)
}

// Options say what is offered.
type Options struct {
	Version string
	// Toolsets are the groups of tools.
	Toolsets []string
	// Wait is how long a slow call goes without a reply. Zero is until its end.
	Wait   time.Duration
	Stream *activity.Stream
}

// connection is how a client reached us. It travels in the context of the client's requests.
type connection struct {
	transport string
	// session is used by calls that name none.
	session string
	// stateless connections last for one request.
	stateless bool
}

type connectionKey struct{}

// adapter turns MCP requests into calls.
type adapter struct {
	api      Operations
	options  Options
	presence presence
	slow     slowCalls
	results  fullResults
}

func (a *adapter) newServer(ctx context.Context, toolsets []string) (*sdk.Server, error) {
	tools, err := a.api.Tools(ctx)
	if err != nil {
		return nil, err
	}
	tools = slices.DeleteFunc(tools, func(tool openapi.Tool) bool { return !slices.Contains(toolsets, tool.Group) })

	server := sdk.NewServer(&sdk.Implementation{Name: "spyglass", Title: "Spyglass", Version: a.options.Version}, &sdk.ServerOptions{
		Instructions:      instructions(tools),
		CompletionHandler: a.complete,
		// Pages and tabs are the user's, and even the lists depend on this server's settings.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
		// No list ever changes, so clients need keep no stream open to hear of it.
		Capabilities: &sdk.ServerCapabilities{
			Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}, Prompts: &sdk.PromptCapabilities{},
		},
	})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler { return a.receive(next, toolsets) })
	if err := a.addTools(server, tools); err != nil {
		return nil, err
	}
	a.addResources(server, tools)
	addPrompts(server, tools)
	return server, nil
}

// request is what every request of the SDK has, whatever its parameters.
type request interface {
	ClientInfo() *sdk.Implementation
	ProtocolVersion() string
}

// receive goes around every request. It names the caller, and recovers the panics that the SDK doesn't.
func (a *adapter) receive(next sdk.MethodHandler, toolsets []string) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (result sdk.Result, err error) {
		via, _ := ctx.Value(connectionKey{}).(connection)
		started := time.Now()
		defer func() {
			level, fields := slog.LevelDebug, map[string]any{"method": method}
			if value := recover(); value != nil {
				level, fields["panic"] = slog.LevelError, fmt.Sprintf("%v\n%s", value, debug.Stack())
				result, err = nil, fmt.Errorf("%s went wrong inside Spyglass. Its log has the cause", method)
			}
			if err != nil {
				level, fields["error"] = max(level, slog.LevelInfo), err.Error()
			}
			// The client's name is known only after initialize.
			client := describeClient(req, via)
			a.presence.notice(a.api, req, client, via)
			// Its arguments and result are in the operation's own entry, where passwords are known.
			if call, ok := req.(*sdk.CallToolRequest); ok && call.Params != nil {
				fields["tool"] = call.Params.Name
			}
			fields["client"], fields["duration_ms"] = client.name, time.Since(started).Milliseconds()
			a.options.Stream.Publish(activity.Event{Level: level, Component: activity.MCP, Message: method, Fields: fields})
		}()
		caller := openapi.Caller{Kind: openapi.ByMCP, Name: describeClient(req, via).name, Session: via.session, Toolsets: toolsets}
		return next(openapi.WithCaller(ctx, caller), method, req)
	}
}

package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

const (
	// resumeArgument names the call that a client waits for again.
	resumeArgument = "resume"
	// maxEndedCalls bounds the results that are kept.
	maxEndedCalls = 256
)

// slowCalls lets a call outlast the request that began it, as clients give up on a request after a minute or so.
type slowCalls struct {
	mu sync.Mutex
	// calls has the oldest first.
	calls []*slowCall
}

// origin tells calls apart without an id. A stateless client has nothing but its name.
type origin struct{ client, session, tool, arguments string }

type slowCall struct {
	origin
	id      string
	handoff bool
	started time.Time
	cancel  context.CancelFunc
	// result is set before done is closed.
	done   chan struct{}
	result *sdk.CallToolResult

	// The rest is guarded by the table's mutex.
	waiters int
	// announced is set once the client has been given the id, and settled once it needs to hear no more.
	announced, settled bool
	progress           string
	// listener is the context of the request that waits.
	listener context.Context
}

type runFunc func(context.Context) *sdk.CallToolResult

// call runs any tool's call. For a slow tool it replies within wait, and the client can then wait again.
func (s *slowCalls) call(ctx context.Context, tool openapi.Tool, arguments map[string]any, wait time.Duration, run runFunc) *sdk.CallToolResult {
	if tool.Slow == "" {
		note := s.endHandoffs(ctx, tool, arguments)
		return withNote(run(ctx), note)
	}
	id := arguments[resumeArgument]
	delete(arguments, resumeArgument)
	if id != nil && id != "" {
		c := s.join(func(c *slowCall) bool { return c.id == id && c.tool == tool.Name })
		if c == nil {
			return failure(&openapi.Problem{Code: "not_found", Detail: fmt.Sprintf("no call of %s has the id %.40q, and nothing was started. "+
				"A result is kept for an hour, or until Spyglass restarts. If there was such a call, check what it did. To start a new one, leave out resume.", tool.Name, fmt.Sprint(id))})
		}
		return withNote(s.await(ctx, c, wait), "")
	}
	// A model that forgets the id must not run its job twice.
	from := originOf(ctx, tool, arguments)
	if c := s.join(func(c *slowCall) bool { return c.origin == from && c.unattendedLocked() }); c != nil {
		note := fmt.Sprintf("This is the same call that you began %v ago. It was not started again.", time.Since(c.started).Round(time.Second))
		return withNote(s.await(ctx, c, wait), note)
	}
	note := s.endHandoffs(ctx, tool, arguments)
	return withNote(s.await(ctx, s.start(ctx, from, tool.Slow, run), wait), note)
}

func originOf(ctx context.Context, tool openapi.Tool, arguments map[string]any) origin {
	caller := openapi.CallerFrom(ctx)
	session, _ := arguments["session"].(string)
	encoded, _ := json.Marshal(arguments) // They came from JSON.
	return origin{client: caller.Name, session: cmp.Or(session, caller.Session, "default"), tool: tool.Name, arguments: string(encoded)}
}

func (c *slowCall) unattendedLocked() bool { return c.announced && !c.settled && c.waiters == 0 }

func (c *slowCall) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// join counts the caller among the waiters of the call that matches, if there is one.
func (s *slowCalls) join(matches func(*slowCall) bool) *slowCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.calls, matches)
	if at < 0 {
		return nil
	}
	s.calls[at].waiters++
	return s.calls[at]
}

func (s *slowCalls) start(ctx context.Context, from origin, slowness openapi.Slowness, run runFunc) *slowCall {
	c := &slowCall{
		origin: from, id: strings.ToLower(rand.Text()[:10]), handoff: slowness == openapi.SlowHandoff,
		started: time.Now(), done: make(chan struct{}), waiters: 1, listener: ctx,
	}
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	ctx = openapi.WithProgress(ctx, func(message string) {
		s.mu.Lock()
		listener := c.listener
		c.progress = message
		s.mu.Unlock()
		if listener != nil {
			openapi.ReportProgress(listener, message)
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.makeRoomLocked()
	s.calls = append(s.calls, c)
	go func() {
		defer close(c.done)
		defer c.cancel()
		// The middleware that recovers a request's panic is on another goroutine.
		defer func() {
			if value := recover(); value != nil {
				c.result = failure(fmt.Errorf("internal: %s went wrong inside Spyglass: %v", c.tool, value))
			}
		}()
		c.result = run(ctx)
	}()
	return c
}

// makeRoomLocked forgets the oldest result, and one that was delivered before one that wasn't.
func (s *slowCalls) makeRoomLocked() {
	if len(s.calls) < maxEndedCalls {
		return
	}
	at := slices.IndexFunc(s.calls, func(c *slowCall) bool { return c.settled })
	if at < 0 {
		at = slices.IndexFunc(s.calls, (*slowCall).ended)
	}
	if at >= 0 {
		s.calls = slices.Delete(s.calls, at, at+1)
	}
}

// await replies with the call's result, or else with how to wait again. Cancelling the wait cancels the call.
func (s *slowCalls) await(ctx context.Context, c *slowCall, wait time.Duration) *sdk.CallToolResult {
	s.mu.Lock()
	c.listener = ctx
	s.mu.Unlock()
	var timeout <-chan time.Time
	if wait > 0 {
		timeout = time.After(wait)
	}
	select {
	case <-c.done:
	case <-timeout:
	case <-ctx.Done():
		c.cancel()
		<-c.done
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if c.waiters--; c.listener == ctx {
		c.listener = nil
	}
	if c.ended() {
		if c.settled = true; !c.announced {
			s.forgetLocked(c)
		}
		return c.result
	}
	if !c.announced {
		c.announced = true
		go s.expire(c)
	}
	return c.stillRunningLocked()
}

// stillRunningLocked is an error, so that no program takes it for the result.
func (c *slowCall) stillRunningLocked() *sdk.CallToolResult {
	state := "It has not ended or failed, and goes on."
	if c.handoff {
		state = cmp.Or(c.progress, state) + " Tell the user so, and what to do there."
	}
	out := failure(&openapi.Problem{Code: "still_running", Detail: fmt.Sprintf("%s To wait again, repeat this call with %s=%q.", state, resumeArgument, c.id)})
	out.Meta = sdk.Meta{resumeArgument: c.id}
	return out
}

func (s *slowCalls) expire(c *slowCall) {
	<-c.done
	time.AfterFunc(keepFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forgetLocked(c)
	})
}

func (s *slowCalls) forgetLocked(c *slowCall) {
	s.calls = slices.DeleteFunc(s.calls, func(other *slowCall) bool { return other == c })
}

// endHandoffs frees a session that its client's own handoff still holds, and returns what to tell the client.
func (s *slowCalls) endHandoffs(ctx context.Context, tool openapi.Tool, arguments map[string]any) (note string) {
	for {
		c := s.join(func(c *slowCall) bool {
			if !c.handoff || !c.unattendedLocked() || !tool.Takes("session") {
				return false
			}
			from := originOf(ctx, tool, arguments)
			return c.client == from.client && c.session == from.session
		})
		if c == nil {
			return note
		}
		if !c.ended() {
			note = fmt.Sprintf("This call ended your %s, which was still waiting: nobody had pressed Done.", c.tool)
			c.cancel()
		}
		s.await(ctx, c, 0)
	}
}

// stopAll cancels the calls of a client that has left for good, and gives them time to log that before the process exits.
func (s *slowCalls) stopAll() {
	s.mu.Lock()
	calls := slices.Clone(s.calls)
	s.mu.Unlock()
	for _, c := range calls {
		c.cancel()
	}
	deadline := time.After(drainTimeout)
	for _, c := range calls {
		select {
		case <-c.done:
		case <-deadline:
			return
		}
	}
}

// withNote returns a copy, as the SDK writes in a result and several requests may get the same one.
func withNote(result *sdk.CallToolResult, note string) *sdk.CallToolResult {
	noted := *result
	noted.Meta = maps.Clone(result.Meta)
	// Some clients show the model only the structured content.
	var fields map[string]json.RawMessage
	if structured, _ := result.StructuredContent.(json.RawMessage); note != "" && json.Unmarshal(structured, &fields) == nil {
		fields["notice"], _ = json.Marshal(note)
		noted.StructuredContent = fields
	}
	if note != "" {
		noted.Content = append(slices.Clone(result.Content), &sdk.TextContent{Text: note})
	}
	return &noted
}

package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"spyglass/browser"
	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/nesting"
	"spyglass/openapi"
)

// call is one use of an operation, from its request to its reply.
type call struct {
	server  *Server
	op      *operation
	id      uint64
	caller  openapi.Caller
	session string
	dryRun  bool
	started time.Time
	request *http.Request
	writer  http.ResponseWriter

	body    []byte
	file    *uploadedFile
	reply   json.RawMessage
	problem *problem
	// step is set for an action that succeeded.
	step *browser.Step
	// cause is for the log: the caller of a failed operation may be told less.
	cause error
	// endProgress must be called before the reply is written.
	endProgress func()
}

type callKey struct{}

func callFrom(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// serve goes around every operation: next validates the request and runs the handler.
func (s *Server) serve(op *operation, hctx huma.Context, next func(huma.Context)) {
	ctx := hctx.Context()
	c := &call{
		server: s, op: op, id: s.lastCall.Add(1), caller: openapi.CallerFrom(ctx), started: time.Now(),
		session: hctx.Param("session"), dryRun: hctx.Header(openapi.DryRunHeader) != "",
	}
	c.request, c.writer = humachi.Unwrap(hctx)
	ctx, c.endProgress = relayProgress(context.WithValue(ctx, callKey{}, c), c.writer, c.request)
	if op.endless {
		var done func()
		ctx, done = s.untilStop(ctx)
		defer done()
	}

	if !c.quiet() {
		c.announce()
	}
	defer func() {
		if value := recover(); value != nil {
			c.fail(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
		c.conclude()
	}()
	if err := c.admit(hctx.Operation()); err != nil {
		c.fail(err)
		return
	}
	next(huma.WithContext(hctx, ctx))
}

func (c *call) admit(described *huma.Operation) error {
	if c.op.off != nil {
		return c.op.off
	}
	if !c.op.openTo(c.caller) {
		return fault.New(fault.Forbidden, "a %s may not call %s. Use one of the tools that it was given.", c.caller.Kind, c.op.id)
	}
	if c.caller.Confined() && strings.Contains(c.op.path, "{session}") && c.session != c.caller.Session {
		return fault.New(fault.Forbidden, "a %s may use only its own session. Leave out the session argument.", c.caller.Kind)
	}
	if err := c.readBody(); err != nil {
		return err
	}
	return checkListItems(c.server.huma.OpenAPI().Components.Schemas, described, c.body)
}

// readBody takes any body but an upload as JSON, as curl -d labels it a form, and no body as an empty object.
func (c *call) readBody() error {
	limit := c.server.options.Access.MaxBodyBytes
	body, err := io.ReadAll(http.MaxBytesReader(c.writer, c.request.Body, int64(limit)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return bodyTooLarge(limit)
	} else if err != nil {
		return fault.New(fault.InvalidArgument, "the request's body did not arrive whole. Send it again.")
	}
	if contentType := c.request.Header.Get("Content-Type"); c.op.upload.takes(contentType, body) {
		c.file, body = &uploadedFile{contentType, body}, []byte(c.op.upload.standIn)
	}
	if c.body = trimJSON(body); len(c.body) == 0 {
		c.body = []byte("{}")
	}
	if nesting.Depth(c.body) > nesting.MaxDepth {
		c.body = nil
		return fault.New(fault.TooLarge, "the request's JSON is nested more than %d deep. Flatten it.", nesting.MaxDepth)
	}
	c.request.Body = io.NopCloser(bytes.NewReader(c.body))
	c.request.Header.Set("Content-Type", "application/json")
	return nil
}

func (c *call) respond(out replier, err error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(hctx huma.Context) {
		c.endProgress()
		raw, isRaw := out.(rawReply)
		if other, ok := out.(interface{ instead() rawReply }); ok && other.instead() != nil {
			raw, isRaw = other.instead(), true
		}
		if err == nil && !isRaw {
			c.reply, err = exactjson.MarshalLine(out)
		}
		switch {
		case err != nil:
			c.fail(err)
		case isRaw:
			raw(c.writer, c.request.WithContext(hctx.Context()))
		case wantsText(c.request):
			writeBody(c.writer, http.StatusOK, "text/plain; charset=utf-8", []byte(strings.TrimSuffix(out.modelText(), "\n")+"\n"))
		default:
			writeBody(c.writer, http.StatusOK, "application/json", c.reply)
		}
	}}
}

func (c *call) fail(err error) {
	c.endProgress()
	c.cause, c.problem = err, problemFor(err)
	c.problem.write(c.writer)
}

// quiet reports whether the call stays off the activity stream. An internal error is published regardless.
func (c *call) quiet() bool {
	// The dashboard refreshes on each event, so publishing its reads would make it loop.
	watching := c.caller.Kind == openapi.ByDashboard && c.op.readOnly
	return c.op.unlogged || c.dryRun || watching
}

func (c *call) announce() {
	c.publish(slog.LevelDebug, activity.OperationStarted, c.op.id+" started", map[string]any{})
}

func (c *call) conclude() {
	if c.quiet() {
		if c.problem == nil || c.problem.Code != string(fault.Internal) {
			return
		}
		c.announce() // Readers count the calls in flight, so each end needs a start.
	}
	level, message := slog.LevelInfo, c.op.id
	fields := map[string]any{
		"duration_ms": float64(time.Since(c.started).Microseconds()) / 1000,
		"status":      http.StatusOK,
		"code":        "",
		"request":     c.arguments(),
	}
	if c.problem != nil {
		level, message = slog.LevelWarn, c.op.id+" failed"
		fields["status"], fields["code"] = c.problem.Status, c.problem.Code
		c.reply, _ = exactjson.MarshalLine(c.problem)
		if c.problem.Code == string(fault.Internal) {
			level, fields["error"] = slog.LevelError, c.cause.Error()
		}
	}
	if c.step != nil {
		fields["step"] = c.step
	}
	if c.reply != nil {
		fields["reply"] = c.reply
	}
	c.publish(level, activity.OperationEnded, message, fields)
}

func (c *call) publish(level slog.Level, kind activity.Kind, message string, fields map[string]any) {
	fields["id"], fields["operation"] = c.id, c.op.id
	fields["caller"], fields["client"] = string(c.caller.Kind), c.caller.Name
	event := activity.Event{Level: level, Component: activity.Tool, Kind: kind, Message: message, Session: c.session, Fields: fields}
	if c.caller.Kind == openapi.ByRun {
		event.Run = c.caller.Name
	}
	c.server.options.Stream.Publish(event)
}

// arguments returns the path, query and body fields in one object, as a tool takes them.
func (c *call) arguments() json.RawMessage {
	var flat map[string]json.RawMessage
	if c.file != nil {
		flat = map[string]json.RawMessage{"file_bytes": json.RawMessage(strconv.Itoa(len(c.file.data)))}
	} else if json.Unmarshal(c.body, &flat) != nil || flat == nil {
		flat = map[string]json.RawMessage{}
	}
	for name, values := range c.request.URL.Query() {
		flat[name], _ = exactjson.MarshalLine(strings.Join(values, ","))
	}
	for segment := range strings.SplitSeq(c.op.path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment && name != "session" {
			flat[name], _ = exactjson.MarshalLine(c.request.PathValue(name))
		}
	}
	encoded, _ := exactjson.MarshalLine(flat)
	return encoded
}

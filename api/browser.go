package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

// These are embedded in inputs, and exported only because huma skips an embedded struct that isn't.
type (
	// InSession is the start of every browser operation's input.
	InSession struct {
		Session string `path:"session"`
	}
	// Target names an element in a body.
	Target struct {
		Ref      string `json:"ref,omitempty"`
		Selector string `json:"selector,omitempty"`
	}
	// TargetQuery names an element in a query.
	TargetQuery struct {
		Ref      string `query:"ref"`
		Selector string `query:"selector"`
	}
	// Limits bound an action: its wait, the page text in its reply, and what may go wrong.
	Limits struct {
		TimeoutMS int                  `json:"timeout_ms,omitempty" minimum:"1" maximum:"600000"`
		MaxChars  int                  `json:"max_chars,omitempty" minimum:"1" maximum:"2000000"`
		Allow     []string             `json:"allow,omitempty" enum:"altered_value,invalid_form,http_error,failed_write" doc:"Problems that are to be notices, and no errors."`
		Expect    *browser.Expectation `json:"expect,omitempty" doc:"What must come of it, or it fails as no_effect."`
		Slow      bool                 `json:"slow,omitempty" doc:"Wait up to 2 s for a page that reacts only after a pause."`
	}
)

func (in InSession) sessionName() string     { return in.Session }
func (t Target) target() browser.Target      { return browser.Target(t) }
func (t TargetQuery) target() browser.Target { return browser.Target(t) }

func (l Limits) limit(call *browser.Call) {
	call.Timeout, call.MaxChars, call.Allow = time.Duration(l.TimeoutMS)*time.Millisecond, l.MaxChars, l.Allow
	call.Expect, call.Slow = l.Expect, l.Slow
}

func (p PartQuery) limit(call *browser.Call) { call.MaxChars, call.Cursor = p.MaxChars, p.Cursor }

type (
	sessionInput interface{ sessionName() string }
	limited      interface{ limit(*browser.Call) }
)

// withBody is the input of an operation that takes only a body.
type withBody[B any] struct {
	InSession
	Body B
}

func (in withBody[B]) limit(call *browser.Call) {
	if body, ok := any(in.Body).(limited); ok {
		body.limit(call)
	}
}

func (s *Server) registerBrowser() {
	s.registerNavigation()
	s.registerActions()
	s.registerWaits()
	s.registerContent()
	s.registerLists()
	s.registerForms()
	s.registerSteps()
	s.registerTabs()
	s.registerLive()
	s.registerState()
	s.registerDebug()
	s.registerTesting()
	s.registerCapture()
	s.registerRecording()
	s.registerSessionFiles()
}

// browserOff is why the browser's operations are left out, if they are.
func (s *Server) browserOff() error {
	if s.options.Browser != nil {
		return nil
	}
	return fault.New(fault.BrowserDisabled, "The browser is off: SPYGLASS_BROWSER_MODE is disabled. Use fetch_url or web_search.")
}

// inSession registers an operation on a session, at a path under the session's. No password that the session has met gets into its reply.
func inSession[In sessionInput, Out replier](s *Server, op operation, handler func(context.Context, browser.Handle, In) (Out, error)) {
	op.path = "/v1/sessions/{session}" + op.path
	if off := s.browserOff(); off != nil {
		op.off = off
	}
	// A batch can't return an image, or run another batch.
	if op.group != "" && op.produces == nil && op.redact != activity.Steps {
		s.steps[op.id] = op
	}
	register(s, op, func(ctx context.Context, in *In) (Out, error) {
		call := browser.Call{Operation: op.id, Step: op.stepKind(), Style: openapi.CallerFrom(ctx).Replies}
		if !op.readOnly || call.Step != steplog.Unlisted {
			call.Arguments = callFrom(ctx).arguments()
		}
		if limits, ok := any(in).(limited); ok {
			limits.limit(&call)
		}
		session := s.options.Browser.Session((*in).sessionName(), call)
		out, err := handler(ctx, session, *in)
		mask := session.Mask()
		if code := fault.CodeOf(err); code != fault.Internal {
			return out, fault.New(code, "%s", mask.Text(textFor(ctx, err)))
		}
		mask.Apply(&out)
		if acted, ok := any(out).(stepReply); ok && acted.step().Operation != "" {
			callFrom(ctx).step = acted.step()
		}
		return out, err
	})
}

type outcomeReply struct {
	browser.Outcome
	reply
}

// stepReply is the reply of an action.
type stepReply interface{ step() *browser.Step }

func (r outcomeReply) step() *browser.Step { return &r.Step }

func tell(outcome browser.Outcome, err error) (outcomeReply, error) {
	return outcomeReply{outcome, reply{Text: outcome.String()}}, err
}

// action registers an operation that does something to the page, and replies with what came of it.
// timeout_ms and max_chars are rarely needed, so the tool's schema leaves them out unless op.unoffered is set.
func action[B any](s *Server, op operation, do func(context.Context, browser.Handle, B) (browser.Outcome, error)) {
	op.method, op.group = cmp.Or(op.method, http.MethodPost), cmp.Or(op.group, "core")
	if op.unoffered == nil {
		op.unoffered = []string{"timeout_ms", "max_chars"}
	}
	op.unoffered = append(op.unoffered, "allow", "expect", "slow")
	inSession(s, op, func(ctx context.Context, session browser.Handle, in withBody[B]) (outcomeReply, error) {
		return tell(do(ctx, session, in.Body))
	})
}

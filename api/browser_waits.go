package api

import (
	"context"
	"net/http"
	"time"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/fault"
	"spyglass/script/binding"
)

type waitForBody struct {
	Target
	State       string `json:"state,omitempty" enum:"visible,hidden"`
	URL         string `json:"url,omitempty"`
	NetworkIdle bool   `json:"network_idle,omitempty"`
	Limits
}

type waitForTextBody struct {
	Text string `json:"text"`
	Gone bool   `json:"gone,omitempty"`
	Limits
}

type waitBody struct {
	Seconds float64 `json:"seconds" minimum:"0" maximum:"300"`
	Limits
}

type expectBody struct {
	browser.Expectation
	TimeoutMS int `json:"timeout_ms,omitempty" minimum:"1" maximum:"600000"`
}

func (in expectBody) limit(call *browser.Call) { Limits{TimeoutMS: in.TimeoutMS}.limit(call) }

func (s *Server) registerWaits() {
	inSession(s, operation{
		id: "browser_expect", method: http.MethodPost, path: "/expect", readOnly: true, scriptable: true, step: steplog.Wait,
		description: "Wait until something holds of the page, and fail as no_effect if it doesn't in time.",
	}, func(ctx context.Context, session browser.Handle, in withBody[expectBody]) (outcomeReply, error) {
		return tell(session.Expect(ctx, in.Body.Expectation))
	})
	action(s, operation{
		id: "browser_wait_for", path: "/wait-for", readOnly: true, delegable: true, unoffered: []string{"max_chars"}, step: steplog.Wait,
		description: "Wait for an element, a part of the URL, or an idle network.",
		script:      binding.Method{Name: "waitFor", Params: "selector", Omit: "url, network_idle, allow, expect, slow"},
	}, waitFor)
	action(s, operation{
		id: "browser_wait_for_text", path: "/wait-for-text", readOnly: true, delegable: true, unoffered: []string{"max_chars"}, step: steplog.Wait,
		description: "Wait until a text appears, or is gone.",
		script:      binding.Method{Name: "waitForText", Params: "text", Omit: "allow, expect, slow"},
	}, func(ctx context.Context, session browser.Handle, in waitForTextBody) (browser.Outcome, error) {
		return session.WaitForText(ctx, in.Text, in.Gone)
	})
	action(s, operation{
		id: "browser_wait", path: "/wait", readOnly: true, delegable: true, step: steplog.Pause,
		description: "Pause, then tell what changed.",
		script:      binding.Method{Name: "wait", Params: "seconds", Omit: "timeout_ms, allow, expect, slow"},
	}, func(ctx context.Context, session browser.Handle, in waitBody) (browser.Outcome, error) {
		return session.Wait(ctx, time.Duration(in.Seconds*float64(time.Second)))
	})
}

func waitFor(ctx context.Context, session browser.Handle, in waitForBody) (browser.Outcome, error) {
	switch element, url := in.Target != (Target{}), in.URL != ""; {
	case element && !url && !in.NetworkIdle:
		return session.WaitFor(ctx, in.target(), in.State != "hidden")
	case url && !element && !in.NetworkIdle:
		return session.WaitForURL(ctx, in.URL)
	case in.NetworkIdle && !element && !url:
		return session.WaitForNetworkIdle(ctx)
	}
	return browser.Outcome{}, fault.New(fault.InvalidArgument, "Give exactly one thing to wait for: ref, selector, url or network_idle.")
}

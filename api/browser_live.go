package api

import (
	"context"
	"fmt"
	"net/http"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/openapi"
)

type inputBody struct {
	Events []browser.Input `json:"events" minItems:"1" maxItems:"100"`
}

type inputReply struct {
	browser.Relayed
	reply
}

type handoffBody struct {
	Reason string `json:"reason" minLength:"1" maxLength:"2000" doc:"What they should do."`
	Limits
}

func (s *Server) registerLive() {
	inSession(s, operation{
		id: "browser_live", method: http.MethodGet, path: "/live", readOnly: true, unlogged: true, produces: []string{eventStream},
		description: "Watch the active tab. Each message has jpeg (base64), the page's width and height, and ended once the tab is gone. " +
			"Frames are captured only while someone watches.",
	}, func(_ context.Context, session browser.Handle, _ InSession) (rawReply, error) {
		return func(w http.ResponseWriter, r *http.Request) {
			sendEvents(w, r, nil, nil, session.Watch(r.Context()), "")
		}, nil
	})

	// Each move of a mouse is a call. They reach the log as the browser's commands, with the keys hidden.
	inSession(s, operation{
		id: "browser_input", method: http.MethodPost, path: "/input", unlogged: true, redact: activity.BlindTyping,
		description: "Pass a person's mouse, keys, choices and navigation to the active tab, without waiting for the session's turn.",
	}, func(ctx context.Context, session browser.Handle, in withBody[inputBody]) (inputReply, error) {
		relayed, err := session.Relay(ctx, in.Body.Events)
		return inputReply{relayed, reply{fmt.Sprintf("The page got %d events.", len(in.Body.Events))}}, err
	})

	action(s, operation{
		id: "browser_wait_for_human", path: "/handoff", group: "tabs", endless: true, unoffered: []string{"max_chars"}, redact: activity.Plain, step: steplog.Unlisted,
		description: "Wait while a person signs in or passes a challenge, in Spyglass's dashboard.", slow: openapi.SlowHandoff,
	}, func(ctx context.Context, session browser.Handle, in handoffBody) (browser.Outcome, error) {
		return session.WaitForHuman(ctx, in.Reason, func(message string) { openapi.ReportProgress(ctx, message) })
	})

	inSession(s, operation{
		id: "browser_handoff_done", method: http.MethodPost, path: "/handoff/done", redact: activity.Plain,
		description: "Tell a waiting browser_wait_for_human that the person is done.",
	}, func(_ context.Context, session browser.Handle, _ InSession) (reply, error) {
		return reply{"The waiting call goes on."}, session.EndHandoff()
	})
}

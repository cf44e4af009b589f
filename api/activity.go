package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

// PastCall is a call that has ended.
type PastCall struct {
	ID         uint64    `json:"id" doc:"It starts again at 1 when the server does."`
	EndedAt    time.Time `json:"ended_at"`
	Operation  string    `json:"operation"`
	Caller     string    `json:"caller" doc:"rest, mcp, dashboard, run, script or schedule."`
	Client     string    `json:"client,omitempty" doc:"The MCP client's name, the run's id, or the script's or the schedule's name."`
	Session    string    `json:"session,omitempty"`
	DurationMS float64   `json:"duration_ms"`
	Status     int       `json:"status"`
	Code       string    `json:"code,omitempty" doc:"Why it failed."`
	Summary    string    `json:"summary" doc:"The start of its reply. Untrusted text from the web."`
}

// ActivityList is the latest calls.
type ActivityList struct {
	Calls      []PastCall `json:"calls" doc:"Newest first."`
	Operations []string   `json:"operations" doc:"Every operation among the calls that are kept, whatever the filter."`
	Sessions   []string   `json:"sessions" doc:"And every session."`
	More       bool       `json:"more" doc:"Whether a later page has more."`
	reply
}

// ActivityDetail is one call in full, with its secrets hidden and its long values cut.
type ActivityDetail struct {
	PastCall
	Request json.RawMessage `json:"request"`
	Reply   json.RawMessage `json:"reply,omitempty" doc:"Absent for an image or a file. Untrusted text from the web."`
	reply
}

type activityInput struct {
	Operation string `query:"operation"`
	Session   string `query:"session"`
	After     uint64 `query:"after" doc:"The last call of the page before."`
	Failed    bool   `query:"failed" doc:"Only the calls that failed."`
	Limit     int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
}

type pastCallInput struct {
	ID uint64 `path:"id"`
}

func (s *Server) registerActivity() {
	history := activity.NewHistory(s.options.Stream)

	register(s, operation{
		id: "activity_list", method: http.MethodGet, path: "/v1/activity", readOnly: true, unlogged: true,
		description: "List the latest calls: who made them, how long they took and how they ended. The last 500 are kept.",
	}, func(_ context.Context, in *activityInput) (ActivityList, error) {
		return listActivity(history, in), nil
	})

	register(s, operation{
		id: "activity_get", method: http.MethodGet, path: "/v1/activity/{id}", readOnly: true, unlogged: true,
		description: "Get a recent call's request and reply.",
	}, func(_ context.Context, in *pastCallInput) (ActivityDetail, error) {
		for call := range history.Latest() {
			if call.ID == in.ID {
				text := fmt.Sprintf("%s\nRequest: %s\nReply: %s", pastCall(call).line(), call.Request, call.Reply)
				return ActivityDetail{PastCall: pastCall(call), Request: call.Request, Reply: call.Reply, reply: reply{text}}, nil
			}
		}
		return ActivityDetail{}, fault.New(fault.NotFound, "call %d is not among the latest. Look for it in the log.", in.ID)
	})
}

func listActivity(history *activity.History, in *activityInput) ActivityList {
	out := ActivityList{Calls: []PastCall{}}
	operations, sessions, reached := map[string]bool{}, map[string]bool{}, in.After == 0
	for call := range history.Latest() {
		operations[call.Operation], sessions[call.Session] = true, true
		if reached && in.admits(call) {
			if out.More = len(out.Calls) == in.Limit; !out.More {
				out.Calls = append(out.Calls, pastCall(call))
			}
		}
		reached = reached || call.ID == in.After // Calls are numbered as they start, and listed as they end.
	}
	delete(sessions, "")
	out.Operations, out.Sessions = sortedKeys(operations), sortedKeys(sessions)
	out.reply = listing(out.Calls, "No calls.", PastCall.line)
	return out
}

func (in *activityInput) admits(call activity.Call) bool {
	return (in.Operation == "" || in.Operation == call.Operation) && (in.Session == "" || in.Session == call.Session) && (!in.Failed || call.Code != "")
}

func sortedKeys(set map[string]bool) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func pastCall(call activity.Call) PastCall {
	return PastCall{
		ID: call.ID, EndedAt: call.Ended, Operation: call.Operation, Caller: call.Caller, Client: call.Client, Session: call.Session,
		DurationMS: call.DurationMS, Status: call.Status, Code: call.Code, Summary: call.Summary,
	}
}

func (c PastCall) line() string {
	return fmt.Sprintf("%d %s %s by %s: %s in %.0f ms",
		c.ID, c.EndedAt.Format(time.TimeOnly), c.Operation, cmp.Or(c.Client, c.Caller), cmp.Or(c.Code, "ok"), c.DurationMS)
}

package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/browser"
	"spyglass/browser/emulate"
	"spyglass/browser/route"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/words"
	"spyglass/script/binding"
)

type emulateBody struct {
	emulate.Settings
	Reset bool `json:"reset,omitempty"`
	Limits
}

type routeBody struct {
	URL     string            `json:"url,omitempty" doc:"Or a path; * matches anything"`
	Method  string            `json:"method,omitempty"`
	Status  int               `json:"status,omitempty" minimum:"200" maximum:"599"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    any               `json:"body,omitempty"`
	DelayMS int               `json:"delay_ms,omitempty" minimum:"0" maximum:"600000"`
	Fail    bool              `json:"fail,omitempty"`
	Times   int               `json:"times,omitempty" minimum:"1"`
	Remove  bool              `json:"remove,omitempty"`
}

type routesReply struct {
	Routes []route.Route `json:"routes" doc:"The latest first, which wins."`
	reply
}

type performanceReply struct {
	browser.Performance
	reply
}

type traceBody struct {
	Action string   `json:"action" enum:"start,stop"`
	Kinds  []string `json:"kinds,omitempty" enum:"har,performance,video"`
	Path   string   `json:"path,omitempty"`
}

type servedTrace struct {
	browser.TraceFile
	URL string `json:"url,omitempty" doc:"Serves the file, if it is in the data folder."`
}

type traceReply struct {
	Files []servedTrace `json:"files" doc:"Those that a stop saved."`
	Noticed
	reply
}

func (s *Server) registerTesting() {
	action(s, operation{
		id: "browser_emulate", path: "/emulate", group: "debug", scriptable: true, redact: activity.Standing, step: steplog.Movement,
		description: "Make the session a phone, dark, offline, slow or elsewhere. Settings add up until reset.",
		script:      binding.Method{Name: "emulate", Types: map[string]string{"headers": "Record<string, Record<string, string>>"}},
	}, func(ctx context.Context, session browser.Handle, in emulateBody) (browser.Outcome, error) {
		return session.Emulate(ctx, in.Settings, in.Reset)
	})
	inSession(s, operation{
		id: "browser_route", method: http.MethodPost, path: "/routes", group: "debug", scriptable: true, redact: activity.Standing, step: steplog.Movement,
		description: "Mock, delay or fail requests. No url lists the routes, or with remove removes all.",
		script:      binding.Method{Name: "route", Params: "url?", Returns: "routes", Types: map[string]string{"headers": "Record<string, string>"}},
	}, s.changeRoutes)
	inSession(s, operation{
		id: "browser_performance", method: http.MethodGet, path: "/performance", group: "debug", readOnly: true, scriptable: true,
		description: "Measure the page's Web Vitals, long tasks and worst requests, with what to blame.",
	}, func(ctx context.Context, session browser.Handle, _ InSession) (performanceReply, error) {
		measured, err := session.Performance(ctx)
		session.Mask().Apply(&measured) // The text cuts addresses.
		return performanceReply{measured, reply{Text: measured.String()}}, err
	})
	inSession(s, operation{
		id: "browser_trace", method: http.MethodPost, path: "/trace", group: "debug", redact: activity.Plain, step: steplog.Unlisted,
		description: "Record the session to files, from start to stop.",
	}, s.trace)
}

func (s *Server) changeRoutes(ctx context.Context, session browser.Handle, in withBody[routeBody]) (out routesReply, err error) {
	given, done := in.Body, ""
	r := route.Route{URL: given.URL, Method: given.Method, Status: given.Status, Headers: given.Headers, DelayMS: given.DelayMS, Fail: given.Fail, Times: given.Times}
	// A text is sent as it is, and any other value as the JSON that it came as.
	r.Body = gjson.GetBytes(callFrom(ctx).body, "body").String()
	switch answers := r.HasContent() || r.Status+r.DelayMS+r.Times > 0 || r.Fail; {
	case given.Remove && answers:
		return out, fault.New(fault.InvalidArgument, "remove takes only url and method. Leave the rest out, or leave out remove.")
	case given.Remove:
		var removed int
		removed, err = session.RemoveRoutes(ctx, r.URL, r.Method)
		done = "Removed " + words.Count(removed, "route") + ".\n"
	case r.URL == "" && (answers || r.Method != ""):
		return out, fault.New(fault.InvalidArgument, "A route needs a url, such as /api/cart or */api/*. Give * for every request.")
	case r.URL == "":
	case r.HasContent() && !s.options.AllowEval:
		return out, fault.New(fault.Forbidden, "A route's body or headers could run code in a page, and SPYGLASS_ALLOW_EVAL is false. Give only status, delay_ms or fail.")
	default:
		err, done = session.AddRoute(ctx, r), "Added. It takes requests from now on.\n"
	}
	out.Routes = session.Routes()
	out.Text = done + listing(out.Routes, "There are no routes.", route.Route.String).Text
	return out, err
}

func (s *Server) trace(ctx context.Context, session browser.Handle, in withBody[traceBody]) (out traceReply, err error) {
	out.Files = []servedTrace{}
	if kinds := in.Body.Kinds; in.Body.Action == "start" {
		if len(kinds) == 0 {
			kinds = []string{browser.HARTrace}
		}
		out.reply = say("Recording: %s. The action stop saves it.", strings.Join(kinds, ", "))
		return out, session.StartTrace(ctx, kinds, in.Body.Path)
	}
	saved, gaps, err := session.StopTrace(ctx, in.Body.Path)
	for _, file := range saved {
		out.Files = append(out.Files, servedTrace{file, s.fileURL(file.Path)})
	}
	out.Notices, out.reply = gaps, listing(saved, "", func(file browser.TraceFile) string {
		return fmt.Sprintf("Saved %s, %d bytes, to %s", file.Kind, file.Size, file.Path)
	})
	out.Text = strings.Join(append([]string{out.Text}, gaps...), "\n! ")
	return out, err
}

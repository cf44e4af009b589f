package api

import (
	"context"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"spyglass/browser"
	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

type evaluateBody struct {
	Expression string `json:"expression" minLength:"1"`
	Target
	Path      string `json:"path,omitempty"`
	TimeoutMS int    `json:"timeout_ms,omitempty" minimum:"1" maximum:"600000"`
	Part
}

func (b evaluateBody) limit(call *browser.Call) { Limits{TimeoutMS: b.TimeoutMS}.limit(call) }

type consoleInput struct {
	InSession
	Level string `query:"level" enum:"debug,info,warning,error"`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type networkInput struct {
	InSession
	Contains string `query:"contains"`
	ID       int    `query:"id" minimum:"1"`
	Limit    int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
	PartQuery
}

type evaluateReply struct {
	Value any `json:"value" doc:"Null for undefined. It is whole even when the text is cut. Untrusted text from the web."`
	Continued
	Saved
	reply
}

type consoleReply struct {
	Messages []browser.ConsoleMessage `json:"messages" doc:"The latest, oldest first."`
	Total    int                      `json:"total"`
	reply
}

type networkReply struct {
	Requests []browser.Request `json:"requests" doc:"The latest, oldest first."`
	Total    int               `json:"total"`
	Exchange *browser.Exchange `json:"exchange,omitempty" doc:"With id."`
	Continued
	reply
}

type doctorReply struct {
	browser.Diagnosis
	reply
}

func (s *Server) registerDebug() {
	evaluate := operation{
		id: "browser_evaluate", method: http.MethodPost, path: "/evaluate", group: "debug", delegable: true, unoffered: []string{"max_chars", "timeout_ms"}, step: steplog.Evaluation,
		redact: activity.Plain, quotes: openapi.QuotesNothing,
		description: "Run JavaScript in the page: an expression, or a function of the element.",
	}
	if !s.options.AllowEval {
		evaluate.off = fault.New(fault.Forbidden, "Page JavaScript is off: SPYGLASS_ALLOW_EVAL is false. Use browser_extract or browser_inspect.")
	}
	inSession(s, evaluate, evaluateInPage)
	inSession(s, operation{
		id: "browser_console_messages", method: http.MethodGet, path: "/console", group: "debug", readOnly: true, scriptable: true,
		description: "List console messages and uncaught errors, from a level up.",
	}, func(ctx context.Context, session browser.Handle, in consoleInput) (consoleReply, error) {
		all := session.ConsoleMessages(ctx, in.Level)
		shown := latest(all, in.Limit)
		return consoleReply{shown, len(all), listing(shown, "The console is empty.", func(m browser.ConsoleMessage) string {
			return strings.TrimSpace(m.Level + ": " + snapshot.Escape(m.Text) + " " + m.Source)
		}).ofTotal(len(shown), len(all))}, nil
	})
	inSession(s, operation{
		id: "browser_network_requests", method: http.MethodGet, path: "/network", group: "debug", readOnly: true, scriptable: true, unoffered: []string{"max_chars"},
		description: "List the pages' requests, or show one by id with its headers and body.",
	}, networkRequests)
	register(s, operation{
		id: "browser_doctor", method: http.MethodGet, path: "/v1/doctor", group: "debug", readOnly: true, off: s.browserOff(),
		description: "Check that the browser starts, when its tools fail.",
	}, func(ctx context.Context, _ *struct{}) (doctorReply, error) {
		d, err := s.options.Browser.Diagnose(ctx)
		if d.Executable == "" {
			return doctorReply{d, say("%s works, in connect mode.", d.Version)}, err
		}
		return doctorReply{d, say("%s works, at %s (headless %t, sandbox %t, stealth %t).", d.Version, d.Executable, d.Headless, d.Sandbox, d.Stealth)}, err
	})
}

func evaluateInPage(ctx context.Context, session browser.Handle, in withBody[evaluateBody]) (out evaluateReply, err error) {
	path := in.Body.Path
	if err := checkSaving(ctx, session, path); err != nil {
		return out, err
	}
	value, err := session.Evaluate(ctx, in.Body.target(), in.Body.Expression)
	if err != nil {
		return out, err
	}
	if path == "" {
		out.Value = value
		out.Continued, out.reply, err = in.Body.cutJSON(session, &out.Value)
		return out, err
	}
	session.Mask().Apply(&value)
	data, _ := exactjson.MarshalLine(value) // It came from JSON.
	if text, isText := value.(string); isText && !strings.EqualFold(filepath.Ext(path), ".json") {
		data = []byte(text)
	}
	out.Saved, out.reply, err = save(session, path, "the value", data)
	return out, err
}

func networkRequests(ctx context.Context, session browser.Handle, in networkInput) (out networkReply, err error) {
	if in.ID == 0 {
		all := slices.DeleteFunc(session.Requests(), func(r browser.Request) bool { return !containsFold(r.String(), in.Contains) })
		out.Requests, out.Total = latest(all, in.Limit), len(all)
		out.reply = listing(out.Requests, "There are no such requests.", browser.Request.String).ofTotal(len(out.Requests), out.Total)
		return out, nil
	}
	request, exchange, err := session.Exchange(ctx, in.ID)
	session.Mask().Apply(&exchange)
	out.Requests, out.Total, out.Exchange = []browser.Request{request}, 1, &exchange
	exchange.RequestBody = snapshot.Shorten(exchange.RequestBody, 4000)
	if len(exchange.Messages) > 0 {
		_, out.Continued, out.reply, err = in.cut(listing(exchange.Messages, "", func(m netlog.Message) string {
			return map[bool]string{true: "sent: ", false: "received: "}[m.Sent] + snapshot.Escape(snapshot.Shorten(m.Text, 1000))
		}).Text, err)
	} else {
		exchange.ResponseBody, out.Continued, out.reply, err = in.cut(exchange.ResponseBody, err)
	}
	if in.Cursor == "" {
		out.reply = say("%s\n%s%s\n%s%s", request, headerLines("> ", exchange.RequestHeaders), exchange.RequestBody, headerLines("< ", exchange.ResponseHeaders), out.Text)
	}
	return out, err
}

func headerLines(prefix string, headers map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines.WriteString(prefix + name + ": " + snapshot.Shorten(headers[name], 500) + "\n")
	}
	return lines.String()
}

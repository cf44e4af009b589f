package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/script/binding"
)

type tabInput struct {
	InSession
	Tab string `path:"tab"`
}

type switchTabInput struct {
	InSession
	Tab      string `path:"tab"`
	MaxChars int    `query:"max_chars" minimum:"1" maximum:"2000000"`
}

func (in switchTabInput) limit(call *browser.Call) { call.MaxChars = in.MaxChars }

type newTabBody struct {
	URL string `json:"url,omitempty"`
	Limits
}

type tabsReply struct {
	Tabs []browser.TabInfo `json:"tabs"`
	reply
}

type sessionsReply struct {
	Sessions   []browser.SessionInfo `json:"sessions"`
	LastFrames []string              `json:"last_frames,omitempty" doc:"The sessions that ended while they were watched, and whose last frame browser_live still gives."`
	reply
}

type closedReply struct {
	Closed []string `json:"closed" doc:"The sessions that were open, and now are not."`
	reply
}

func (s *Server) registerTabs() {
	inSession(s, operation{
		id: "browser_tab_list", method: http.MethodGet, path: "/tabs", group: "tabs", readOnly: true, delegable: true, description: "List the open tabs.",
		script: binding.Method{Name: "tabs", Returns: "tabs", Types: map[string]string{"tabs": "Tab[]"}},
	}, func(ctx context.Context, session browser.Handle, _ InSession) (tabsReply, error) {
		tabs, err := session.Tabs(ctx)
		return tabsReply{tabs, listing(tabs, "No tab is open.", browser.TabInfo.String)}, err
	})
	action(s, operation{
		id: "browser_tab_new", path: "/tabs", group: "tabs", delegable: true, redact: activity.Plain, step: steplog.Navigation,
		description: "Open a new tab, and make it the active one.",
		script:      binding.Method{Name: "newTab", Params: "url?", Doc: "Opens a tab, and makes it the active one."},
	}, func(ctx context.Context, session browser.Handle, in newTabBody) (browser.Outcome, error) {
		return session.NewTab(ctx, in.URL)
	})
	inSession(s, operation{
		id: "browser_tab_switch", method: http.MethodPost, path: "/tabs/{tab}/activate", group: "tabs", delegable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Make a tab, such as t2, the active one and read it.", unoffered: []string{"max_chars"},
		script: binding.Method{Name: "switchTab", Params: "tab", Doc: "Tabs are numbered as they open: `t1`, `t2` and so on."},
	}, func(ctx context.Context, session browser.Handle, in switchTabInput) (outcomeReply, error) {
		return tell(session.SwitchTab(ctx, in.Tab))
	})
	inSession(s, operation{
		id: "browser_tab_close", method: http.MethodDelete, path: "/tabs/{tab}", group: "tabs", destructive: true, delegable: true, step: steplog.Movement,
		redact:      activity.Plain,
		description: "Close a tab.",
		script:      binding.Method{Name: "closeTab", Params: "tab"},
	}, func(ctx context.Context, session browser.Handle, in tabInput) (outcomeReply, error) {
		return tell(session.CloseTab(ctx, in.Tab))
	})
	s.registerSessions()
}

func (s *Server) registerSessions() {
	inSession(s, operation{
		id: "browser_close", method: http.MethodDelete, group: "tabs", destructive: true, redact: activity.Plain, cleansUp: true,
		description: "Close a session and its tabs. Only default keeps its logins.",
	}, func(ctx context.Context, session browser.Handle, in InSession) (closedReply, error) {
		if !session.Close(ctx) {
			return closed([]string{}), nil
		}
		return closed([]string{in.Session}), nil
	})
	register(s, operation{
		id: "browser_close_all", method: http.MethodDelete, path: "/v1/sessions", group: "tabs", destructive: true, off: s.browserOff(),
		redact:      activity.Plain,
		description: "Close every session, other callers' too.",
	}, func(context.Context, *struct{}) (closedReply, error) {
		return closed(s.options.Browser.CloseAll()), nil
	})
	register(s, operation{
		id: "browser_session_list", method: http.MethodGet, path: "/v1/sessions", group: "tabs", readOnly: true, off: s.browserOff(),
		description: "List the open sessions.",
	}, func(context.Context, *struct{}) (sessionsReply, error) {
		sessions := s.options.Browser.Sessions()
		return sessionsReply{sessions, s.options.Browser.LastFrames(), listing(sessions, "No session is open.", func(info browser.SessionInfo) string {
			return strings.TrimSpace(fmt.Sprintf("%s: tabs=%d %s %s", info.Name, info.Tabs, info.URL, info.Running))
		})}, nil
	})
}

func closed(names []string) closedReply {
	if len(names) == 0 {
		return closedReply{names, reply{Text: "No such session was open, so nothing was closed."}}
	}
	return closedReply{names, reply{Text: "Closed " + strings.Join(names, ", ") + "."}}
}

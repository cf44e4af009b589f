package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/secret"
)

type cookiesInput struct {
	InSession
	URL   string `query:"url"`
	Limit int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

type cookieBody struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	URL      string  `json:"url,omitempty"`
	Domain   string  `json:"domain,omitempty"`
	Path     string  `json:"path,omitempty"`
	Expires  float64 `json:"expires,omitempty" doc:"Unix time"`
	HTTPOnly bool    `json:"http_only,omitempty"`
	Secure   *bool   `json:"secure,omitempty"`
	SameSite string  `json:"same_site,omitempty" enum:"Strict,Lax,None"`
}

type clearCookiesInput struct {
	InSession
	Domain string `query:"domain"`
}

type exportStateBody struct {
	Path string `json:"path,omitempty"`
}

type importStateBody struct {
	// Playwright adds fields of its own over time, so this isn't held to a schema.
	State map[string]any `json:"state,omitempty"`
	Path  string         `json:"path,omitempty"`
	Login string         `json:"login,omitempty"`
}

type storageBody struct {
	Area   string  `json:"area" enum:"local,session"`
	Action string  `json:"action" enum:"get,set,remove,clear"`
	Key    *string `json:"key,omitempty"`
	Value  *string `json:"value,omitempty"`
	Part
}

type clipboardBody struct {
	Text *string `json:"text,omitempty"`
	Part
}

type clipboardReply struct {
	Content string `json:"content" doc:"Untrusted text from the web."`
	Continued
	reply
}

type doneReply struct{ reply }

type cookiesReply struct {
	Cookies []browser.Cookie `json:"cookies"`
	Total   int              `json:"total"`
	reply
}

type clearedReply struct {
	Cleared int `json:"cleared"`
	reply
}

type stateReply struct {
	State *browser.State `json:"state,omitempty" doc:"Unless it was saved to a file."`
	Path  string         `json:"path,omitempty"`
	Noticed
	reply
}

type storageReply struct {
	Items []browser.Item `json:"items" doc:"Those that were read, set or removed."`
	Continued
	reply
}

func (s *Server) registerState() {
	inSession(s, operation{
		id: "browser_clipboard", method: http.MethodPost, path: "/clipboard", group: "state", delegable: true, unoffered: []string{"max_chars"}, step: steplog.Movement,
		redact:      activity.State,
		description: "Read the session's clipboard, or set it to text.",
	}, useClipboard)
	inSession(s, operation{
		id: "browser_get_cookies", method: http.MethodGet, path: "/cookies", group: "state", readOnly: true, redact: activity.State,
		description: "List cookies, with their values.",
	}, func(ctx context.Context, session browser.Handle, in cookiesInput) (cookiesReply, error) {
		all, err := session.Cookies(ctx, in.URL)
		shown := first(all, in.Limit)
		return cookiesReply{shown, len(all), listing(shown, "There are no cookies.", func(c browser.Cookie) string {
			return fmt.Sprintf("%s%s %s=%s", c.Domain, c.Path, c.Name, c.Value)
		}).ofTotal(len(shown), len(all))}, err
	})
	inSession(s, operation{
		id: "browser_set_cookie", method: http.MethodPost, path: "/cookies", group: "state", destructive: true, redact: activity.State,
		description: "Set a cookie for a url or a domain.",
	}, setCookie)
	inSession(s, operation{
		id: "browser_clear_cookies", method: http.MethodDelete, path: "/cookies", group: "state", destructive: true, redact: activity.Plain,
		description: "Delete all cookies, or a domain's.",
	}, func(ctx context.Context, session browser.Handle, in clearCookiesInput) (clearedReply, error) {
		count, err := session.ClearCookies(ctx, in.Domain)
		return clearedReply{count, say("Cookies deleted: %d.", count)}, err
	})
	inSession(s, operation{
		id: "browser_storage_state", method: http.MethodPost, path: "/storage-state/export", group: "state", destructive: true, step: steplog.Unlisted,
		redact:      activity.State,
		description: "Export the logins in Playwright's format, to a file if path is given.",
	}, s.exportState)
	inSession(s, operation{
		id: "browser_set_storage_state", method: http.MethodPut, path: "/storage-state", group: "state", destructive: true, redact: activity.State,
		description: "Load a saved login, or Playwright's format from state or a file.",
	}, s.importState)
	inSession(s, operation{
		id: "browser_storage", method: http.MethodPost, path: "/storage", group: "state", destructive: true, unoffered: []string{"max_chars"},
		redact:      activity.State,
		description: "Read or change the page's local or session storage.",
	}, useStorage)
}

func setCookie(ctx context.Context, session browser.Handle, in withBody[cookieBody]) (doneReply, error) {
	c := in.Body
	cookie := browser.Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires, HTTPOnly: c.HTTPOnly, SameSite: c.SameSite}
	if c.URL != "" {
		u, err := url.Parse(c.URL)
		if err != nil || u.Hostname() == "" {
			return doneReply{}, fault.New(fault.InvalidArgument, "url must be a whole address, such as https://example.com/.")
		}
		cookie.Domain, cookie.Secure = cmp.Or(c.Domain, u.Hostname()), u.Scheme == "https"
	}
	if c.Secure != nil {
		cookie.Secure = *c.Secure
	}
	err := session.SetCookie(ctx, cookie)
	_, text := withNotices(session, say("Set the cookie %s for %s.", cookie.Name, cookie.Domain))
	return doneReply{text}, err
}

func useClipboard(ctx context.Context, session browser.Handle, in withBody[clipboardBody]) (out clipboardReply, err error) {
	if in.Body.Text == nil {
		session = session.LoggedAs(steplog.Read)
	}
	out.Content, out.Continued, out.reply, err = PartQuery(in.Body.Part).cut(session.Clipboard(ctx, in.Body.Text))
	if in.Body.Text != nil {
		out.reply = say("The clipboard is set. Control+v pastes it.")
	}
	return out, err
}

func maskedState(state browser.State, whole []byte, session browser.Handle) (stateReply, error) {
	mask := session.Mask()
	mask.Apply(&state)
	state.Records(func(record *json.RawMessage) { *record = maskedJSON(*record, mask) })
	shown, err := exactjson.MarshalLine(state)
	out := stateReply{State: &state, Noticed: Noticed{session.Notices()}, reply: reply{Text: string(shown)}}
	if !bytes.Equal(shown, whole) {
		out.Notices = append(out.Notices, "A password or a secret in this state is hidden, so loading it may not sign in. Give path to save it whole.")
	}
	if len(out.Notices) > 0 {
		out.Text += "! " + strings.Join(out.Notices, "\n! ")
	}
	return out, err
}

func maskedJSON(encoded json.RawMessage, mask *secret.Mask) json.RawMessage {
	var value any
	if mask.Text(string(encoded)) == string(encoded) || exactjson.Unmarshal(encoded, &value) != nil {
		return encoded
	}
	mask.Apply(&value)
	masked, _ := exactjson.MarshalLine(value) // It came from JSON.
	return masked
}

func (s *Server) exportState(ctx context.Context, session browser.Handle, in withBody[exportStateBody]) (out stateReply, err error) {
	state, err := session.State(ctx)
	if err != nil {
		return out, err
	}
	encoded, err := exactjson.MarshalLine(state)
	if err != nil {
		return out, err
	}
	if in.Body.Path == "" {
		return maskedState(state, encoded, session)
	}
	out.Path, err = s.options.Files.WriteFile(in.Body.Path, encoded)
	out.Noticed, out.reply = withNotices(session, say("Saved %s to %s", stateSize(state), out.Path))
	return out, err
}

func (s *Server) importState(ctx context.Context, session browser.Handle, in withBody[importStateBody]) (doneReply, error) {
	var state browser.State
	var err error
	switch given := in.Body; {
	case given.Login != "" && given.State == nil && given.Path == "":
		return s.signIn(ctx, session.LoggedAs(steplog.Setup), given.Login)
	case given.Login != "", (given.State == nil) == (given.Path == ""):
		return doneReply{}, fault.New(fault.InvalidArgument, "Give either state or path, or else login.")
	case given.Path != "":
		if given.Path, err = s.options.Files.Resolve(given.Path); err != nil {
			return doneReply{}, err
		}
		if info, err := os.Stat(given.Path); err == nil && info.Size() > browser.MaxStateBytes {
			return doneReply{}, fault.New(fault.TooLarge, "Nothing was set: the file is over %d MB. Take some origins out.", browser.MaxStateBytes>>20)
		}
		err = jsonfile.Read(given.Path, &state)
	default:
		encoded, _ := json.Marshal(given.State) // It came from JSON.
		err = json.Unmarshal(encoded, &state)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s can't be a JSON %s", wrong.Field, wrong.Value)
		}
	}
	if err == nil && state.Cookies == nil && state.Origins == nil {
		err = errors.New("it has neither cookies nor origins")
	}
	if err != nil {
		return doneReply{}, fault.New(fault.InvalidArgument, "Nothing was set. That is not a storage state: %w.", err)
	}
	err = session.SetState(ctx, state)
	_, text := withNotices(session, say("Loaded %s. Reload any open page to use them.", stateSize(state)))
	return doneReply{text}, err
}

func stateSize(state browser.State) string {
	return fmt.Sprintf("the logins (cookies: %d, origins: %d)", len(state.Cookies), len(state.Origins))
}

func useStorage(ctx context.Context, session browser.Handle, in withBody[storageBody]) (out storageReply, err error) {
	if in.Body.Action == "get" {
		session = session.LoggedAs(steplog.Unlisted)
	}
	out.Items, err = session.Storage(ctx, in.Body.Area, in.Body.Action, in.Body.Key, in.Body.Value)
	text := listing(out.Items, "There is no such item.", func(item browser.Item) string {
		switch name := snapshot.Quote(item.Name); in.Body.Action {
		case "get":
			return name + " = " + snapshot.Quote(item.Value)
		case "set":
			return "Set " + name + "."
		default:
			return "Removed " + name + "."
		}
	})
	_, out.Continued, out.reply, err = PartQuery(in.Body.Part).cut(text.Text, err)
	return out, err
}

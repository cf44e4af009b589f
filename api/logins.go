package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/words"
	"spyglass/login"
)

type saveLoginBody struct {
	Name    string   `json:"name"`
	Domains []string `json:"domains,omitempty" maxItems:"100" doc:"Default: the tabs' hosts"`
}

type refreshLoginBody struct {
	CheckOnly bool `json:"check_only,omitempty" doc:"Write nothing."`
}

type loginNameInput struct {
	Name string `path:"name"`
}

type loginReply struct {
	login.Info
	reply
}

type loginsReply struct {
	Logins []login.Info `json:"logins"`
	reply
}

type refreshedReply struct {
	Refreshed int    `json:"refreshed" doc:"How many cookies were written back."`
	Expired   string `json:"expired,omitempty" doc:"Set if the session landed on a sign-in page, and did not sign in again. Nothing is then written."`
	Warning   string `json:"warning,omitempty" doc:"Set if it signed out. Nothing is then written."`
	reply
}

func (s *Server) registerLogins() {
	inSession(s, operation{
		id: "login_save", method: http.MethodPost, path: "/save-login", group: "state", destructive: true, redact: activity.Plain, step: steplog.Unlisted,
		description: "Save the session's login under a name, for scripts and sub-agents.",
	}, s.saveLogin)
	inSession(s, operation{
		id: "login_refresh", method: http.MethodPost, path: "/refresh-login", destructive: true, redact: activity.Plain, step: steplog.Unlisted,
		description: "Write a session's refreshed cookies back to the login that it started with, as a successful run does.",
	}, s.refreshLogin)
	register(s, operation{
		id: "login_list", method: http.MethodGet, path: "/v1/logins", group: "state", readOnly: true,
		description: "List the saved logins.",
	}, func(ctx context.Context, _ *struct{}) (loginsReply, error) {
		infos, err := s.options.Logins.List(ctx)
		return loginsReply{infos, listing(infos, "There are no saved logins. Sign in, and call login_save.", loginLine)}, err
	})
	register(s, operation{
		id: "login_check", method: http.MethodGet, path: "/v1/logins/{name}", readOnly: true,
		description: "Describe a saved login, without its values. It fails for one that can't be loaded.",
	}, func(ctx context.Context, in *loginNameInput) (loginReply, error) {
		_, info, err := s.options.Logins.Get(ctx, in.Name)
		return loginReply{info, reply{loginLine(info)}}, err
	})
	register(s, operation{
		id: "login_delete", method: http.MethodDelete, path: "/v1/logins/{name}", group: "state", destructive: true, redact: activity.Plain,
		description: "Delete a saved login.",
	}, func(ctx context.Context, in *loginNameInput) (doneReply, error) {
		return doneReply{say("Deleted the login %s.", in.Name)}, s.options.Logins.Delete(ctx, in.Name)
	})
}

func loginLine(info login.Info) string {
	if info.Problem != "" {
		return info.Name + ": " + info.Problem
	}
	line := fmt.Sprintf("%s: %s, saved %s", info.Name, loginContents(info), info.SavedAt.Format(time.DateOnly))
	if !info.RefreshedAt.IsZero() {
		line += ", refreshed " + info.RefreshedAt.Format(time.DateOnly)
	}
	return line
}

func loginContents(info login.Info) string {
	return fmt.Sprintf("%s (cookies: %d, origins: %d)", someDomains(info.Domains), info.Cookies, info.Origins)
}

func someDomains(domains []string) string { return words.Shorten(strings.Join(domains, ", "), 300) }

func (s *Server) saveLogin(ctx context.Context, session browser.Handle, in withBody[saveLoginBody]) (out loginReply, err error) {
	if err := login.CheckName(in.Body.Name); err != nil {
		return out, err
	}
	export, err := session.ExportLogin(ctx, trimmed(in.Body.Domains))
	if err != nil {
		return out, err
	}
	others := login.DomainsOf(browser.State{Cookies: export.Others})
	if len(export.State.Cookies)+len(export.State.Origins) == 0 {
		advice := "Sign in first."
		if len(others) > 0 {
			advice = "Sign in first, or give domains: it has cookies for " + someDomains(others) + "."
		}
		return out, fault.New(fault.NoEffect, "Nothing was saved: this session has no cookies or storage for %s. %s", someDomains(export.Domains), advice)
	}
	if export.OnSignInPage {
		if _, _, err := s.options.Logins.Get(ctx, in.Body.Name); err == nil {
			return out, fault.New(fault.Conflict, "Nothing was saved: the page asks to sign in, so the login %q was kept. Sign in, open a page for members, and save again.", in.Body.Name)
		}
	}
	info, replaced, err := s.options.Logins.Save(ctx, in.Body.Name, export.Domains, export.State)
	verb := map[bool]string{false: "Saved", true: "Replaced"}[replaced]
	out = loginReply{info, say("%s the login %s, for %s. Pass login=%[2]q to a script or a sub-agent.", verb, info.Name, loginContents(info))}
	if related := sameSites(others, export.Domains); len(related) > 0 {
		out.Text += "\n! The cookies of " + someDomains(related) + " were left out. If the site needs them, save again with those in domains too."
	}
	if export.OnSignInPage {
		out.Text += "\n! The page asks to sign in, so this login probably doesn't work. Sign in, and save it again."
	}
	_, out.reply = withNotices(session, out.reply)
	return out, err
}

func trimmed(texts []string) (kept []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// sameSites keeps the rules that share a registrable domain with any of the others.
func sameSites(rules, others []string) []string {
	site := func(rule string) string { return egress.SiteOf(strings.TrimPrefix(rule, "*.")) }
	return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool {
		return !slices.ContainsFunc(others, func(other string) bool { return site(other) == site(rule) })
	})
}

func (s *Server) signIn(ctx context.Context, session browser.Handle, name string) (doneReply, error) {
	saved, info, err := s.options.Logins.Get(ctx, name)
	if err != nil {
		return doneReply{}, err
	}
	err = session.SignIn(ctx, saved)
	_, text := withNotices(session, say("Loaded the login %s, for %s. Navigate or reload to use it.", name, loginContents(info)))
	return doneReply{text}, err
}

func (s *Server) refreshLogin(ctx context.Context, session browser.Handle, in withBody[refreshLoginBody]) (out refreshedReply, err error) {
	status, err := session.LoginStatus(ctx)
	switch {
	case err != nil:
		return out, err
	case status.Expired != "":
		out.Expired = status.Expired
	case status.SignedOut:
		out.Warning = fmt.Sprintf("The session signed out, so the login %q may no longer work. To renew it, sign in again in a session, and call login_save with that name.", status.Name)
	case !in.Body.CheckOnly:
		out.Refreshed, err = s.options.Logins.Refresh(ctx, status)
	}
	out.Text = cmp.Or(out.Expired, out.Warning, fmt.Sprintf("Cookies written back to the login %s: %d.", status.Name, out.Refreshed))
	return out, err
}

package browser

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"spyglass/internal/egress"
	"spyglass/internal/fault"
)

// Login is a saved login, as a session starts with it.
type Login struct {
	Name string
	// Save tells this save of the name from others.
	Save    string
	Domains []string
	State   State
}

// RefreshedCookie is a cookie of a login's domains that a site has set since the session started.
type RefreshedCookie struct {
	Cookie
	At time.Time
}

// LoginStatus is how a session has fared with its login.
type LoginStatus struct {
	Name, Save string
	// Expired is what to tell the caller, if the session has landed on a sign-in page and not signed in again.
	Expired   string
	SignedOut bool
	Refreshed []RefreshedCookie
}

// sessionLogin is the login that a session started with. The session's lock guards what changes in it.
type sessionLogin struct {
	name, save string
	domains    loginDomains
	// cookies are as they were last seen, and refreshed those of them that have changed, by their keys.
	cookies   map[string]Cookie
	refreshed map[string]RefreshedCookie
	signIn    signInWatch
}

// loginDomains are the hosts that a login is for.
type loginDomains struct {
	egress.Domains
	rules []string
}

func parseLoginDomains(rules []string) (loginDomains, error) {
	domains, err := egress.ParseDomains(rules)
	if err != nil {
		return loginDomains{}, fault.New(fault.InvalidArgument, "%w.", err)
	}
	return loginDomains{domains, rules}, nil
}

// receive reports whether the browser sends a cookie to any of the hosts.
func (d loginDomains) receive(c Cookie) bool {
	under := func(domain string) bool {
		return slices.ContainsFunc(d.rules, func(rule string) bool { return strings.HasSuffix("."+strings.ToLower(rule), domain) })
	}
	if c.PartitionKey != "" && !under("."+hostOf(c.PartitionKey)) {
		return false
	}
	host, wide := strings.CutPrefix(c.Domain, ".")
	return d.Match(host) || wide && under(c.Domain)
}

func (s *session) login() *sessionLogin {
	return locked(s, func() *sessionLogin { return s.options.login })
}

// SignIn loads a login into a private session.
func (h Handle) SignIn(ctx context.Context, saved Login) error {
	if h.name == defaultSession {
		return fault.New(fault.InvalidArgument, "A saved login starts a private session, and default would keep it in its profile. Name another session.")
	}
	domains, err := parseLoginDomains(saved.Domains)
	if err != nil {
		return err
	}
	return h.withJar(ctx, func(ctx context.Context, j jar) error {
		if other := j.login(); other != nil && other.name != saved.Name {
			return fault.New(fault.Conflict, "This session has the login %q. Close it first, or name another session.", other.name)
		}
		j.hideTokens(saved.State)
		if err := h.SetState(ctx, saved.State); err != nil {
			return err
		}
		cookies, err := j.cookies(ctx)
		if err != nil {
			return err
		}
		login := &sessionLogin{name: saved.Name, save: saved.Save, domains: domains, cookies: map[string]Cookie{}, refreshed: map[string]RefreshedCookie{}}
		for _, c := range cookies {
			login.cookies[c.Key()] = c
		}
		j.update(func() { j.options.login = login })
		return nil
	})
}

// noteCookies dates the cookies that have changed since it last looked. A removal is never noted:
// it may be a sign-out, and a stale cookie harms a login less than a missing one.
func (s *session) noteCookies(ctx context.Context, login *sessionLogin) error {
	e := locked(s, func() *engine { return s.engine })
	if e == nil {
		return nil
	}
	cookies, err := jar{s, e}.cookies(ctx)
	if err != nil {
		return err
	}
	var changed []Cookie
	s.update(func() {
		now := map[string]Cookie{}
		for _, c := range cookies {
			if c.Value == "" || !login.domains.receive(c) {
				continue
			}
			key := c.Key()
			if now[key] = c; login.cookies[key].Value != c.Value || login.cookies[key].Expires != c.Expires {
				login.refreshed[key], changed = RefreshedCookie{c, time.Now()}, append(changed, c)
			}
		}
		login.cookies = now
		maps.DeleteFunc(login.refreshed, func(key string, _ RefreshedCookie) bool { return now[key].Value == "" })
	})
	s.hideTokens(State{Cookies: changed})
	return nil
}

// LoginStatus looks at the page and the cookies of a session that started with a login.
func (h Handle) LoginStatus(ctx context.Context) (status LoginStatus, err error) {
	errNoLogin := fault.New(fault.NotFound, "This session has no login. browser_set_storage_state with login starts one signed in.")
	if h.browser.find(h.name) == nil {
		return status, errNoLogin
	}
	err = h.Hold(ctx, func(ctx context.Context) error {
		s := h.browser.find(h.name)
		if s == nil || s.login() == nil {
			return errNoLogin
		}
		login := s.login()
		s.watchSignIn(ctx, nil)
		err := s.noteCookies(ctx, login)
		s.update(func() {
			status = LoginStatus{Name: login.name, Save: login.save, Expired: login.expiryLocked(), SignedOut: login.signIn.signedOut}
			status.Refreshed = slices.SortedFunc(maps.Values(login.refreshed), func(a, b RefreshedCookie) int { return cmp.Compare(a.Key(), b.Key()) })
		})
		return err
	})
	return status, err
}

// LoginExport is the part of a session's state that is for some domains.
type LoginExport struct {
	Domains []string
	State   State
	// Others are the session's remaining cookies.
	Others []Cookie
	// OnSignInPage is set if the active tab asks to sign in.
	OnSignInPage bool
}

// ExportLogin takes what the session has for the domains, or else for the hosts that its tabs are on.
func (h Handle) ExportLogin(ctx context.Context, rules []string) (export LoginExport, err error) {
	if h.name != defaultSession && h.browser.find(h.name) == nil {
		return export, fault.New(fault.NotFound, "Nothing was saved: no session named %.80q is open. Sign in first, and save from that session.", h.name)
	}
	err = h.withJar(ctx, func(ctx context.Context, j jar) error {
		if len(rules) == 0 {
			rules = locked(j.session, j.tabHostsLocked)
		}
		if len(rules) == 0 {
			return fault.New(fault.InvalidArgument, "Nothing was saved: no tab of this session is on a site. Open the site and sign in, or give domains.")
		}
		domains, err := parseLoginDomains(rules)
		if err != nil {
			return err
		}
		// The profile may have storage for a host that hasn't been opened since the server started.
		var named []string
		for _, rule := range rules {
			if origin := "https://" + strings.TrimPrefix(rule, "*."); (Origin{Origin: origin}).check() == nil {
				named = append(named, origin)
			}
		}
		state, err := j.state(ctx, named, func(origin string) bool { return domains.Match(hostOf(origin)) })
		export = LoginExport{Domains: rules, State: state, Others: slices.DeleteFunc(slices.Clone(state.Cookies), domains.receive)}
		export.State.Cookies = slices.DeleteFunc(state.Cookies, func(c Cookie) bool { return !domains.receive(c) })
		address, asks, _ := j.activeSignInPage(ctx)
		export.OnSignInPage = asks && domains.Match(hostOf(address))
		return err
	})
	return export, err
}

func (s *session) tabHostsLocked() (hosts []string) {
	for _, t := range s.tabs {
		if strings.HasPrefix(t.url, "http") && !t.loading.failed {
			hosts = append(hosts, hostOf(t.url))
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

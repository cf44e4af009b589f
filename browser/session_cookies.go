package browser

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/storage"
	"github.com/mafredri/cdp/rpcc"

	"spyglass/internal/fault"
	"spyglass/internal/words"
)

const (
	maxCookie = 4096
	maxDomain = 253
)

// Cookie is a cookie, in the form of Playwright's storage state.
type Cookie struct {
	Name         string  `json:"name"`
	Value        string  `json:"value" doc:"Untrusted text from the web."`
	Domain       string  `json:"domain"`
	Path         string  `json:"path"`
	Expires      float64 `json:"expires" doc:"Seconds since 1970, or -1 for one that lasts as long as the session."`
	HTTPOnly     bool    `json:"httpOnly"`
	Secure       bool    `json:"secure"`
	SameSite     string  `json:"sameSite" enum:"Strict,Lax,None"`
	PartitionKey string  `json:"partitionKey,omitempty" doc:"The site that a partitioned cookie is kept for."`
	CrossSite    *bool   `json:"_crHasCrossSiteAncestor,omitempty" doc:"Whether a partitioned cookie is for frames under another site's. Absent means true."`
}

// check finds what is wrong with a cookie, since the browser drops a bad one silently.
func (c Cookie) check() error {
	problem := ""
	switch host := strings.TrimPrefix(c.Domain, "."); {
	case strings.ContainsAny(c.Name, "=;") || strings.ContainsFunc(c.Name+c.Value, unicode.IsControl) || strings.Contains(c.Value, ";") || c.Name+c.Value == "":
		problem = "it is empty, or has a semicolon or a control character, or = in its name"
	case len(c.Name)+len(c.Value) > maxCookie:
		problem = "it is over 4096 bytes"
	case host == "" || len(host) > maxDomain || strings.Trim(host, "[]") != hostOf("http://"+host):
		problem = "it needs a url, or a domain such as example.com"
	case c.Path != "" && c.Path[0] != '/':
		problem = "its path must start with /"
	case !slices.Contains([]string{"", "Strict", "Lax", "None"}, c.SameSite):
		problem = "sameSite must be Strict, Lax or None"
	case !c.Secure && (c.SameSite == "None" || strings.HasPrefix(c.Name, "__Secure-") || strings.HasPrefix(c.Name, "__Host-")):
		problem = "with sameSite None, or a name that starts __Secure- or __Host-, it must be secure"
	case strings.HasPrefix(c.Name, "__Host-") && (host != c.Domain || len(c.Path) > 1):
		problem = "with a name that starts __Host-, its path must be / and its domain have no leading dot"
	}
	if problem == "" {
		return nil
	}
	return fault.New(fault.InvalidArgument, "Nothing was set. The cookie %.60q can't be stored: %s.", c.Name, problem)
}

func (c Cookie) param() network.CookieParam {
	param := network.CookieParam{
		Name: c.Name, Value: c.Value, Domain: &c.Domain, Path: new(cmp.Or(c.Path, "/")),
		Secure: &c.Secure, HTTPOnly: &c.HTTPOnly, SameSite: network.CookieSameSite(c.SameSite), Expires: network.TimeSinceEpoch(max(c.Expires, 0)),
	}
	if c.PartitionKey != "" {
		param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: c.CrossSite == nil || *c.CrossSite}
	}
	return param
}

func cookieParams(cookies []Cookie) ([]network.CookieParam, error) {
	params := make([]network.CookieParam, len(cookies))
	for i, c := range cookies {
		if err := c.check(); err != nil {
			return nil, err
		}
		params[i] = c.param()
	}
	return params, nil
}

// Key is the same for a cookie and the one that replaces it.
func (c Cookie) Key() string {
	return strings.TrimSpace(c.Domain + cmp.Or(c.Path, "/") + " " + c.Name + " " + c.PartitionKey)
}

// Expired reports whether its time has passed.
func (c Cookie) Expired() bool { return c.Expires > 0 && c.Expires < float64(time.Now().Unix()) }

func (c Cookie) goesTo(u *url.URL) bool {
	host, path := strings.ToLower(u.Hostname()), cmp.Or(u.Path, "/")
	// The browser takes loopback for secure.
	if ip, _ := netip.ParseAddr(host); c.Secure && u.Scheme == "http" && !ip.IsLoopback() && !strings.HasSuffix("."+host, ".localhost") {
		return false
	}
	onDomain := host == strings.TrimPrefix(c.Domain, ".") || (strings.HasPrefix(c.Domain, ".") && strings.HasSuffix(host, c.Domain))
	return onDomain && (path == c.Path || strings.HasPrefix(path, strings.TrimSuffix(c.Path, "/")+"/"))
}

// jar is a session's cookies. It needs a browser, but no tab.
type jar struct {
	*session
	engine *engine
}

func (h Handle) withJar(ctx context.Context, run func(context.Context, jar) error) error {
	return h.inTurn(ctx, func(ctx context.Context, s *session) error {
		e, err := s.start(ctx)
		if err != nil {
			return err
		}
		return run(ctx, jar{s, e})
	})
}

func (j jar) context() *cdpbrowser.ContextID {
	if j.contextID == "" {
		return nil
	}
	return &j.contextID
}

func (j jar) cookies(ctx context.Context) ([]Cookie, error) {
	stored, err := j.engine.conn.Root.Storage.GetCookies(ctx, &storage.GetCookiesArgs{BrowserContextID: j.context()})
	if err != nil {
		return nil, err
	}
	cookies := make([]Cookie, len(stored.Cookies))
	for i, c := range stored.Cookies {
		cookies[i] = Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: cmp.Or(string(c.SameSite), "Lax"),
		}
		if c.PartitionKey != nil {
			cookies[i].PartitionKey, cookies[i].CrossSite = c.PartitionKey.TopLevelSite, &c.PartitionKey.HasCrossSiteAncestor
		}
	}
	slices.SortFunc(cookies, func(a, b Cookie) int { return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name)) })
	return cookies, nil
}

func (j jar) store(ctx context.Context, params []network.CookieParam) error {
	err := j.engine.conn.Root.Storage.SetCookies(ctx, &storage.SetCookiesArgs{Cookies: params, BrowserContextID: j.context()})
	if _, refused := errors.AsType[*rpcc.ResponseError](err); refused {
		return fault.New(fault.InvalidArgument, "Nothing was set: the browser refuses a cookie's fields. Check each name, domain and path.")
	}
	if err != nil {
		return err
	}
	return j.saveCookies(ctx)
}

// checkKept finds the cookies that the browser dropped silently, as it does past its limit for a domain.
func (j jar) checkKept(ctx context.Context, given []Cookie) error {
	stored, err := j.cookies(ctx)
	kept := map[string]bool{}
	for _, c := range stored {
		kept[c.Name] = true
	}
	lost := slices.DeleteFunc(slices.Clone(given), func(c Cookie) bool { return c.Expired() || kept[c.Name] })
	if err != nil || len(lost) == 0 {
		return err
	}
	return fault.New(fault.NoEffect, "The browser did not keep %s, such as %.60q; the rest was loaded. It keeps up to 180 for a domain. Take out those that aren't needed.",
		words.Count(len(lost), "cookie"), lost[0].Name)
}

// Cookies lists the session's cookies, or those that go to an address.
func (h Handle) Cookies(ctx context.Context, address string) (cookies []Cookie, err error) {
	u, err := url.Parse(address)
	if address != "" && (err != nil || u.Hostname() == "") {
		return nil, fault.New(fault.InvalidArgument, "url must be a whole address, such as https://example.com/.")
	}
	err = h.withJar(ctx, func(ctx context.Context, j jar) (err error) {
		cookies, err = j.cookies(ctx)
		return err
	})
	return slices.DeleteFunc(cookies, func(c Cookie) bool { return address != "" && !c.goesTo(u) }), err
}

// SetCookie stores a cookie, and makes sure that the browser kept it.
func (h Handle) SetCookie(ctx context.Context, cookie Cookie) error {
	params, err := cookieParams([]Cookie{cookie})
	if err != nil {
		return err
	}
	return h.withJar(ctx, func(ctx context.Context, j jar) error {
		if err := j.store(ctx, params); err != nil {
			return err
		}
		stored, err := j.cookies(ctx)
		if err == nil && !cookie.Expired() && !slices.ContainsFunc(stored, func(c Cookie) bool { return c.Name == cookie.Name && c.Value == cookie.Value }) {
			return fault.New(fault.NoEffect, "The browser did not keep the cookie. Check its domain, and that its value has no spaces around it.")
		}
		return err
	})
}

// ClearCookies removes the session's cookies, or those of a domain and the hosts under it, and counts them.
func (h Handle) ClearCookies(ctx context.Context, domain string) (count int, err error) {
	domain = strings.TrimPrefix(strings.ToLower(cmp.Or(hostOf(domain), domain)), ".")
	err = h.withJar(ctx, func(ctx context.Context, j jar) error {
		cookies, err := j.cookies(ctx)
		if err != nil {
			return err
		}
		if count = len(cookies); domain == "" {
			return j.engine.conn.Root.Storage.ClearCookies(ctx, &storage.ClearCookiesArgs{BrowserContextID: j.context()})
		}
		cookies = slices.DeleteFunc(cookies, func(c Cookie) bool { return !strings.HasSuffix("."+c.Domain, "."+domain) })
		count = len(cookies)
		params := []network.CookieParam{}
		for _, c := range cookies {
			c.Expires = 1 // Storing one that has expired is how a cookie is removed.
			params = append(params, c.param())
		}
		return j.store(ctx, params)
	})
	return count, err
}

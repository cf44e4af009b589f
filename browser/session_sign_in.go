package browser

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
)

// signInTimeout bounds the look at a page. Judging it as hung is not this file's job.
const signInTimeout = 2 * time.Second

var (
	signOutName   = regexp.MustCompile(`(?i)^\W*((log|sign) ?(out|off)|abmelden|ausloggen|(se )?déconne\w+|cerrar sesión|uitloggen)\b`)
	signOutPath   = regexp.MustCompile(`(?i)[/=](log|sign)[_-]?(out|off)(\.\w+)?/?($|[?&#])`)
	signInAddress = regexp.MustCompile(`(?i)[?&](client_id|SAMLRequest)=|^[^?]*[/.](log-?in|sign-?in|sso|o?auth2?|authorize|saml2?)([/.?]|$)`)
	signInName    = regexp.MustCompile(`(?i)(log|sign) ?(in|on)|continue|sso|anmelden|connexion|connecter|iniciar sesión`)
)

// signInWatch follows whether a session's login still signs it in.
type signInWatch struct {
	// landedOn is the sign-in page that the session met, until it signs in again.
	landedOn string
	// showing is set while the active tab is on one.
	showing bool
	// elsewhere is set while the caller has gone to a site that the login isn't for.
	elsewhere bool
	// signedOut stays set: whoever signs in next may be somebody else.
	signedOut bool
	// looked is set once the operation in progress has had its look.
	looked bool
}

func (l *sessionLogin) expiryLocked() string {
	if l.signIn.landedOn == "" {
		return ""
	}
	return fmt.Sprintf("The login %q has probably expired: the site asked to sign in, at %s. To renew it, sign in again in a session, and call login_save with that name.",
		l.name, l.signIn.landedOn)
}

// landLocked leaves the query out of the address, as a sign-in page's is long and may hold a token.
func (l *sessionLogin) landLocked(address string) {
	if at := strings.IndexAny(address, "?#;"); at >= 0 {
		address = address[:at]
	}
	l.signIn.landedOn = snapshot.Shorten(address, 200)
}

// watchingLogin runs an operation, and notes what it did to the session's login.
func (s *session) watchingLogin(ctx context.Context, login *sessionLogin, run func() error) error {
	s.update(func() { login.signIn.looked = false })
	err := run()
	if !locked(s, func() bool { return login.signIn.looked }) {
		s.watchSignIn(ctx, nil)
	}
	_ = s.noteCookies(ctx, login) // The next look sees the same cookies.
	return err
}

// watchSignIn looks at where an action has led a session with a login. Without an action, the page has moved by itself, if at all.
func (s *session) watchSignIn(ctx context.Context, a *action) {
	login := s.login()
	if login == nil {
		return
	}
	address, asks, known := s.activeSignInPage(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &login.signIn
	if w.looked = true; a != nil {
		if asked := gjson.GetBytes(a.call.Arguments, "url").Str; asked != "" && hostOf(asked) != "" {
			w.elsewhere = !login.domains.Match(hostOf(asked))
		}
		w.signedOut = w.signedOut || w.landedOn == "" && !w.elsewhere && a.signsOutLocked()
	}
	if !known {
		return
	}
	asks = asks && (!w.elsewhere || login.domains.Match(hostOf(address)))
	switch {
	case asks && !w.signedOut && w.landedOn == "":
		login.landLocked(address)
		s.notifyUncappedLocked(NoticeLoginExpired, login.expiryLocked())
	case !asks && w.showing && (a == nil || a.maySignIn()):
		w.landedOn = ""
	}
	w.showing = asks
}

// signsOutLocked goes by what was pressed or asked for. A site may also send an expired session through its sign-out address, by a redirect.
func (a *action) signsOutLocked() bool {
	if slices.ContainsFunc(a.touched, func(t Touch) bool { return t.Use == Clicked && signOutName.MatchString(t.Name) }) {
		return true
	}
	entries := a.tab.session.requests.Entries
	first := slices.IndexFunc(entries, func(r *netlog.Request) bool { return !a.began.IsZero() && r.Started.After(a.began) })
	return first >= 0 && signOutPath.MatchString(entries[first].URL)
}

// maySignIn tells leaving a sign-in page by signing in from leaving it by an address, the history or a link.
func (a *action) maySignIn() bool {
	if a.onlyWaits {
		return true
	}
	return a.sentInput && !slices.ContainsFunc(a.touched, func(t Touch) bool { return t.Role == "link" && !signInName.MatchString(t.Name) })
}

// activeSignInPage reports whether the active tab asks to sign in, unless it can't be read now.
func (s *session) activeSignInPage(ctx context.Context) (address string, asks, known bool) {
	t := locked(s, func() *tab {
		if t := s.active; t != nil && t.loading.incoming == nil && s.tabWithDialogLocked() == nil {
			return t
		}
		return nil
	})
	if t == nil {
		return "", false, false
	}
	if t.currentRequest().Status == http.StatusUnauthorized {
		return t.address(), true, true
	}
	if locked(s, func() bool { return t.loading.failed }) {
		// The fence keeps a run from the single sign-on that the site has sent it to.
		page := t.currentRequest()
		asks = s.refusalOf(&page) != nil && signInAddress.MatchString(page.URL)
		return page.URL, asks, asks
	}
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	top, err := t.top(ctx)
	if err == nil {
		err = top.call(ctx, &asks, "asksToSignIn")
	}
	return t.address(), asks, err == nil
}

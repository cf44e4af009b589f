package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"path"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/peer"
)

// Callers is a set of those who can reach the port.
type Callers int

const (
	// Nobody is the empty set.
	Nobody Callers = iota
	// Owner is the server's own user, and root. The HTTP server must use [peer.ConnContext].
	Owner
	// Anyone is all of them.
	Anyone
)

const (
	dashboardKeyHeader = "Spyglass-Dashboard-Key"
	signInPath         = "/ui/sign-in"
)

// forwardingHeaders are the starts of the names with which proxies announce themselves.
var forwardingHeaders = []string{
	"Forwarded", "Via", "X-Forwarded", "X-Original-", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip", "X-Envoy-",
}

func (a Access) authorize(r *http.Request) error {
	var reason string
	switch {
	case a.Tokenless == Anyone, a.OpenMetrics && r.URL.Path == metricsPath, isPublic(r), a.hasToken(r), a.isSignedIn(r):
		return nil
	case a.Tokenless == Nobody:
		reason = "this server needs its token"
	case isForwarded(r):
		// The socket is the proxy's, and says nothing of who is behind it.
		reason = "a request through a proxy needs this server's token"
	case !peer.FromOwner(r.Context()):
		reason = "only the user who runs this server may call it without its token"
	default:
		return nil
	}
	return fault.New(fault.Unauthorized, "%s. `spyglass token` prints it: send it as `Authorization: Bearer TOKEN`, "+
		"or give a command SPYGLASS_AUTH_TOKEN. For a browser, run `spyglass dashboard`.", reason)
}

func isForwarded(r *http.Request) bool {
	for name := range r.Header {
		if slices.ContainsFunc(forwardingHeaders, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return true
		}
	}
	return false
}

func (a Access) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && a.isToken(token)
}

func (a Access) isToken(given string) bool { return a.Token != "" && same(given, a.Token) }

// signIn trades the token, from /?token= or from the sign-in form, for a cookie and a key, and takes it out of the address bar.
// A browser sends the cookie to every port of the host, so the key goes to the page, which stores it for this port alone.
func (a Access) signIn(w http.ResponseWriter, r *http.Request) bool {
	if r.URL.Path != "/" || !slices.ContainsFunc(offeredTokens(w, r), a.isToken) {
		return false
	}
	http.SetCookie(w, a.cookie())
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, "/#key="+a.derive("key"), http.StatusSeeOther)
	return true
}

func offeredTokens(w http.ResponseWriter, r *http.Request) []string {
	const maxFormBytes = 8 << 10
	if r.Method == http.MethodPost {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		return []string{strings.TrimSpace(r.PostFormValue("token"))}
	}
	// A token that is pasted into an address has its plus signs read as spaces.
	token := r.URL.Query().Get("token")
	return []string{token, strings.ReplaceAll(token, " ", "+")}
}

// sendToSignIn answers a browser that asks for the dashboard, and has no right to it, with the way to the form.
func sendToSignIn(w http.ResponseWriter, r *http.Request) bool {
	if r.URL.Path != "/" || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		return false
	}
	form := signInPath
	if r.Method == http.MethodPost || r.URL.Query().Has("token") {
		form += "?refused"
	}
	http.Redirect(w, r, form, http.StatusSeeOther)
	return true
}

// isPublic reports whether a request is for the sign-in form, or for a file that is the same in every copy of the program.
func isPublic(r *http.Request) bool {
	return r.Method == http.MethodGet && (r.URL.EscapedPath() == signInPath || isAsset(r.URL.EscapedPath()))
}

func (a Access) isSignedIn(r *http.Request) bool {
	want := a.cookie()
	hasCookie := slices.ContainsFunc(r.CookiesNamed(want.Name), func(got *http.Cookie) bool { return same(got.Value, want.Value) })
	return a.Token != "" && hasCookie && (isStatic(r) || same(r.Header.Get(dashboardKeyHeader), a.derive("key")))
}

// isStatic reports whether a request is for what a browser loads with no script to add the key.
// Of the user's data, it holds only the name of the session that the dashboard starts on.
func isStatic(r *http.Request) bool {
	return r.Method == http.MethodGet && slices.Contains([]string{"/", "/docs", "/openapi.json"}, r.URL.Path)
}

func isAsset(name string) bool {
	return strings.HasPrefix(name, "/ui/assets/") && path.Clean(name) == name && !strings.Contains(name, "%")
}

// cookie is named for its token, as servers on different ports of one host share their cookies.
func (a Access) cookie() *http.Cookie {
	return &http.Cookie{ //nolint:gosec // Secure would lose it on plain HTTP, which is all that the server speaks.
		Name: "spyglass_" + a.derive("cookie name")[:8], Value: a.derive("cookie"),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// derive makes a value from which neither the token nor another such value can be worked out.
func (a Access) derive(purpose string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}

// same compares digests, so that the time taken tells neither the content nor the length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

package tests

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

const noToken = "Authorization:"

func tokenOf(t *testing.T, settings harness.Settings) string {
	t.Helper()
	return strings.TrimSpace(printed(t, harness.Run(t, settings, "token")))
}

func wantStatus(t *testing.T, server *harness.Server, want int, path string, headers ...string) {
	t.Helper()
	if got := server.HTTP(http.MethodGet, path, "", append([]string{noToken}, headers...)...); got.Status != want {
		t.Errorf("%s with %q: got %d, want %d: %.200s", path, headers, got.Status, want, got.Body)
	}
}

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	file := filepath.Join(server.DataDir, "token")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the token's file is %v, %v", info, err)
	}
	token := tokenOf(t, server.Settings)
	server.Stop()
	if stopped := tokenOf(t, server.Settings); len(token) < 32 || stopped != token {
		t.Errorf("the token was %q, and is %q once the server has stopped", token, stopped)
	}

	_ = os.Remove(file)
	renewed := tokenOf(t, server.Settings)
	server = harness.Start(t, server.Settings)
	wantStatus(t, server, http.StatusOK, "/v1/clients", "Via: 1.1 proxy", "Authorization: Bearer "+renewed)
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", "Via: 1.1 proxy", "Authorization: Bearer "+token)
	server.Stop()

	if given := tokenOf(t, alsoSet(server.Settings, "AUTH_TOKEN", "sesame")); given != "sesame" {
		t.Errorf("with SPYGLASS_AUTH_TOKEN, it prints %q", given)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	failsWith(t, harness.Run(t, server.Settings, "serve"), 1, "Delete the file")
}

func TestAContainerNeedsTheTokenAndPrintsItsLink(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"HTTP_HOST": "0.0.0.0", "LOG_FILE_LEVEL": "debug"})
	token := tokenOf(t, server.Settings)
	awaitOutput(t, server, server.URL+"/?token="+token)
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients")
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", "Authorization: Bearer ")
	wantStatus(t, server, http.StatusOK, "/v1/clients", "Authorization: Bearer "+token)
	wantStatus(t, server, http.StatusSeeOther, "/?token="+token)
	wantStatus(t, server, http.StatusOK, "/healthz")
	wantStatus(t, server, http.StatusOK, "/metrics")

	printed(t, harness.Run(t, server.Settings, "call", "client_list"))
	printed(t, harness.Run(t, server.Settings, "call", "--url", server.URL, "client_list"))
	harness.Stdio(t, server.Settings).Call("script_list", nil)
	entry := func(address string) string {
		return printed(t, harness.Run(t, server.Settings, "install", "cursor", "--url", address, "--print"))
	}
	harness.Contains(t, entry(server.URL+"/mcp"), "Bearer "+token)
	harness.Lacks(t, entry("http://127.0.0.1:1"), token)

	server.Stop()
	logs, _ := filepath.Glob(filepath.Join(server.DataDir, "logs", "*"))
	var logged []byte
	for _, path := range logs {
		data, _ := os.ReadFile(path)
		logged = append(logged, data...)
	}
	harness.Contains(t, string(logged), "listening on")
	harness.Lacks(t, string(logged), token)
}

func TestAllowUnauthenticatedLetsAnyoneInUnlessATokenIsSet(t *testing.T) {
	t.Parallel()
	open := harness.Settings{"HTTP_HOST": "127.0.0.1", "ALLOW_UNAUTHENTICATED": "true"}
	wantStatus(t, harness.Start(t, open), http.StatusOK, "/v1/clients", "X-Forwarded-For: 192.0.2.1")
	wantStatus(t, harness.Start(t, alsoSet(open, "AUTH_TOKEN", "sesame")), http.StatusUnauthorized, "/v1/clients")
}

func TestAForwardedRequestNeedsTheToken(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	for _, header := range []string{"Forwarded: for=127.0.0.1", "via: 1.1 proxy", "X-Forwarded-For:", "X-Forwarded-Proto: https", "X-Real-IP: ::1"} {
		wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", header)
	}

	target, _ := url.Parse(server.URL)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	through := server.For(t)
	through.URL = proxy.URL
	harness.Contains(t, through.HTTP(http.MethodGet, "/v1/clients", "", noToken).Body, "unauthorized", "`spyglass token`")
	wantStatus(t, through, http.StatusOK, "/v1/clients", "Authorization: Bearer "+tokenOf(t, server.Settings))
	wantStatus(t, through, http.StatusOK, "/metrics")
}

func TestTheDashboardsCookieAloneOpensNoData(t *testing.T) {
	t.Parallel()
	const token = "open-sesame"
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": token})
	signIn := server.HTTP(http.MethodGet, "/?token="+token, "", noToken)
	set, err := http.ParseSetCookie(signIn.Header.Get("Set-Cookie"))
	key, found := strings.CutPrefix(signIn.Header.Get("Location"), "/#key=")
	if err != nil || !set.HttpOnly || !found {
		t.Fatalf("signing in got %v", signIn.Header)
	}
	harness.Lacks(t, set.String(), token, key)
	cookie, withKey := "Cookie: "+set.Name+"="+set.Value, "Spyglass-Dashboard-Key: "+key

	for _, path := range []string{"/", "/docs", "/ui/assets/main.js"} {
		wantStatus(t, server, http.StatusOK, path, cookie)
		harness.Lacks(t, server.HTTP(http.MethodGet, path, "", noToken, cookie).Body, key)
	}
	for _, path := range []string{"/v1/clients", "/v1/log/file", "/ui/panes/logs", "/ui/assets/../panes/logs", "/ui/assets/%2e%2e/stage", "/mcp", "/metrics"} {
		wantStatus(t, server, http.StatusUnauthorized, path, cookie)
	}
	wantStatus(t, server, http.StatusOK, "/v1/clients", cookie, withKey)
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", withKey)
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", cookie, "Spyglass-Dashboard-Key: "+set.Value)
	wantStatus(t, server, http.StatusUnauthorized, "/v1/clients", "Authorization: Bearer "+set.Value)
	wantStatus(t, server, http.StatusUnauthorized, "/?token="+set.Value)
}

func TestASignedInDashboardReloadsAndDownloads(t *testing.T) {
	t.Parallel()
	watched := startWatched(t, harness.Settings{"AUTH_TOKEN": "open-sesame"})
	p := openDashboard(t, watched)
	p.browser().Call("browser_evaluate", harness.Args{"expression": "location.href.includes('key')"}).Has("false")
	p.browser().Call("browser_navigate", harness.Args{"url": watched.URL + "/docs"}).Has("script_run")
	p.browser().Call("browser_navigate", harness.Args{"url": watched.URL + "/#logs"})
	p.sees("Connected", "listening on")
	p.clicks("a[download]")
	harness.Eventually(t, "the log to be saved", func() bool {
		saved, _ := os.ReadFile(filepath.Join(p.browser().DataDir, "downloads", "spyglass.log"))
		return strings.Contains(string(saved), "listening on")
	})
}

// The guard's connections belong to the server's own user, so the server would let them in without a token.
func TestTheGuardKeepsOffTheServerOnItsUsualPort(t *testing.T) {
	first := harness.Start(t, nil)
	settings := harness.Settings{"HTTP_PORT": first.URL[strings.LastIndex(first.URL, ":")+1:], "ALLOW_PRIVATE_NETWORK": "true"}
	failsWith(t, harness.Run(t, settings, "fetch", first.URL+"/v1/clients"), 1, "own port")
}

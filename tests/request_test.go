package tests

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

// mirror redirects to its ?to=, or else answers with the request that it got.
func mirror(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		return
	}
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Set-Cookie", "session=crumbs")
	fmt.Fprintf(w, "%s %v %s", r.Method, r.Header, body)
}

func TestHTTPRequest(t *testing.T) {
	t.Parallel()
	server, origin := harness.Start(t, fetching(nil)), serving(t, mirror)
	server.Call("http_request", harness.Args{"url": origin, "method": "put", "headers": harness.Args{"x-colour": "teal"}, "body": `{"a":1}`}).
		Has("HTTP 200 OK", "PUT map[", "X-Colour:[teal]", "Content-Type:[application/json]", `{"a":1}`, "Set-Cookie: (hidden)").Lacks("crumbs")
	if reply := server.Call("http_request", fetchArgs(servingBytes(t, http.StatusNotFound, "text/html", "<p>Gone</p>"))); reply.Field("status") != 404.0 || reply.Field("body") != "<p>Gone</p>" {
		t.Errorf("got %s", reply.JSON)
	}
	server.Fails("http_request", harness.Args{"url": origin, "headers": harness.Args{"X-A": "1\r\nX-B: 2"}}, "invalid_argument", "line break")
	server.Fails("http_request", harness.Args{"url": origin, "headers": harness.Args{"X-A\nX-B": "2"}}, "invalid_argument", "line break")
	server.Fails("http_request", harness.Args{"url": origin, "headers": harness.Args{"host": "localhost"}}, "invalid_argument", "cannot be set")
	server.Fails("http_request", harness.Args{"url": origin, "method": "GET /"}, "invalid_argument", "not a method")
}

func TestACursorNeverSendsARequestAgain(t *testing.T) {
	t.Parallel()
	var orders atomic.Int32
	origin := serving(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Thank you.\nOrder ", orders.Add(1)) })
	server, args := harness.Start(t, fetching(nil)), harness.Args{"url": origin, "method": "POST", "max_chars": 12}
	args["cursor"] = server.Call("http_request", args).Field("cursor")
	server.Call("http_request", args).Has("Order 1")
	harness.Start(t, fetching(nil)).Fails("http_request", args, "invalid_argument", "expired")
	if orders.Load() != 1 {
		t.Errorf("%d orders were placed", orders.Load())
	}
}

func TestCredentialsDoNotFollowARedirectToAnotherHost(t *testing.T) {
	t.Parallel()
	server, origin, other := harness.Start(t, fetching(nil)), serving(t, mirror), serving(t, mirror)
	redirected := func(to string) harness.Reply {
		return server.Call("http_request", harness.Args{"url": origin + "?to=" + to, "headers": harness.Args{
			"Authorization": "Bearer sesame", "X-Api-Key": "sesame", "Cookie": "id=sesame", "X-Colour": "teal",
		}})
	}
	redirected("/home").Has("Authorization:[Bearer sesame]", "X-Api-Key:[sesame]")
	redirected(other).Has("teal").Lacks("sesame", "Referer")
	redirected(strings.Replace(origin, "127.0.0.1", "localhost", 1)).Has("teal").Lacks("sesame")
}

func TestTheWebToolsAreGuarded(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	forbidden := serving(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	at := func(host string) string { return strings.Replace(forbidden, "127.0.0.1", host, 1) }

	closed := harness.Start(t, harness.Settings{"BROWSER_MODE": "disabled"})
	open := harness.Start(t, fetching(harness.Settings{"BLOCKED_DOMAINS": "localhost"}))
	redirect := serving(t, mirror) + "?to="
	for _, tool := range []string{"fetch_url", "http_request"} {
		for _, host := range []string{"127.0.0.1", "localhost", "2130706433", "0177.0.0.1", "0x7f000001", "[::ffff:127.0.0.1]"} {
			closed.Fails(tool, fetchArgs(at(host)), "blocked", "SPYGLASS_ALLOW_PRIVATE_NETWORK")
		}
		open.Fails(tool, fetchArgs(redirect+at("localhost")), "blocked", "redirects", "SPYGLASS_BLOCKED_DOMAINS")
		open.Fails(tool, fetchArgs(redirect+at("user:password@127.0.0.1")), "blocked", "credentials")
		open.Fails(tool, fetchArgs(redirect+open.URL+"/healthz"), "blocked", "own port")
		open.Fails(tool, fetchArgs("file://"+filepath.ToSlash(t.TempDir())), "blocked", "http or https")
	}
	if reached.Load() != 0 {
		t.Errorf("the forbidden site was reached %d times", reached.Load())
	}
}

func TestAFailedFetchGivesItsCause(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	untrusted, gone := httptest.NewTLSServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler())
	defer untrusted.Close()
	loop := serving(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) })
	gone.Close()
	for address, cause := range map[string]string{gone.URL: "refused the connection", untrusted.URL: "certificate", loop: "SPYGLASS_WEB_MAX_REDIRECTS"} {
		server.Fails("fetch_url", fetchArgs(address), "fetch_failed", cause)
	}
}

func TestFetchGoesThroughTheUpstreamProxy(t *testing.T) {
	t.Parallel()
	origin := servingBytes(t, http.StatusOK, "text/plain", "Beyond the proxy")
	var tunnels atomic.Int32
	proxy := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:sesame")) || "http://"+r.Host != origin {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", r.Host)
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		tunnels.Add(1)
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	})
	as := func(login string) *harness.Server {
		return harness.Start(t, fetching(harness.Settings{"BROWSER_PROXY": strings.Replace(proxy, "//", "//"+login+"@", 1)}))
	}
	as("ada:sesame").Call("fetch_url", fetchArgs(origin)).Has("Beyond the proxy")
	harness.Lacks(t, as("ada:mistyped").Fails("fetch_url", fetchArgs(origin), "fetch_failed", "SPYGLASS_BROWSER_PROXY", "407").Detail, "mistyped")
	if tunnels.Load() != 1 {
		t.Errorf("the proxy made %d tunnels", tunnels.Load())
	}
}

func TestFilesAreServedAsAttachments(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": "a-token-for-this-test"})
	for _, name := range []string{"downloads/a page.html", "downloads/100%.txt", "files/logins/100% state.json", "private.txt"} {
		path := filepath.Join(server.DataDir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("<script>"+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../private.txt", filepath.Join(server.DataDir, "files", "link")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"downloads/a%20page.html", "downloads/100%25.txt", "files/logins/100%25%20state.json"} {
		got := server.HTTP(http.MethodGet, "/v1/files/"+path, "")
		harness.Contains(t, fmt.Sprint(got), "{200 ", "Disposition:[attachment; filename=", "[nosniff]", "Policy:[sandbox", "[application/octet-stream]", "<script>"+path[:6])
	}
	for _, path := range []string{"files/link", "files/../private.txt", "files/..%2Fprivate.txt", "%2E/private.txt", "%66iles/a/../../private.txt", "files/logins", "files/missing"} {
		if got := server.HTTP(http.MethodGet, "/v1/files/"+path, ""); got.Status < http.StatusBadRequest || strings.Contains(got.Body, "<script>") {
			t.Errorf("%s: got %v", path, got)
		}
	}
	if got := server.HTTP(http.MethodGet, "/v1/files/downloads/100%25.txt", "", "Authorization:"); got.Status != http.StatusUnauthorized {
		t.Errorf("without the token: got %v", got)
	}
}

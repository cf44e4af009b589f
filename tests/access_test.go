package tests

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func TestOnlyKnownHostsAndOriginsGetIn(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"ALLOWED_HOSTS": "Spyglass.test", "ALLOWED_ORIGINS": "https://app.test"})
	const api = "/v1/capabilities"
	for _, test := range []struct {
		path    string
		headers []string
		status  int
	}{
		{api, nil, 200},
		{api, []string{"Host: localhost:1"}, 200},
		{api, []string{"Host: [::1]:1"}, 200},
		{api, []string{"Host: spyglass.test"}, 200},
		{api, []string{"Host: other.test"}, 403},
		{api, []string{"Host: 127.0.0.1.other.test"}, 403},
		{"/mcp", []string{"Host: other.test"}, 403},
		{"/metrics", []string{"Host: other.test"}, 403},
		{"/healthz", []string{"Host: other.test"}, 200},
		{api, []string{"Origin: " + server.URL, "Sec-Fetch-Site: same-origin"}, 200},
		{api, []string{"Origin: https://app.test", "Sec-Fetch-Site: cross-site"}, 200},
		{api, []string{"Origin: https://other.test"}, 403},
		{api, []string{"Origin: http://127.0.0.1:1"}, 403},
		{api, []string{"Origin: null"}, 403},
		{"/mcp", []string{"Origin: https://other.test"}, 403},
		{api, []string{"Sec-Fetch-Site: none"}, 200},
		{api, []string{"Sec-Fetch-Site: same-site"}, 403},
		{api, []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}, 403},
		{"/docs", []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}, 200},
		{"/docs", []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: iframe"}, 403},
	} {
		if got := server.HTTP(http.MethodGet, test.path, "", test.headers...); got.Status != test.status {
			t.Errorf("%s with %q: got %d, want %d: %.200s", test.path, test.headers, got.Status, test.status, got.Body)
		}
	}

	preflight := server.HTTP(http.MethodOptions, "/mcp", "", "Origin: https://app.test", "Access-Control-Request-Headers: authorization")
	if preflight.Header.Get("Access-Control-Allow-Origin") != "https://app.test" || preflight.Header.Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("the preflight got %v", preflight.Header)
	}
}

func TestTheTokenGuardsAllButHealth(t *testing.T) {
	t.Parallel()
	const token, none = "open-sesame", "Authorization:"
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": token, "LOG_LEVEL": "debug"})
	for _, path := range []string{"/", "/?token=wrong", "/docs", "/openapi.json", "/mcp", "/metrics", "/v1/events", "/v1/clients?token=" + token} {
		for _, header := range []string{none, "Authorization: Bearer open"} {
			if got := server.HTTP(http.MethodGet, path, "", header); got.Status != http.StatusUnauthorized {
				t.Errorf("%s with %q: got %d", path, header, got.Status)
			}
		}
	}
	if health := server.HTTP(http.MethodGet, "/healthz", "", none); !strings.HasPrefix(health.Body, `{"ok":true`) {
		t.Errorf("health is %s", health.Body)
	}

	if got := server.HTTP(http.MethodGet, "/?token="+token, "", none); got.Status != http.StatusSeeOther {
		t.Errorf("signing in got %d", got.Status)
	}
	server.Stop()
	harness.Lacks(t, server.Output(), token)
}

func TestLimitsOnBodiesAndConcurrency(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"HTTP_MAX_BODY_BYTES": "100", "HTTP_MAX_CONCURRENT": "1"})
	for _, path := range []string{"/v1/script-trials", "/mcp"} {
		if got := server.HTTP(http.MethodPost, path, strings.Repeat(" ", 101)); got.Status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: got %d %s", path, got.Status, got.Body)
		}
	}

	ctx, hangUp := context.WithCancel(t.Context())
	defer server.Open(ctx, http.MethodGet, "/v1/events", "").Body.Close()
	busy := server.HTTP(http.MethodGet, "/v1/capabilities", "")
	if busy.Status != http.StatusTooManyRequests || busy.Header.Get("Retry-After") == "" {
		t.Errorf("a second request got %d %v", busy.Status, busy.Header)
	}
	harness.Contains(t, server.HTTP(http.MethodGet, "/healthz", "").Body, `"ok":true`)
	hangUp()
	// This operation makes a call of its own, which must not need a second place.
	harness.Eventually(t, "the place to be free", func() bool { return server.HTTP(http.MethodGet, "/v1/capabilities", "").Status == http.StatusOK })
}

func TestTheReferencePageLoadsNothing(t *testing.T) {
	t.Parallel()
	page := harness.Start(t, nil).HTTP(http.MethodGet, "/docs", "")
	harness.Contains(t, page.Body, "script_run", "/v1/scripts/{name}/run", "</html>")
	harness.Lacks(t, page.Body, "<script", `src=`, `href="http`, "@import")
	harness.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
}

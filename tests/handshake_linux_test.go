package tests

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/exaring/ja4plus"

	"spyglass/tests/harness"
)

// serveTLS starts a site that echoes requests, and keeps the JA4 fingerprint of its latest handshake.
func serveTLS(t *testing.T, http2 bool) (*httptest.Server, *atomic.Value) {
	t.Helper()
	var fingerprint atomic.Value
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Proto, r.Header, string(body))
	}))
	site.EnableHTTP2, site.Config.ErrorLog = http2, log.New(io.Discard, "", 0)
	site.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		// JA4 leaves out the random values that keep servers flexible. The library misses those among the signatures.
		seen := *hello
		seen.SignatureSchemes = slices.DeleteFunc(slices.Clone(hello.SignatureSchemes), func(s tls.SignatureScheme) bool { return s&0x0f0f == 0x0a0a })
		fingerprint.Store(ja4plus.JA4(&seen))
		return nil, nil
	}}
	site.StartTLS()
	t.Cleanup(site.Close)
	return site, &fingerprint
}

func TestFetchShakesHandsAsChromiumDoes(t *testing.T) {
	t.Parallel()
	site, fingerprint := serveTLS(t, true)
	v := newVisitor(t, nil)
	_, _ = v.Try("browser_navigate", fetchArgs(site.URL))
	chromium := fingerprint.Load().(string)
	v.Fails("fetch_url", fetchArgs(site.URL), "fetch_failed", "certificate")
	ours := fingerprint.Load().(string)
	// The ciphers stay for years, where each release may add an extension.
	if sameRelease := strings.Contains(v.Call("browser_doctor", nil).Text, "/156."); ours != chromium && (sameRelease || strings.Split(ours, "_")[1] != strings.Split(chromium, "_")[1]) {
		t.Errorf("ours is %s, and Chromium's %s", ours, chromium)
	}
	harness.Start(t, fetching(harness.Settings{"BROWSER_STEALTH": "false"})).Fails("fetch_url", fetchArgs(site.URL), "fetch_failed", "certificate")
	if fingerprint.Load() == ours {
		t.Errorf("it is Chrome's without stealth too")
	}
}

func TestChromesHandshakeSpeaksBothVersionsOfHTTP(t *testing.T) {
	t.Parallel()
	newer, _ := serveTLS(t, true)
	older, _ := serveTLS(t, false)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: newer.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := fetching(harness.Settings{"DATA_DIR": filepath.Join(t.TempDir(), "data")})
	command := harness.Command(t, settings, "serve")
	command.Env = append(command.Env, "SSL_CERT_FILE="+roots)
	server := harness.Launch(t, settings, command)
	for address, version := range map[string]string{newer.URL: "HTTP/2.0", older.URL: "HTTP/1.1"} {
		server.Call("http_request", harness.Args{"url": address, "body": "sent once"}).Has(version, "sent once").Lacks("Sec-Fetch")
		server.Call("fetch_url", fetchArgs(address)).Has(version, "Sec-Fetch-Mode:[navigate]", `"Google Chrome";v="156"`)
	}
	server.Fails("fetch_url", fetchArgs(strings.Replace(newer.URL, "127.0.0.1", "localhost", 1)), "fetch_failed", "certificate")
}

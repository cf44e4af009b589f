package tests

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"spyglass/tests/harness"
)

func failsWith(t *testing.T, outcome harness.Outcome, exitCode int, wanted ...string) {
	t.Helper()
	if outcome.ExitCode != exitCode {
		t.Fatalf("want exit code %d, got %+v", exitCode, outcome)
	}
	harness.Contains(t, outcome.Stderr, wanted...)
}

func settingsFile(t *testing.T, content string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spyglass.json")
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestServeSaysWhyItWontStart(t *testing.T) {
	t.Parallel()
	running := harness.Start(t, nil)
	port := running.URL[strings.LastIndex(running.URL, ":")+1:]
	linked := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(linked, "downloads")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		args     []string
		exitCode int
		want     string
	}{
		{[]string{"--http-port", port}, 1, "Choose another with SPYGLASS_HTTP_PORT"},
		{[]string{"--data-dir", running.DataDir}, 1, running.URL},
		{[]string{"--data-dir", linked}, 1, "symbolic link"},
		{[]string{"--http-host", "0.0.0.0", "--auth-token", "short"}, 1, "SPYGLASS_AUTH_TOKEN to 32 characters"},
		{[]string{"--htp-port", "1"}, 2, "--htp-port"},
		{[]string{"--http-port", "eighty"}, 2, "SPYGLASS_HTTP_PORT"},
		{[]string{"--toolsets", "core,everything"}, 2, `SPYGLASS_TOOLSETS has "everything"`},
		{[]string{"--config", filepath.Join(linked, "absent.json")}, 2, "absent.json"},
		{[]string{"--config", settingsFile(t, `{"security": {"auth_token": "x"}}`, 0o644)}, 2, "chmod 600"},
		{[]string{"--config", settingsFile(t, "{\n\"toolsets\": “core”}", 0o600)}, 2, "line 2"},
		{[]string{"--config", settingsFile(t, `{"data_dir": "C:\Users\me"}`, 0o600)}, 2, `\\`},
		{[]string{"--config", settingsFile(t, "{\"data_dir\": \"Zo\xeb\"}", 0o600)}, 2, "Save it as UTF-8"},
	} {
		failsWith(t, harness.Run(t, nil, append([]string{"serve"}, test.args...)...), test.exitCode, test.want)
	}
}

func TestTheSettingsFileReadsAsEditorsSaveIt(t *testing.T) {
	t.Parallel()
	const byHand = "// Mine\r\n{\r\n\t\"http\": {\"max_body_bytes\": 123,}, /* small */\r\n}\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(byHand)
	for _, content := range []string{byHand, "\ufeff" + byHand, wide} {
		server := harness.Start(t, harness.Settings{"CONFIG": settingsFile(t, content, 0o644)})
		harness.Contains(t, server.HTTP(http.MethodPost, "/mcp", strings.Repeat(" ", 200)).Body, "over 123 bytes")
	}
}

func TestAStopFinishesCallsAndEndsStreams(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"LOG_LEVEL": "debug"})
	server.MCP(harness.Revision2025, "")
	events := server.Open(t.Context(), http.MethodGet, "/v1/events", "")
	defer events.Body.Close()
	go func() {
		awaitOutput(t, server, "script_trial started")
		_ = server.Process.Signal(syscall.SIGTERM)
	}()
	server.Call("script_trial", harness.Args{"source": `async function run() {
		for (const end = Date.now() + 300; Date.now() < end;) {}
		return "finished"
	}`}).Has("finished")

	if _, err := io.ReadAll(events.Body); err != nil {
		t.Errorf("the stream was cut, not ended: %v", err)
	}
	if code := server.Wait(); code != 0 {
		t.Errorf("it ended with %d", code)
	}
}

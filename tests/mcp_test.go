package tests

import (
	"testing"

	"spyglass/tests/harness"
)

// everyTransport runs a test with a client of each kind.
func everyTransport(t *testing.T, settings harness.Settings, test func(*testing.T, *harness.MCP)) {
	t.Helper()
	server := harness.Start(t, settings)
	for name, connect := range map[string]func(*testing.T) *harness.MCP{
		"HTTP 2025": func(t *testing.T) *harness.MCP { return server.For(t).MCP(harness.Revision2025, "") },
		"HTTP 2026": func(t *testing.T) *harness.MCP { return server.For(t).MCP(harness.Revision2026, "") },
		"bridge":    func(t *testing.T) *harness.MCP { return harness.Stdio(t, server.Settings) },
		"stdio":     func(t *testing.T) *harness.MCP { return harness.Stdio(t, settings) },
	} {
		t.Run(name, func(t *testing.T) { test(t, connect(t)) })
	}
}

func TestMCPCallsAToolOverEveryTransport(t *testing.T) {
	everyTransport(t, harness.Settings{"AUTH_TOKEN": "sesame"}, func(t *testing.T, client *harness.MCP) {
		harness.Contains(t, client.Call("server_health", nil), "is up")
		text, result := client.Try("server_health", harness.Args{"verbose": true})
		if !result.IsError {
			t.Error("an unknown argument was accepted")
		}
		harness.Contains(t, text, "invalid_argument", `"verbose"`)
	})
}

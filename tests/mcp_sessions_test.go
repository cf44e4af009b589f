package tests

import (
	"net/http"
	"testing"

	"spyglass/tests/harness"
)

func TestMCPSessionsOverHTTPAreBounded(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"HTTP_MAX_MCP_SESSIONS": "2"})
	post := func(session, body string) harness.Response {
		return server.HTTP(http.MethodPost, "/mcp", body, "Mcp-Session-Id: "+session, "Content-Type: application/json", "Accept: */*")
	}
	initialize := func() harness.Response {
		return post("", `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
			"params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`)
	}
	begin := func() string {
		reply := initialize()
		harness.Contains(t, reply.Body, "serverInfo")
		return reply.Header.Get("Mcp-Session-Id")
	}
	const ping = `{"jsonrpc": "2.0", "id": 2, "method": "ping"}`

	first, second := begin(), begin()
	post(first, ping)
	third := begin()
	awaitOutput(t, server, "client disconnected")
	harness.Eventually(t, "the longest idle session to end", func() bool { return post(second, ping).Status == http.StatusNotFound })

	for _, session := range []string{first, third} {
		stream := server.Open(t.Context(), http.MethodGet, "/mcp", "", "Mcp-Session-Id: "+session, "Accept: text/event-stream")
		defer stream.Body.Close()
		if stream.StatusCode != http.StatusOK {
			t.Fatalf("a session that was in use got %d", stream.StatusCode)
		}
	}
	harness.Contains(t, initialize().Body, "busy", "SPYGLASS_HTTP_MAX_MCP_SESSIONS")
	server.MCP(harness.Revision2026, "").Call("server_health", nil)

	server.HTTP(http.MethodDelete, "/mcp", "", "Mcp-Session-Id: "+first)
	harness.Eventually(t, "the place to be free", func() bool { return post(initialize().Header.Get("Mcp-Session-Id"), ping).Status == http.StatusOK })
	harness.Contains(t, post(third, ping).Body, "result")
}

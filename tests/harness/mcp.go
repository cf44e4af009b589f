package harness

import (
	"context"
	"net/http"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The MCP revisions on each side of the change to stateless HTTP.
const (
	Revision2025 = "2025-11-25"
	Revision2026 = "2026-07-28"
)

// MCP is the official Go client, connected.
type MCP struct {
	*sdk.ClientSession
	// Progress gets the messages of calls that were made with a progress token.
	Progress chan string
	// Process is `spyglass mcp`, on stdio.
	Process *os.Process

	t T
}

// MCP connects over Streamable HTTP. The query may be empty, or such as "?toolsets=core".
func (s *Server) MCP(revision, query string) *MCP {
	s.t.Helper()
	return connect(s.t, revision, &sdk.StreamableClientTransport{
		Endpoint: s.URL + "/mcp" + query, HTTPClient: &http.Client{Transport: bearer(s.Token)}, MaxRetries: -1,
	})
}

// Stdio runs `spyglass mcp` with these flags. Given a server's Settings, it is a bridge to that server.
func Stdio(t T, settings Settings, flags ...string) *MCP {
	t.Helper()
	command := Command(t, settings, append([]string{"mcp"}, flags...)...)
	log := &transcript{}
	command.Stderr = log
	log.checkAtCleanup(t)
	client := connect(t, Revision2025, &sdk.CommandTransport{Command: command, TerminateDuration: Timeout})
	client.Process = command.Process
	return client
}

func connect(t T, revision string, transport sdk.Transport) *MCP {
	t.Helper()
	m := &MCP{t: t, Progress: make(chan string, 1024)}
	client := sdk.NewClient(&sdk.Implementation{Name: "harness", Version: "1.0"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
			m.Progress <- req.Params.Message
		},
	})
	var err error
	if m.ClientSession, err = client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		t.Fatalf("connecting over MCP: %v", err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// Try calls a tool, and returns its text beside the whole result, which may be an error.
func (m *MCP) Try(name string, args Args) (string, *sdk.CallToolResult) {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), Timeout)
	defer cancel()
	result, err := m.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		m.t.Fatalf("%s: %v", name, err)
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n"), result
}

// Call calls a tool that must succeed, and returns its text.
func (m *MCP) Call(name string, args Args) string {
	m.t.Helper()
	text, result := m.Try(name, args)
	if result.IsError {
		m.t.Fatalf("%s %.300v: %s", name, args, text)
	}
	return text
}

// ToolNames lists the tools on offer.
func (m *MCP) ToolNames() []string {
	m.t.Helper()
	var names []string
	for tool, err := range m.Tools(m.t.Context(), nil) {
		if err != nil {
			m.t.Fatalf("listing tools: %v", err)
		}
		names = append(names, tool.Name)
	}
	return names
}

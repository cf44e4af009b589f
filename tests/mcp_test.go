package tests

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// everyTransport runs a test on a server with each kind of MCP client.
func everyTransport(t *testing.T, settings harness.Settings, test func(*testing.T, *harness.Server, *harness.MCP)) {
	t.Helper()
	for name, connect := range map[string]func(*testing.T, *harness.Server) *harness.MCP{
		"HTTP 2025": func(_ *testing.T, s *harness.Server) *harness.MCP { return s.MCP(harness.Revision2025, "") },
		"HTTP 2026": func(_ *testing.T, s *harness.Server) *harness.MCP { return s.MCP(harness.Revision2026, "") },
		"bridge":    func(t *testing.T, s *harness.Server) *harness.MCP { return harness.Stdio(t, s.Settings) },
	} {
		t.Run(name, func(t *testing.T) {
			server := harness.Start(t, settings)
			test(t, server, connect(t, server))
		})
	}
}

func awaitOutput(t *testing.T, server *harness.Server, text string) {
	t.Helper()
	harness.Eventually(t, text+" in the log", func() bool { return strings.Contains(server.Output(), text) })
}

func awaitClients(t *testing.T, server *harness.Server, count int) {
	t.Helper()
	harness.Eventually(t, "the list of clients", func() bool {
		return len(server.Call("client_list", nil).Field("clients").([]any)) == count
	})
}

func TestMCPCallsTools(t *testing.T) {
	t.Parallel()
	everyTransport(t, harness.Settings{"AUTH_TOKEN": "sesame"}, func(t *testing.T, server *harness.Server, client *harness.MCP) {
		client.Call("script_save", harness.Args{
			"name": "double", "source": "async function run({n}) { return n * 2 }", "parameters": `{"name": "n", "type": "Number"}`,
		})
		text, result := client.Try("script_run", harness.Args{"name": "double", "params": `{"n": 21}`})
		if structured, _ := result.StructuredContent.(map[string]any); result.IsError || structured["output"] != 42.0 {
			t.Errorf("got %s and %v", text, result.StructuredContent)
		}

		text, result = client.Try("script_get", harness.Args{"script": "double"})
		if !result.IsError {
			t.Error("an unknown argument was accepted")
		}
		harness.Contains(t, text, "invalid_argument", `"script"`, "name")

		awaitClients(t, server, 1)
		server.Call("client_list", nil).Has("harness 1.0")
		awaitOutput(t, server, `"caller":"mcp"`)
	})
}

func TestMCPCancellationStopsTheOperation(t *testing.T) {
	t.Parallel()
	everyTransport(t, harness.Settings{"LOG_LEVEL": "debug"}, func(t *testing.T, server *harness.Server, client *harness.MCP) {
		server.Call("script_save", harness.Args{"name": "spin", "source": "async function run() { for (;;) {} }"})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, _ = client.CallTool(ctx, &sdk.CallToolParams{Name: "script_run", Arguments: harness.Args{"name": "spin"}})
		}()
		awaitOutput(t, server, "script_run started")
		cancel()
		awaitOutput(t, server, `"code":"cancelled"`)
		client.Call("server_health", nil)
	})
}

func TestMCPSchemasArePlain(t *testing.T) {
	t.Parallel()
	list, err := harness.Stdio(t, nil).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		schema, _ := json.Marshal(tool.InputSchema)
		harness.Contains(t, string(schema), `"properties":{`)
		harness.Lacks(t, string(schema), `"$schema"`, `"$ref"`, `"oneOf"`, `"type":[`, `"pattern":"`, `"maxLength"`)
		if hints := tool.Annotations; tool.Description == "" || !hints.ReadOnlyHint && hints.DestructiveHint == nil {
			t.Errorf("%s has no description, or no hints", tool.Name)
		}
		for _, verb := range []string{"_close", "_clear", "_delete", "_click"} {
			if strings.Contains(tool.Name, verb) && !*tool.Annotations.DestructiveHint {
				t.Errorf("%s is not marked destructive", tool.Name)
			}
		}
	}
}

func TestToolsetsNarrowTheTools(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"TOOLSETS": "scripts,debug"})
	offered := server.MCP(harness.Revision2025, "").ToolNames()
	if !slices.Contains(offered, "server_health") || !slices.Contains(offered, "script_run") || slices.Contains(offered, "fetch_url") {
		t.Errorf("the server offers %v", offered)
	}
	for _, client := range []*harness.MCP{
		server.MCP(harness.Revision2025, "?toolsets=scripts"),
		server.MCP(harness.Revision2026, "?toolsets=scripts"),
		harness.Stdio(t, server.Settings, "--toolsets", "scripts"),
	} {
		names := client.ToolNames()
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, "script_") && name != "browser_steps" }) {
			t.Errorf("a client of the scripts got %v", names)
		}
		if _, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "server_health"}); err == nil {
			t.Error("a tool that is not on offer was called")
		}
	}

	widened := server.HTTP(http.MethodPost, "/mcp?toolsets=core", "{}")
	if widened.Status != http.StatusBadRequest {
		t.Errorf("widening got %d", widened.Status)
	}
	harness.Contains(t, widened.Body, "Choose from: all, debug, scripts")
}

func TestMCPOnAPipelineAnswersEveryLine(t *testing.T) {
	t.Parallel()
	command := harness.Command(t, nil, "mcp")
	command.Stdin = strings.NewReader(strings.Join([]string{
		"\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		``, `not JSON`, `{"id":7}`, strings.Repeat("[", 17<<20),
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"server_health","arguments":[1]}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"server_health"}}`,
	}, "\r\n"))
	outcome := harness.Finish(t, command)
	harness.Contains(t, outcome.Stdout, "untrusted", "not valid JSON", "one JSON-RPC 2.0 message", "at most", "must be a JSON object", "is up")
	for line := range strings.Lines(outcome.Stdout) {
		if !json.Valid([]byte(line)) {
			t.Errorf("standard output has %q", line)
		}
	}
	if outcome.ExitCode != 0 {
		t.Errorf("it ended with %d: %s", outcome.ExitCode, outcome.Stderr)
	}
}

func TestMCPProgressArrivesBeforeTheResult(t *testing.T) {
	t.Parallel()
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	everyTransport(t, harness.Settings{"AGENT_LLM_URL": model.URL}, func(t *testing.T, _ *harness.Server, client *harness.MCP) {
		last := scripted.Finish("Done.")
		last.Hold = scripted.NewHold()
		model.Play(t.Name(), scripted.Call("note", "text", "Halfway."), last)
		go func() {
			if message := <-client.Progress; !strings.Contains(message, "step 1: note") {
				t.Errorf("the progress is %q", message)
			}
			last.Hold.Release()
		}()
		params := &sdk.CallToolParams{Name: "agent_run", Arguments: harness.Args{"task": t.Name()}}
		params.SetProgressToken("steps")
		result, err := client.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		harness.Contains(t, result.Content[0].(*sdk.TextContent).Text, "Done.")
	})
}

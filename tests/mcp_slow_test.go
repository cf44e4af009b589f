package tests

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// stillRunning makes a call that must outlast its wait, and returns its text and the id to resume it by.
func stillRunning(t *testing.T, client *harness.MCP, tool string, args harness.Args) (text, id string) {
	t.Helper()
	text, result := client.Try(tool, args)
	if id, _ = result.Meta["resume"].(string); !result.IsError || id == "" {
		t.Fatalf("%s gave %s", tool, text)
	}
	harness.Contains(t, text, "still_running", `resume="`+id+`"`)
	return text, id
}

// awaitResult repeats a call for as long as it is still running.
func awaitResult(t *testing.T, client *harness.MCP, tool string, args harness.Args) (text string) {
	t.Helper()
	harness.Eventually(t, "the end of "+tool, func() bool {
		text, _ = client.Try(tool, args)
		return !strings.HasPrefix(text, "still_running")
	})
	return text
}

func TestSlowCallsOverMCP(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"MCP_WAIT_SECONDS": "1", "ALLOW_PRIVATE_NETWORK": "true", "LOG_LEVEL": "debug"})
	web := site.Start(t)
	var orders atomic.Int32
	release := make(chan struct{})
	web.HandleFunc("/order", func(w http.ResponseWriter, r *http.Request) {
		number := orders.Add(1)
		select {
		case <-release:
		case <-r.Context().Done():
		}
		fmt.Fprintf(w, "<!doctype html><h1>Order %d</h1>", number)
	})
	server.Call("script_save", harness.Args{"name": "order", "source": `async function run() { await browser.goto("` + web.URL + `/order"); return browser.text("h1") }`})
	clients := map[string]*harness.MCP{
		"2025": server.MCP(harness.Revision2025, ""), "2026": server.MCP(harness.Revision2026, ""), "bridge": harness.Stdio(t, server.Settings),
	}

	for name, client := range clients {
		t.Log(name, ": a script runs once, however it is waited for")
		want, order := orders.Load()+1, harness.Args{"name": "order"}
		_, id := stillRunning(t, client, "script_run", order)
		if text, again := stillRunning(t, client, "script_run", order); again != id {
			t.Fatalf("the same call was started again: %s", text)
		}
		release <- struct{}{}
		for range 2 {
			harness.Contains(t, awaitResult(t, client, "script_run", harness.Args{"name": "order", "resume": id}), fmt.Sprint("Order ", want))
		}
		harness.Contains(t, awaitResult(t, client, "script_run", harness.Args{"name": "order", "resume": "gone"}), "not_found", "nothing was started")
		if orders.Load() != want {
			t.Fatalf("the site has %d orders, want %d", orders.Load(), want)
		}

		t.Log(name, ": Done counts between two waits")
		server.Call("browser_navigate", harness.Args{"url": web.Page("<h1>Sign in</h1>")})
		help := harness.Args{"reason": "Sign in"}
		text, _ := stillRunning(t, client, "browser_wait_for_human", help)
		harness.Contains(t, text, "spyglass dashboard", "Tell the user")
		server.Call("browser_handoff_done", nil)
		harness.Contains(t, awaitResult(t, client, "browser_wait_for_human", help), "A person pressed Done.", "not started again")

		t.Log(name, ": a handoff gives way to the next call in its session")
		stillRunning(t, client, "browser_wait_for_human", help)
		harness.Lacks(t, client.Call("server_health", nil), "ended your")
		harness.Contains(t, client.Call("browser_snapshot", nil), "Sign in", "ended your browser_wait_for_human")
		server.Fails("browser_handoff_done", nil, "conflict")
	}

	t.Log("cancelling a later wait stops the script")
	client := clients["2025"]
	_, id := stillRunning(t, client, "script_run", harness.Args{"name": "order"})
	resume := harness.Args{"name": "order", "resume": id}
	harness.Eventually(t, "the script to be cancelled", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		result, err := client.CallTool(ctx, &sdk.CallToolParams{Name: "script_run", Arguments: resume})
		return err == nil && strings.HasPrefix(result.Content[0].(*sdk.TextContent).Text, "cancelled")
	})
}

func TestASlowCallWhoseClientLeavesIsLoggedAsCancelled(t *testing.T) {
	t.Parallel()
	command := harness.Command(t, harness.Settings{"MCP_WAIT_SECONDS": "1"}, "mcp", "--no-listen")
	var log strings.Builder
	command.Stderr = &log
	client, err := sdk.NewClient(&sdk.Implementation{Name: "leaver"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: command, TerminateDuration: harness.Timeout}, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, saveErr := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "script_save", Arguments: harness.Args{"name": "spin", "source": "async function run() { for (;;) {} }"}})
	_, runErr := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "script_run", Arguments: harness.Args{"name": "spin"}})
	if err := errors.Join(saveErr, runErr, client.Close()); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`"code":"cancelled".*"operation":"script_run"`).MatchString(log.String()) {
		t.Errorf("the log has: %s", log.String())
	}
}

func TestALargeResultIsAResource(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	client := server.MCP(harness.Revision2026, "")
	client.Call("script_save", harness.Args{
		"name": "long", "source": `async function run({n}) { return "x".repeat(n + 1) }`,
		"parameters": []harness.Args{{"name": "n", "type": "integer", "default": "400000", "example": 5}},
	})
	text, result := client.Try("script_run", harness.Args{"name": "long"})
	structured, _ := result.StructuredContent.(map[string]any)
	uri, _ := structured["full_result"].(string)
	if size := len(fmt.Sprint(structured)); size > 25_000 || structured["text"] != text || structured["duration_ms"] == nil || fmt.Sprint(structured["omitted"]) != "[output]" {
		t.Fatalf("got %d bytes: %.300v", size, structured)
	}
	harness.Contains(t, text, uri)
	whole, err := client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(whole.Contents[0].Text, `"output":"`+strings.Repeat("x", 400_001)+`"`) || whole.CacheScope != "private" {
		t.Errorf("the resource is %s, and has %d bytes", whole.CacheScope, len(whole.Contents[0].Text))
	}
	if output, _ := server.Call("script_run", harness.Args{"name": "long"}).Field("output").(string); len(output) != 400_001 {
		t.Errorf("REST gave %d bytes", len(output))
	}
}

package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
)

const greeting = "function run({ name, times }) {\n  log('greeting', name);\n  return Array(times).fill(`Hello, ${name}`);\n}\n"

var greetingParameters = []harness.Args{
	{"name": "name", "type": "string", "required": true, "example": "Zoë"},
	{"name": "times", "type": "integer", "default": 1},
}

func saveGreeting(server *harness.Server) {
	server.Call("script_save", harness.Args{"name": "greet", "source": greeting, "parameters": greetingParameters})
}

// trial wraps statements, which begin on line 2, as the arguments of script_trial.
func trial(statements string) harness.Args {
	return harness.Args{"source": "async function run() {\n" + statements + "\n}"}
}

func TestAModelSavesRunsAndDeletesAScript(t *testing.T) {
	t.Parallel()
	client := harness.Start(t, nil).MCP(harness.Revision2026, "?toolsets=scripts")
	harness.Contains(t, client.Call("script_list", nil), "No scripts")
	harness.Contains(t, client.Call("script_save", harness.Args{
		"name": "greet", "source": greeting, "parameters": greetingParameters, "description": "Greets someone.",
	}), "version 1")
	harness.Contains(t, client.Call("script_list", nil), "greet(name: string, times?: integer = 1) Greets someone.")

	text, result := client.Try("script_run", harness.Args{"name": "greet", "params": `{"name": "Zoë", "times": "2"}`})
	harness.Contains(t, text, `["Hello, Zoë","Hello, Zoë"]`, "greeting Zoë")
	structured, _ := json.Marshal(result.StructuredContent)
	harness.Contains(t, string(structured), `"output":["Hello, Zoë"`, `"log":["greeting Zoë"]`, `"duration_ms":`)

	harness.Contains(t, client.Call("script_get", harness.Args{"name": "greet"}), "Runs: 1", `such as "Zoë"`, greeting)
	client.Call("script_delete", harness.Args{"name": "greet"})
	harness.Contains(t, client.Call("script_list", nil), "No scripts")

	tools, err := client.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	offered, _ := json.Marshal(tools)
	harness.Lacks(t, string(offered), "verification", "script_trial")
}

func TestScriptsRefuseBadInput(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	saveGreeting(server)
	server.Fails("script_save", harness.Args{"name": "../greet", "source": greeting}, "invalid_argument", "can't be a script's name")
	server.Fails("script_save", harness.Args{"name": "greet", "source": "function run() {\n  (;\n}"}, "invalid_argument", "line 2")
	server.Fails("script_save", harness.Args{"name": "greet", "source": greeting, "overwrite": false}, "conflict")
	server.Fails("script_run", harness.Args{"name": "great"}, "not_found", "script_list")
	server.Fails("script_run", harness.Args{"name": "greet"}, "invalid_argument", `"name" is missing`)
	server.Fails("script_run", harness.Args{"name": "greet", "params": harness.Args{"nam": "a"}}, "invalid_argument", `unknown parameter "nam"`)
	server.Fails("script_trial", trial(`return new Map();`), "script_failed", "not JSON")
	server.Fails("script_trial", trial(`return 'x'.repeat(2e6);`), "too_large", "Return less")
	server.Call("script_trial", trial(`return 'x'.repeat(1e6);`)).Has("Cut at 20000 of 1000002 bytes")
	server.Call("script_trial", harness.Args{"source": "function run() { for (;;); }", "check_only": true}).Has("Nothing was run")

	if err := os.WriteFile(filepath.Join(server.DataDir, "scripts", "broken.js"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	server.Call("script_list", nil).Has(`script "broken" can't be used: the source is empty`, "greet(")
	server.Call("script_get", harness.Args{"name": "greet"}).Has("Version: 1. Runs: 0.")
}

func TestRunsAtOnceAreAllCounted(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"SCRIPT_MAX_CONCURRENT": "2"})
	saveGreeting(server)
	var callers sync.WaitGroup
	for range 6 {
		callers.Go(func() {
			if _, err := server.Try("script_run", harness.Args{"name": "greet", "params": harness.Args{"name": "a"}}); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	server.Call("script_get", harness.Args{"name": "greet"}).Has("Runs: 6.")
}

func TestScriptRunWorksWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": strings.Repeat("t", 32)})
	saveGreeting(server)
	greet := func() {
		t.Helper()
		got := harness.Run(t, server.Settings, "script", "run", "greet", "name=007, a=b", "times=1")
		if want := (harness.Outcome{Stdout: "[\n  \"Hello, 007, a=b\"\n]\n", Stderr: "greeting 007, a=b\n"}); got != want {
			t.Errorf("got %+v", got)
		}
	}
	greet()
	harness.Eventually(t, "the server to log the run", func() bool { return strings.Contains(server.Output(), "script_run") })
	server.Stop()
	greet()

	for argument, want := range map[string]string{"Zoë": "key=value", "times=2": `"name" is missing`} {
		got := harness.Run(t, server.Settings, "script", "run", "greet", argument)
		if got.ExitCode == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("with %s, got %+v", argument, got)
		}
	}
}

func TestScriptRunPrintsWarnings(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, onLoopback(nil))
	missing := servingBytes(t, http.StatusNotFound, "text/html", "<h1>Gone</h1>")
	server.Call("script_save", harness.Args{"name": "visit", "source": `async function run() { await browser.goto("` + missing + `", { allow: ['http_error'] }); }`})
	harness.Contains(t, harness.Run(t, server.Settings, "script", "run", "visit").Stderr, "warning: line 1", "404")
}

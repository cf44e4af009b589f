package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"spyglass/tests/harness"
)

func printed(t *testing.T, outcome harness.Outcome) string {
	t.Helper()
	if outcome.ExitCode != 0 {
		t.Fatalf("it failed: %+v", outcome)
	}
	return outcome.Stdout
}

func TestCallRunsAnyOperation(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": "sesame"})
	// The token comes from the data folder.
	call := func(args ...string) harness.Outcome {
		return harness.Run(t, harness.Settings{"DATA_DIR": server.DataDir}, append([]string{"call"}, args...)...)
	}
	printed(t, call("script_save", "name=sum", "source=async function run({a, b}) { const sum = a + b; return sum }",
		`parameters={"name": "a", "type": "number"}`, `parameters={"name": "b", "type": "number"}`))
	harness.Contains(t, printed(t, call("script_list", "limit=1")), "sum")

	var reply struct{ Output int }
	if err := json.Unmarshal([]byte(printed(t, call("script_run", "--json", "name=sum", `params={"a": 1, "b": 2}`))), &reply); err != nil || reply.Output != 3 {
		t.Errorf("got %+v, %v", reply, err)
	}

	failsWith(t, call("script_get", "name=absent"), 1, "not_found")
	harness.Contains(t, call("script_get", "name=absent", "--json").Stdout, `"code":"not_found"`)
	failsWith(t, call("script_list", "limit=many"), 2, "limit")
	failsWith(t, call("script_get", "sum"), 2, "key=value")
	failsWith(t, call("script_lst"), 2, `"spyglass call" lists them`)
	harness.Contains(t, printed(t, harness.Run(t, harness.Settings{"AUTH_TOKEN": "sesame"}, "call", "--url", server.URL, "script_list")), "sum")
}

func TestCallNamesTheSettingThatTurnedAnOperationOff(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"ALLOW_EVAL": "false"})
	failsWith(t, harness.Run(t, server.Settings, "call", "browser_evaluate", "expression=1"), 1, "SPYGLASS_ALLOW_EVAL")
	outcome := harness.Run(t, server.Settings, "call", "agent_run", "task=Look", "--json")
	failsWith(t, outcome, 1, "SPYGLASS_AGENT_LLM_URL")
	harness.Contains(t, outcome.Stdout, `"code":"unavailable"`)
}

func TestHelpNeedsNoServer(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"Commands:":              {},
		"spyglass ":              {"--version"},
		"--no-listen":            {"help", "mcp"},
		"--http-port=8931":       {"serve", "--help"},
		"script_run":             {"call"},
		"PUT /v1/scripts/{name}": {"call", "script_save", "--help"},
	} {
		harness.Contains(t, printed(t, harness.Run(t, nil, args...)), want)
	}
	failsWith(t, harness.Run(t, nil, "srve"), 2, `did you mean "serve"`)
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	harness.Contains(t, printed(t, harness.Run(t, server.Settings, "doctor")), "running at "+server.URL, server.DataDir, "opened a tab")

	for want, settings := range map[string]harness.Settings{
		"FAIL  settings  SPYGLASS_MAX_TABS":           {"MAX_TABS": "lots"},
		"FAIL  settings  SPYGLASS_HTTP_PROT":          {"HTTP_PROT": "1"},
		"FAIL  browser   SPYGLASS_BROWSER_EXECUTABLE": {"BROWSER_EXECUTABLE": filepath.Join(t.TempDir(), "absent")},
		"FAIL  folders": {"SCRIPTS_DIR": settingsFile(t, "a file", 0o600)},
	} {
		outcome := harness.Run(t, settings, "doctor")
		failsWith(t, outcome, 1)
		harness.Contains(t, outcome.Stdout, want)
	}
}

func TestDashboardSignsTheBrowserInWithoutShowingTheToken(t *testing.T) {
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": "sesame"})
	failsWith(t, harness.Run(t, nil, "dashboard"), 3, "spyglass serve")

	// The desktop's opener only notes its link, and the test follows that.
	bin := t.TempDir()
	opener, noted := filepath.Join(bin, map[string]string{"linux": "xdg-open", "darwin": "open"}[runtime.GOOS]), filepath.Join(bin, "link")
	if err := os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" >\"$NOTED\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	command := harness.Command(t, server.Settings, "dashboard")
	command.Env = append(command.Env, "PATH="+bin, "NOTED="+noted)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	var link []byte
	harness.Eventually(t, "the link", func() bool {
		link, _ = os.ReadFile(noted)
		return len(link) > 0
	})
	harness.Lacks(t, string(link), "sesame")

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, string(link), http.NoBody)
	redirect, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || redirect.Header.Get("Location") != server.URL+"/?token=sesame" {
		t.Errorf("got %v, %v", redirect, err)
	}
	if err := command.Wait(); err != nil {
		t.Error(err)
	}
}

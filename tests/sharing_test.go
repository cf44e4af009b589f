package tests

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
)

func newFolder(t *testing.T) harness.Settings {
	return harness.Settings{"DATA_DIR": filepath.Join(t.TempDir(), "data")}
}

func alsoSet(settings harness.Settings, name, value string) harness.Settings {
	settings = maps.Clone(settings)
	settings[name] = value
	return settings
}

type published struct {
	URL, Token string
	PID        int
}

func servedBy(t *testing.T, settings harness.Settings) (address published) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(settings["DATA_DIR"], "server.json"))
	if err == nil {
		err = json.Unmarshal(data, &address)
	}
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestAClientTakesOverWhenTheServerGoes(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*harness.MCP){
		"closed": func(first *harness.MCP) { _ = first.Close() },
		"killed": func(first *harness.MCP) {
			_ = first.Process.Kill()
			_ = first.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := newFolder(t)
			first, second, third := harness.Stdio(t, folder), harness.Stdio(t, folder), harness.Stdio(t, folder)
			second.Call("server_health", nil)
			if servedBy(t, folder).PID != first.Process.Pid {
				t.Fatal("the first client is not the server")
			}

			end(first)
			second.Call("server_health", nil)
			third.Call("server_health", nil)
			if servedBy(t, folder).PID != second.Process.Pid {
				t.Fatal("the second client did not take over")
			}
			harness.Eventually(t, "both clients to be listed", func() bool {
				return strings.Count(harness.Run(t, folder, "call", "client_list").Stdout, "harness") == 2
			})
		})
	}
}

func TestACallCutOffByACrashIsNotRepeated(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"LOG_LEVEL": "debug"})
	bridge := harness.Stdio(t, server.Settings)
	bridge.Call("script_save", harness.Args{"name": "spin", "source": "async function run() { for (;;) {} }"})
	var crash sync.WaitGroup
	crash.Go(func() {
		awaitOutput(t, server, "script_run started")
		server.Kill()
	})
	text, _ := bridge.Try("script_run", harness.Args{"name": "spin"})
	crash.Wait() // A dying process drops its connections before its lock.
	harness.Contains(t, text, "unavailable", "may or may not have had its effect")
	harness.Contains(t, bridge.Call("script_list", nil), "spin")
}

func TestABridgeFollowsARestartedServer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": "before"})
	bridge := harness.Stdio(t, server.Settings)
	awaitClients(t, server, 1)
	server.Stop()

	server = harness.Start(t, alsoSet(server.Settings, "AUTH_TOKEN", "after"))
	bridge.Call("script_list", nil)
	awaitOutput(t, server, "script_list")
	awaitClients(t, server, 1)
	_ = bridge.Process.Kill()
	awaitClients(t, server, 0)
}

func TestTheServerOfAnMCPClientHasATokenAndAFreePort(t *testing.T) {
	t.Parallel()
	neighbour := harness.Start(t, nil)
	folder := alsoSet(newFolder(t), "HTTP_PORT", neighbour.URL[strings.LastIndex(neighbour.URL, ":")+1:])
	harness.Stdio(t, folder)

	address := servedBy(t, folder)
	reply, err := http.Get(address.URL + "/v1/capabilities")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if address.URL == neighbour.URL || len(address.Token) < 32 || reply.StatusCode != http.StatusUnauthorized {
		t.Errorf("it serves at %s, and answers %d without its token %q", address.URL, reply.StatusCode, address.Token)
	}
	harness.Contains(t, harness.Run(t, folder, "dashboard", "--print").Stdout, address.URL+"/?token="+address.Token)
	harness.Contains(t, harness.Run(t, folder, "token").Stdout, address.Token)
	for path, want := range map[string]os.FileMode{"": 0o700, "server.json": 0o600, "token": 0o600} {
		if info, err := os.Stat(filepath.Join(folder["DATA_DIR"], path)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%q is not private: %v, %v", path, info, err)
		}
	}
}

func TestABridgeRefusesAServerWithOtherRules(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"})
	failsWith(t, harness.Run(t, alsoSet(server.Settings, "ALLOW_PRIVATE_NETWORK", "false"), "mcp"), 1,
		"SPYGLASS_ALLOW_PRIVATE_NETWORK", "another SPYGLASS_DATA_DIR")
}

func TestMCPWithNoListenOpensNoPort(t *testing.T) {
	t.Parallel()
	folder := newFolder(t)
	harness.Stdio(t, folder, "--no-listen").Call("server_health", nil)
	if address := servedBy(t, folder); address.URL != "" {
		t.Errorf("it listens at %s", address.URL)
	}
	failsWith(t, harness.Run(t, folder, "mcp"), 1, "--no-listen")
	failsWith(t, harness.Run(t, folder, "call", "server_health"), 3, "--no-listen")
}

func TestMCPBridgesToAURL(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"AUTH_TOKEN": "sesame"})
	bridge := harness.Stdio(t, harness.Settings{"AUTH_TOKEN": "sesame"}, "--url", server.URL+"/mcp")
	bridge.Call("script_list", nil)
	awaitOutput(t, server, "script_list")
	failsWith(t, harness.Run(t, nil, "mcp", "--url", server.URL), 1, "SPYGLASS_AUTH_TOKEN")

	server.Stop()
	text, _ := bridge.Try("script_list", nil)
	harness.Contains(t, text, "unavailable", server.URL)
}

func TestAKilledServerIsNotLookedForAtItsPort(t *testing.T) {
	server := harness.Start(t, nil)
	server.Kill()
	failsWith(t, harness.Run(t, server.Settings, "call", "server_health"), 3, "no server is running", "spyglass serve")
	harness.Start(t, server.Settings).Call("server_health", nil)
}

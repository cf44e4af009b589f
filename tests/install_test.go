package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/internal/jsonfile"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// atHome runs the binary in a home folder of the test's own.
func atHome(t *testing.T, home string, args ...string) harness.Outcome {
	t.Helper()
	command := harness.Command(t, nil, args...)
	command.Dir = home
	command.Env = append(command.Env, "HOME="+home, "USERPROFILE="+home, "APPDATA="+home, "LOCALAPPDATA="+home, "XDG_CONFIG_HOME=")
	return harness.Finish(t, command)
}

// startAsAClientWould runs the entry in a client's file, from another folder, and calls a tool.
func startAsAClientWould(t *testing.T, file string) {
	t.Helper()
	var saved struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	if err := jsonfile.Read(file, &saved); err != nil {
		t.Fatal(err)
	}
	entry := saved.MCPServers["spyglass"]
	command := exec.Command(entry.Command, entry.Args...)
	command.Dir = t.TempDir()
	command.Env = []string{"HOME=" + command.Dir, "USERPROFILE=" + command.Dir}
	for name, value := range entry.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "server_health"}); err != nil || result.IsError {
		t.Fatalf("the installed entry gave %+v, %v", result, err)
	}
}

func TestInstallWritesAnEntryThatStarts(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	file := filepath.Join(home, ".cursor", "mcp.json")
	args := []string{"install", "cursor", "--toolsets", "debug", "--http-port=0", "--data-dir", "my data"}

	harness.Contains(t, atHome(t, home, append(args, "--print")...).Stdout, `"mcpServers"`, `"--toolsets", "debug"`)
	if _, err := os.Stat(file); err == nil {
		t.Fatal("--print wrote the file")
	}
	harness.Contains(t, atHome(t, home, args...).Stdout, "Added Spyglass to "+file, "Restart Cursor")
	harness.Contains(t, atHome(t, home, args...).Stdout, "Nothing was changed")

	startAsAClientWould(t, file)
	if _, err := os.Stat(filepath.Join(home, "my data")); err != nil {
		t.Errorf("the data folder isn't where the flag pointed: %v", err)
	}

	harness.Contains(t, atHome(t, home, "uninstall", "cursor").Stdout, "Removed Spyglass", file+".spyglass-backup")
	harness.Contains(t, atHome(t, home, "uninstall", "cursor").Stdout, "Nothing was changed")
}

func TestInstallForDevelopmentOpensLoopbackAndTheProject(t *testing.T) {
	t.Parallel()
	home, web := t.TempDir(), site.Start(t)
	file := filepath.Join(home, "mcp.json")
	projects := []string{t.TempDir(), t.TempDir()}
	for _, project := range projects {
		command := harness.Command(t, harness.Settings{"DATA_DIR": filepath.Join(home, "data")}, "install", "cursor", "--dev", "--file", file)
		command.Dir = project
		printed(t, harness.Finish(t, command))
	}
	var saved struct {
		MCPServers map[string]struct{ Env map[string]string }
	}
	if err := jsonfile.Read(file, &saved); err != nil {
		t.Fatal(err)
	}
	settings := harness.Settings{}
	for name, value := range saved.MCPServers["spyglass"].Env {
		settings[strings.TrimPrefix(name, "SPYGLASS_")] = value
	}
	server := harness.Start(t, settings)
	server.Call("browser_navigate", harness.Args{"url": web.Other + "/echo?text=Hello"}).Has("Hello")
	for _, project := range projects {
		server.Call("browser_snapshot", harness.Args{"path": filepath.Join(project, "page.txt")}).Has(project)
	}
	harness.Start(t, nil).Fails("browser_navigate", harness.Args{"url": web.Other}, "blocked", "spyglass install CLIENT --dev")
	harness.Contains(t, atHome(t, home, "install", "cursor", "--dev").Stderr, "your project's folder")
}

func TestInstallBridgesAStdioOnlyClientToAURL(t *testing.T) {
	t.Parallel()
	server, home := harness.Start(t, harness.Settings{"AUTH_TOKEN": "sesame"}), t.TempDir()
	atHome(t, home, "install", "claude-desktop", "--file", "desktop.json", "--url", server.URL+"/mcp", "--auth-token", "sesame")
	startAsAClientWould(t, filepath.Join(home, "desktop.json"))
}

func TestInstallRefusesWhatWouldNotWork(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"Choose one of lmstudio":         {"install", "notepad"},
		`"everything", which is not on`:  {"install", "cursor", "--toolsets", "everything"},
		"SPYGLASS_BROWSER_HEADLESS":      {"install", "cursor", "--browser-headless=maybe"},
		"SPYGLASS_ALLOW_PRIVATE_NETWORK": {"install", "cursor", "--url", "http://127.0.0.1:1", "--allow-private-network"},
	} {
		home := t.TempDir()
		outcome := atHome(t, home, args...)
		harness.Contains(t, outcome.Stderr, want)
		if left, _ := os.ReadDir(home); outcome.ExitCode != 2 || len(left) > 0 {
			t.Errorf("%v: exit code %d, left %v", args, outcome.ExitCode, left)
		}
	}
}

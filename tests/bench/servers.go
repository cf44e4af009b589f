//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/apps"
	"spyglass/tests/driver"
	"spyglass/tests/process"
)

const ours = "spyglass"

// server is one of those compared. Each runs with its default settings, on the same browser.
type server struct {
	name    string
	dialect func() driver.Dialect
	// peer words the real applications' jobs, which are in our own words already.
	peer    func(*apps.Player) apps.Peer
	command func(launch) (argv, env []string)
}

// launch is what a server needs to start.
type launch struct {
	spyglass, modules, chromium string
	// work is a new folder, which holds all that the server writes.
	work string
	// allTools asks for the tools that a server leaves out by default, since tasks need some of them.
	allTools bool
	// spared are the processes that outlive a server: an application's.
	spared []process.ID
}

var servers = []server{
	{ours, func() driver.Dialect { return driver.Spyglass{} }, nil, func(l launch) (argv, env []string) {
		return []string{l.spyglass, "mcp"}, []string{
			"SPYGLASS_HTTP_PORT=0", "SPYGLASS_DATA_DIR=" + filepath.Join(l.work, "data"), "SPYGLASS_BROWSER_EXECUTABLE=" + l.chromium,
			"SPYGLASS_ALLOW_PRIVATE_NETWORK=true", "SPYGLASS_ALLOWED_DOMAINS=127.0.0.1,localhost", "SPYGLASS_ALLOWED_FILE_ROOTS=" + l.work,
		}
	}},
	{"playwright-mcp", newPlaywright, apps.Playwright, func(l launch) (argv, env []string) {
		argv = []string{l.modules + "/.bin/playwright-mcp", "--headless", "--isolated", "--executable-path", l.chromium}
		if l.allTools {
			argv = append(argv, "--caps", "vision")
		}
		return argv, nil
	}},
	{"chrome-devtools-mcp", newDevTools, apps.DevTools, func(l launch) (argv, env []string) {
		return []string{
			l.modules + "/.bin/chrome-devtools-mcp", "--headless", "--isolated", "-e", l.chromium,
			"--no-usage-statistics", "--no-performance-crux", "--workspace", l.work, "--viewport", "1280x720",
		}, []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "HOME=" + l.work}
	}},
	{"agent-browser", newAgentBrowser, apps.AgentBrowser, func(l launch) (argv, env []string) {
		// Its own binary, so that it doesn't pay for the Node.js wrapper. Only its install script marks that executable.
		binary := l.modules + "/agent-browser/bin/agent-browser-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		_ = os.Chmod(binary, 0o755)
		argv = []string{binary, "mcp"}
		if l.allTools {
			argv = append(argv, "--tools", "all")
		}
		return argv, []string{"AGENT_BROWSER_EXECUTABLE_PATH=" + l.chromium, "HOME=" + l.work, "AGENT_BROWSER_DOWNLOAD_PATH=" + l.work}
	}},
}

// with starts the server for one use, and leaves no process or file of it behind.
func (s server) with(ctx context.Context, l launch, use func(*driver.Player) error) error {
	work, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	defer process.EndDescendantsBut(l.spared)

	l.work = work
	argv, env := s.command(l)
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env = work, append(append(os.Environ(), "TMPDIR="+work), env...)
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: command, TerminateDuration: 4 * time.Second}, nil)
	if err != nil {
		return fmt.Errorf("%s did not start: %w", s.name, err)
	}
	defer session.Close()
	return use(&driver.Player{Session: session, Dialect: s.dialect(), Files: work})
}

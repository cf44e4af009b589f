package tests

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// sandboxesOf returns the folders in /proc of a server's script processes.
func sandboxesOf(server *harness.Server) []string {
	var sandboxes []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		status, _ := os.ReadFile(process + "/status")
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", server.Process.Pid)) && isSandbox(process) {
			sandboxes = append(sandboxes, process)
		}
	}
	return sandboxes
}

func isSandbox(process string) bool {
	command, _ := os.ReadFile(process + "/cmdline")
	return strings.HasSuffix(string(command), "\x00_child\x00script\x00")
}

// runaway is a script that has opened a page, and gone on to its statements.
type runaway struct {
	process string
	hangUp  func()
	ended   chan error
}

func startRunaway(t *testing.T, server *harness.Server, statements string) runaway {
	t.Helper()
	opened := make(chan struct{}, 10)
	web := site.Start(t)
	web.HandleFunc("/open", func(w http.ResponseWriter, _ *http.Request) {
		opened <- struct{}{}
		fmt.Fprint(w, "<h1>Open</h1>")
	})
	// Checking a script starts the spare sandbox that the next run will use.
	server.Call("script_trial", harness.Args{"source": "function run() {}", "check_only": true})
	harness.Eventually(t, "one spare sandbox", func() bool { return len(sandboxesOf(server)) == 1 })

	ctx, hangUp := context.WithCancel(t.Context())
	r := runaway{process: sandboxesOf(server)[0], hangUp: hangUp, ended: make(chan error, 1)}
	go func() {
		_, err := server.Client.Call(ctx, "script_trial", trial("await browser.goto('"+web.URL+"/open'); log('opened');\n"+statements))
		r.ended <- err
	}()
	select {
	case <-opened:
	case err := <-r.ended:
		harness.Contains(t, fmt.Sprint(err), "opened")
		r.ended <- err
	}
	return r
}

func TestRunawayScriptsLeaveNoProcessOrSession(t *testing.T) {
	// The default timeout is longer than the harness's, so it can't be what ends the other cases.
	withDefaults := startForScripts(t)
	page := site.Start(t).Page("<h1>Still served</h1>")
	for name, test := range map[string]struct{ statements, want string }{
		"an endless loop":              {`for (;;);`, "SPYGLASS_SCRIPT_TIMEOUT_MS"},
		"a memory hog":                 {`for (const all = []; ; ) all.push('x'.repeat(1e5));`, "SPYGLASS_SCRIPT_MEMORY_MB"},
		"deep recursion":               {`(function down() { down(); })();`, "limit on recursion"},
		"a promise that never settles": {`await new Promise(() => {});`, "nothing will ever settle"},
		"a hang-up in a loop":          {`for (;;);`, ""},
		"a hang-up in a call":          {`await browser.wait(300);`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := withDefaults.For(t)
			if test.want == "SPYGLASS_SCRIPT_TIMEOUT_MS" {
				server = harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "SCRIPT_TIMEOUT_MS": "15000"})
			}
			server.Call("browser_navigate", harness.Args{"url": page, "session": "other"})
			script := startRunaway(t, server, test.statements)
			server.Call("browser_navigate", harness.Args{"url": page, "session": "other"}).Has("Still served")
			if test.want == "" {
				script.hangUp()
			} else {
				harness.Contains(t, fmt.Sprint(<-script.ended), test.want, "Log:\n  opened")
			}
			harness.Eventually(t, "the process and the session to end", func() bool {
				_, err := os.Stat(script.process)
				return err != nil && !strings.Contains(server.Call("browser_session_list", nil).Text, "script-")
			})
		})
	}
}

func TestASandboxDiesWithItsServer(t *testing.T) {
	server := startForScripts(t)
	script := startRunaway(t, server, `for (;;);`)
	if environment, err := os.ReadFile(script.process + "/environ"); err != nil || len(environment) > 0 {
		t.Errorf("its environment is %q, %v", environment, err)
	}
	server.Kill()
	harness.Eventually(t, "the sandbox to end", func() bool { return !isSandbox(script.process) })
}

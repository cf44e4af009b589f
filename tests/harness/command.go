package harness

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Settings are variables without their SPYGLASS_ prefix.
type Settings map[string]string

// outside stands in for every address that would default to a real host.
var outside = sync.OnceValue(func() string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this test set no stand-in for the address", http.StatusServiceUnavailable)
	})).URL
})

// complete adds a new data folder, a free port and stand-ins, where the settings name none.
func (s Settings) complete(t T) Settings {
	all := Settings{"HTTP_PORT": "0"}
	for _, name := range []string{"DUCKDUCKGO_URL", "BING_URL", "MOJEEK_URL", "BRAVE_URL", "AGENT_LLM_LOCAL_URLS"} {
		all[name] = outside()
	}
	if _, given := s["DATA_DIR"]; !given {
		all["DATA_DIR"] = filepath.Join(t.TempDir(), "data")
	}
	maps.Copy(all, s)
	return all
}

// Command prepares the binary to run with these settings, and none of the user's own but for the browser.
func Command(t T, settings Settings, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "SPYGLASS_") &&
			!strings.HasPrefix(pair, "SPYGLASS_BROWSER_EXECUTABLE=") && !strings.HasPrefix(pair, "SPYGLASS_BROWSER_SANDBOX=")
	})
	for name, value := range settings.complete(t) {
		command.Env = append(command.Env, "SPYGLASS_"+name+"="+value)
	}
	command.WaitDelay = Timeout
	return command
}

// Outcome is what a finished command left.
type Outcome struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the binary to its end.
func Run(t T, settings Settings, args ...string) Outcome {
	t.Helper()
	return Finish(t, Command(t, settings, args...))
}

// Finish runs a prepared command to its end.
func Finish(t T, command *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatalf("%v", err)
	}
	overdue := time.AfterFunc(Timeout, func() { _ = command.Process.Kill() })
	_ = command.Wait()
	if !overdue.Stop() {
		t.Fatalf("%v did not end:\n%s%s", command.Args, &stdout, &stderr)
	}
	failOnRace(t, stderr.String())
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: command.ProcessState.ExitCode()}
}

// failOnRace looks for the race detector's reports, since a process that is killed can't show them in its exit code.
func failOnRace(t T, output string) {
	t.Helper()
	if start := strings.Index(output, "WARNING: DATA RACE"); start >= 0 {
		t.Fatalf("spyglass has a data race:\n%.20000s", output[start:])
	}
}

// transcript collects a process's output while others read it.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *transcript) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// checkAtCleanup fails the test on a data race, and logs the end of the output if the test failed otherwise.
func (o *transcript) checkAtCleanup(t T) {
	const shown = 6000
	t.Cleanup(func() {
		text := o.String()
		failOnRace(t, text)
		if t.Failed() {
			t.Logf("spyglass's output ended with:\n%s", text[max(0, len(text)-shown):])
		}
	})
}

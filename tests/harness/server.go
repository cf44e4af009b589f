package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"spyglass/internal/peer"
	"spyglass/openapi"
)

var printedAddress = regexp.MustCompile(`listening on (http://\S+)\n`)

// Server is a running `spyglass serve`. It stops when its test ends.
type Server struct {
	URL     string
	DataDir string
	// Token is what the harness sends. It is empty where the server can tell its own user.
	Token string
	// Settings are all that it was started with: pass them on to reach it with a command, or to restart it.
	Settings Settings
	Client   *openapi.Client
	Process  *os.Process

	t       T
	command *exec.Cmd
	output  *transcript
	exited  chan struct{}
}

// Start runs `spyglass serve`, or the command in args, and waits until it prints its address.
func Start(t T, settings Settings, args ...string) *Server {
	t.Helper()
	if len(args) == 0 {
		args = []string{"serve"}
	}
	settings = settings.complete(t)
	return Launch(t, settings, Command(t, settings, args...))
}

// Launch is [Start] for a command that was prepared with these settings, and then changed.
func Launch(t T, settings Settings, command *exec.Cmd) *Server {
	t.Helper()
	s := &Server{DataDir: settings["DATA_DIR"], Settings: settings, t: t, command: command, output: &transcript{}, exited: make(chan struct{})}
	stdout := &addressWatcher{transcript: s.output, found: make(chan string, 1)}
	command.Stdout, command.Stderr = stdout, s.output
	if err := command.Start(); err != nil {
		t.Fatalf("%v", err)
	}
	s.Process = command.Process
	go func() {
		_ = command.Wait()
		close(s.exited)
	}()
	s.output.checkAtCleanup(t)
	t.Cleanup(func() { s.Stop() })

	select {
	case s.URL = <-stdout.found:
	case <-s.exited:
		t.Fatalf("spyglass ended before it listened")
	case <-time.After(Timeout):
		t.Fatalf("spyglass printed no address")
	}
	s.Token = settings["AUTH_TOKEN"]
	if s.Token == "" && !peer.Supported() {
		made, _ := os.ReadFile(filepath.Join(s.DataDir, "token"))
		s.Token = strings.TrimSpace(string(made))
	}
	s.Client = openapi.Dial(s.URL, s.Token)
	return s
}

// For returns the same server, reporting to another test, such as a subtest.
func (s *Server) For(t T) *Server {
	other := *s
	other.t = t
	return &other
}

// Output is all that it has printed and logged so far.
func (s *Server) Output() string { return s.output.String() }

// Stop asks it to stop, and returns its exit code.
func (s *Server) Stop() int {
	s.t.Helper()
	if s.Process.Signal(syscall.SIGTERM) != nil {
		s.Kill()
	}
	return s.Wait()
}

// Wait returns its exit code, once something else has made it stop.
func (s *Server) Wait() int {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(Timeout):
		s.Kill()
		s.t.Fatalf("spyglass did not stop")
	}
	return s.command.ProcessState.ExitCode()
}

// Kill ends it with no chance to clean up.
func (s *Server) Kill() {
	_ = s.Process.Kill()
	<-s.exited
}

type addressWatcher struct {
	*transcript
	printed []byte
	found   chan string
	done    bool
}

func (w *addressWatcher) Write(data []byte) (int, error) {
	if !w.done {
		w.printed = append(w.printed, data...)
		if match := printedAddress.FindSubmatch(w.printed); match != nil {
			w.done = true
			w.found <- string(match[1])
		}
	}
	return w.transcript.Write(data)
}

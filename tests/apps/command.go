//go:build linux

package apps

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"spyglass/tests/harness"
	"spyglass/tests/process"
)

// command prepares a program that dies with this one, even if this one is killed.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = os.Environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// run runs a command that must succeed.
func run(t harness.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// serve runs a server until the test ends, and waits until it is ready.
func serve(t harness.T, cmd *exec.Cmd, ready func() bool) {
	t.Helper()
	name := filepath.Base(cmd.Path)
	log, err := os.Create(filepath.Join(t.TempDir(), name+".log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	started := false
	t.Cleanup(func() {
		// Its data is thrown away, so it needn't stop in good order.
		children := process.Descendants(cmd.Process.Pid)
		_ = cmd.Process.Kill()
		for _, child := range children {
			child.Kill()
		}
		<-exited
		if !started {
			output, _ := os.ReadFile(log.Name())
			t.Logf("%s printed:\n%s", name, output)
		}
	})
	harness.Eventually(t, name, func() bool {
		select {
		case <-exited:
			t.Fatalf("%s ended before it was ready", name)
		default:
		}
		return ready()
	})
	started = true
}

// answers makes a test of readiness from an address.
func (s *Site) answers(path string) func() bool {
	return func() bool {
		_, err := s.request(http.MethodGet, path, nil)
		return err == nil
	}
}

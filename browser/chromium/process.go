package chromium

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/emulation"

	"spyglass/browser/devtools"
	"spyglass/internal/fault"
)

// timeToExit is how long a browser gets to write its profile.
const timeToExit = 10 * time.Second

// Options say how to start a browser.
type Options struct {
	Executable string
	// Profile is the folder to keep logins in. Without one, nothing is stored.
	Profile string
	// Trial leaves the profile alone, and uses an empty one in the same place.
	Trial bool
	// Proxy gets all of the browser's traffic.
	Proxy                      string
	Headless, Sandbox, Stealth bool
}

// Process is a running browser. It exits when its transport closes, so it can't outlive this process.
type Process struct {
	Transport devtools.Transport
	// Identity, if there is one, is for each page, frame and shared worker to be given.
	Identity *emulation.SetUserAgentOverrideArgs

	cmd     *exec.Cmd
	profile *profile
	stderr  tail
	exited  chan struct{}
}

// Start starts a browser, without waiting for it to answer.
func Start(o Options) (*Process, error) {
	executable, err := Find(o.Executable)
	if err != nil {
		return nil, err
	}
	profile, err := o.leaseProfile(executable)
	if err != nil {
		return nil, err
	}
	p := &Process{profile: profile, exited: make(chan struct{})}
	flags := o.flags(profile.dir)
	if o.Stealth && o.Headless {
		p.Identity = ordinaryIdentity(describe(executable))
	}
	if p.Identity != nil {
		flags = append(flags, "--user-agent="+p.Identity.UserAgent)
	}
	p.cmd = exec.Command(executable, flags...)
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = 100 * time.Millisecond // Its crash handler keeps stderr open.
	if err := p.start(); err != nil {
		return nil, fault.New(fault.BrowserCrashed, "%s could not be started: %w. Check SPYGLASS_BROWSER_EXECUTABLE.",
			executable, errors.Join(err, profile.release()))
	}
	go func() {
		_ = p.cmd.Wait() // WhyItExited reads the status.
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) start() error {
	commands, toBrowser, err := os.Pipe()
	if err != nil {
		return err
	}
	defer commands.Close()
	fromBrowser, answers, err := os.Pipe()
	if err != nil {
		return errors.Join(err, toBrowser.Close())
	}
	defer answers.Close()
	p.Transport = devtools.Pipe(fromBrowser, toBrowser)
	if err = handOver(p.cmd, commands, answers); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return errors.Join(err, p.Transport.Close())
	}
	return nil
}

// Stop ends the browser and gives up its profile.
func (p *Process) Stop() error {
	_ = p.Transport.Close() // It may be closed already.
	if !p.profile.throwaway {
		select {
		case <-p.exited:
		case <-time.After(timeToExit):
		}
	}
	kill(p.cmd.Process)
	<-p.exited
	return p.profile.release()
}

// Kill ends a browser that would not answer Stop's request to exit. Stop must still follow.
func (p *Process) Kill() { kill(p.cmd.Process) }

// Staging is a folder for downloads and uploads, when the browser can reach no other. It is emptied when the browser stops.
func (p *Process) Staging() string {
	if !p.profile.confined {
		return ""
	}
	return filepath.Join(p.profile.dir, stagingFolder)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 8000
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-kept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.data))
}

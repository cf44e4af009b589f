package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Process is a running child, as its parent sees it.
type Process struct {
	conn   *Conn
	ctx    context.Context
	kill   context.CancelFunc
	stdout *os.File
	stderr head
	// exited is closed once the process is reaped, and status is set.
	exited chan struct{}
	status *os.ProcessState
}

// ExitError says that a child ended while its parent was talking to it.
type ExitError struct {
	// Reason is the error that its Main returned, the first line of its crash, or its exit status.
	Reason string
}

func (e *ExitError) Error() string { return e.Reason }

// Call starts the program, sends it one message, and decodes the one that it sends back.
func (p Program) Call(ctx context.Context, request, reply any) error {
	process, err := p.Start(ctx)
	if err != nil {
		return err
	}
	defer process.Close()
	if err := process.Send(request); err != nil {
		return err
	}
	return process.Receive(reply)
}

// Start runs the program in a child, which is killed when ctx ends. The caller must Close it.
func (p Program) Start(ctx context.Context) (*Process, error) {
	process, err := p.start(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the %s process: %w", p.Name, err)
	}
	return process, nil
}

func (p Program) start(ctx context.Context) (*Process, error) {
	if !dispatched.Load() {
		return nil, errors.New("this binary never called child.Dispatch")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// With StdoutPipe, Wait would discard a child's last message.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()

	process := &Process{stdout: stdout, exited: make(chan struct{})}
	process.ctx, process.kill = context.WithCancel(ctx)
	cmd := exec.CommandContext(process.ctx, self, subcommand, p.Name)
	cmd.Env = []string{}
	cmd.SysProcAttr = attributes()
	cmd.Stdout, cmd.Stderr = childStdout, &process.stderr

	started := make(chan error)
	go process.supervise(cmd, started)
	if err := <-started; err != nil {
		process.Close()
		return nil, err
	}
	return process, nil
}

func (p *Process) supervise(cmd *exec.Cmd, started chan<- error) {
	defer close(p.exited)
	// Linux sends its death signal when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	stdin, err := cmd.StdinPipe()
	if err == nil {
		p.conn = newConn(p.stdout, stdin)
		err = cmd.Start()
	}
	started <- err
	if err == nil {
		_ = cmd.Wait() // The status tells the same.
		p.status = cmd.ProcessState
	}
}

// Send writes a message to the child. Errors are as for Receive.
func (p *Process) Send(message any) error { return p.explain(p.conn.Send(message)) }

// Receive waits for the child's next message. After an error the child is gone:
// the error is the context's cause if that has ended, or an [ExitError] if the child did.
func (p *Process) Receive(into any) error { return p.explain(p.conn.Receive(into)) }

// Alive reports whether the child has yet to exit.
func (p *Process) Alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Close kills the child and waits until it is gone.
func (p *Process) Close() {
	p.kill()
	<-p.exited
	_ = p.stdout.Close()
}

func (p *Process) explain(err error) error {
	if err == nil {
		return nil
	}
	defer p.Close()
	if !pipeEnded(err) {
		return err
	}
	<-p.exited
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(string(p.stderr)), "\n"); line != "" {
		return &ExitError{Reason: line}
	}
	return &ExitError{Reason: p.status.String()}
}

func pipeEnded(err error) bool {
	_, broken := errors.AsType[*os.PathError](err)
	return broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const kept = 2048
	*h = append(*h, data[:min(len(data), kept-len(*h))]...)
	return len(data), nil
}

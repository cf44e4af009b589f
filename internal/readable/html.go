package readable

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/internal/office"
)

const (
	htmlTimeout = time.Minute
	// idleLifetime is how long a process waits for another page. Starting one takes as long as reading a page does.
	idleLifetime = time.Minute
	// A page with more bytes than this is large.
	largePage = 1 << 20

	maxSmallPages, maxLargePages = 4, 2
)

// HTMLProgram is the child process that reads HTML, a page at a time. There the
// heap measures that page alone, and a kill stops a conversion that nobody waits for.
var HTMLProgram = child.Program{Name: "html", Main: func(parent *child.Conn) error {
	for {
		var request htmlRequest
		if err := parent.Receive(&request); err != nil {
			return err
		}
		document, err := request.read()
		if err != nil {
			return err
		}
		if err := parent.Send(document); err != nil {
			return err
		}
	}
}}

type htmlRequest struct {
	Page []byte
	// Office is set when Page is a Word or PowerPoint file.
	Office bool
	Options
}

func (r htmlRequest) read() (Document, error) {
	if !r.Office {
		return readHTML(string(r.Page), r.Options)
	}
	page, err := office.ToHTML(r.Page)
	if err != nil {
		return Document{}, err
	}
	return readHTML(page, Options{Full: true})
}

// HTMLReader reads pages a few at a time, and queues the rest. The binary must give [HTMLProgram] to child.Dispatch.
type HTMLReader struct {
	// Large pages have their own slots, so that small ones never wait behind them.
	small, large slots

	mu     sync.Mutex
	idle   map[*child.Process]*time.Timer
	closed bool
}

// NewHTMLReader starts no process until it is needed.
func NewHTMLReader() *HTMLReader {
	return &HTMLReader{
		small: make(slots, min(runtime.NumCPU(), maxSmallPages)),
		large: make(slots, min(runtime.NumCPU(), maxLargePages)),
		idle:  map[*child.Process]*time.Timer{},
	}
}

// Read returns a page as Markdown.
func (r *HTMLReader) Read(ctx context.Context, page string, options Options) (Document, error) {
	document, err := r.read(ctx, htmlRequest{Page: []byte(page), Options: options})
	if exit, ok := errors.AsType[*child.ExitError](err); ok {
		err = fault.New(fault.Unreadable, "The HTML cannot be read: %w. Read its source instead, or take a snapshot of it in the browser.", exit)
	}
	return document, err
}

func (r *HTMLReader) read(ctx context.Context, request htmlRequest) (Document, error) {
	queue := r.small
	if len(request.Page) > largePage || request.Office {
		queue = r.large
	}
	if err := queue.acquire(ctx); err != nil {
		return Document{}, err
	}
	defer queue.release()
	ctx, cancel := context.WithTimeoutCause(ctx, htmlTimeout, fault.New(fault.Timeout, "The HTML took more than %v to read. Read its source instead.", htmlTimeout))
	defer cancel()

	process, err := r.take()
	if err != nil {
		return Document{}, fault.New(fault.Unavailable, "The HTML reader didn't start: %w. Try again.", err)
	}
	stop := context.AfterFunc(ctx, process.Close)
	var document Document
	if err = process.Send(request); err == nil {
		err = process.Receive(&document)
	}
	// Ending the process is the only way to free the memory of a large page at once.
	if stop() && err == nil && queue == r.small {
		r.keep(process)
	} else {
		process.Close()
	}
	if ctx.Err() != nil {
		return Document{}, context.Cause(ctx)
	}
	return document, err
}

// Close ends the idle processes. The others end with their pages.
func (r *HTMLReader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	for process := range r.idle {
		r.removeLocked(process)
		process.Close()
	}
}

func (r *HTMLReader) take() (*child.Process, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for process := range r.idle {
		r.removeLocked(process)
		if process.Alive() {
			return process, nil
		}
		process.Close()
	}
	// It outlives the request that started it.
	return HTMLProgram.Start(context.Background())
}

func (r *HTMLReader) keep(process *child.Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		process.Close()
		return
	}
	r.idle[process] = time.AfterFunc(idleLifetime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.idle[process] != nil {
			r.removeLocked(process)
			process.Close()
		}
	})
}

func (r *HTMLReader) removeLocked(process *child.Process) {
	r.idle[process].Stop()
	delete(r.idle, process)
}

// slots is a semaphore.
type slots chan struct{}

func (s slots) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s slots) release() { <-s }

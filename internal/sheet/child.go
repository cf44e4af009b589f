package sheet

import (
	"context"
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"golang.org/x/sync/semaphore"

	"spyglass/internal/child"
	"spyglass/internal/fault"
)

const (
	workbookTimeout = time.Minute
	maxHeapBytes    = 768 << 20
)

// readers bounds the workbooks that are read at once.
var readers = semaphore.NewWeighted(2)

// Program is the child process that reads a workbook. The library fills in every gap between cells,
// so a small file can take any amount of memory, and only a process of its own can be held to a limit.
var Program = child.Program{Name: "workbook", Main: func(parent *child.Conn) error {
	var data []byte
	if err := parent.Receive(&data); err != nil {
		return err
	}
	debug.SetMemoryLimit(maxHeapBytes * 3 / 4) // Garbage must not count against the limit.
	done := make(chan workbookReply, 1)
	go func() { done <- newWorkbookReply(readWorkbook(data)) }()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case reply := <-done:
			return parent.Send(reply)
		case <-tick:
			if metrics.Read(heap); heap[0].Value.Uint64() > maxHeapBytes {
				return parent.Send(newWorkbookReply(nil, fault.New(fault.TooLarge,
					"the workbook takes more than %d MB to read. Copy the table to a new workbook, or save it as CSV.", maxHeapBytes>>20)))
			}
		}
	}
}}

type workbookReply struct {
	Grids []Grid
	Code  fault.Code
	Error string
}

func newWorkbookReply(grids []Grid, err error) workbookReply {
	if err == nil {
		return workbookReply{Grids: grids}
	}
	if fault.CodeOf(err) == fault.Internal {
		err = damaged(err)
	}
	return workbookReply{Code: fault.CodeOf(err), Error: err.Error()}
}

func damaged(cause error) error {
	return invalid("the workbook is damaged (%.200s). Open it in a spreadsheet, and save it again.", cause)
}

func readInChild(ctx context.Context, data []byte) ([]Grid, error) {
	if err := readers.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer readers.Release(1)
	ctx, cancel := context.WithTimeoutCause(ctx, workbookTimeout,
		fault.New(fault.Timeout, "the workbook took more than %v to read. Save the table as CSV.", workbookTimeout))
	defer cancel()
	var reply workbookReply
	err := Program.Call(ctx, data, &reply)
	if exit, ok := errors.AsType[*child.ExitError](err); ok {
		return nil, damaged(exit)
	}
	if err == nil && reply.Error != "" {
		err = fault.New(reply.Code, "%s", reply.Error)
	}
	return reply.Grids, err
}

package script

import (
	"context"
	"errors"
	"time"

	"spyglass/internal/fault"
	"spyglass/openapi"
)

const (
	followInterval = 200 * time.Millisecond
	// outageTimeout is how long a batch is followed while its server or database is down.
	outageTimeout = 2 * time.Minute
)

// BatchFollower polls a server for a batch's items, and delivers each as soon as it and those before it have ended.
type BatchFollower struct {
	Client *openapi.Client
	// Batch is the latest state that the server gave.
	Batch Batch
	// Delivered counts the items that OnItem has accepted.
	Delivered int

	// OnItem may be nil, and then no item is fetched.
	OnItem func(Item) error
	// OnProgress is called after each poll.
	OnProgress func(batch Batch, reachable bool)
}

// Follow returns once every item is delivered. When ctx ends it cancels the batch, and still delivers all of it.
func (f *BatchFollower) Follow(ctx context.Context) error {
	cancelled := ctx.Done()
	for answered := time.Now(); f.Delivered < f.Batch.Total; {
		select {
		case <-time.After(followInterval):
		case <-cancelled:
			cancelled = nil // The polls for the items that are still stopping keep their pace.
		}
		operation := "script_batch_get"
		if ctx.Err() != nil {
			operation = "script_batch_cancel"
		}
		err := f.poll(context.WithoutCancel(ctx), operation)
		problem, _ := errors.AsType[*openapi.Problem](err)
		unavailable := problem != nil && problem.Code == string(fault.Unavailable)
		if err == nil {
			answered = time.Now()
		} else if !unavailable || ctx.Err() != nil || time.Since(answered) >= outageTimeout {
			return err
		}
		f.OnProgress(f.Batch, err == nil)
	}
	return nil
}

// poll delivers no more items than the batch counts as ended, so that Batch is final when the last is delivered.
func (f *BatchFollower) poll(ctx context.Context, operation string) error {
	batch, err := openapi.CallFor[Batch](ctx, f.Client, operation, map[string]any{"batch_id": f.Batch.ID})
	if err != nil {
		return err
	}
	f.Batch = batch
	if f.OnItem == nil {
		f.Delivered = batch.Ended()
	}
	for f.Delivered < batch.Ended() {
		page, err := openapi.CallFor[struct{ Items []Item }](ctx, f.Client, "script_batch_results",
			map[string]any{"batch_id": batch.ID, "after": f.Delivered, "limit": min(batch.Ended()-f.Delivered, 100)})
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if !item.Status.Ended() {
				return nil
			}
			if err := f.OnItem(item); err != nil {
				return err
			}
			f.Delivered++
		}
	}
	return nil
}

package script

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
)

// toRetry selects the items of batch $1 that failed, or have the status $2.
const toRetry = `batch_id = $1 AND status IN ('failed', $2)`

// RetryFailed queues a finished batch's failed items again, and if asked its cancelled ones. They stay in
// their batch, so that its results are whole and no second retry repeats an item that has since completed.
// They run the script as it is saved now, since fixing it is the usual reason to retry.
func (b *Batches) RetryFailed(ctx context.Context, id string, cancelledToo bool) (batch Batch, err error) {
	also := string(jobs.Failed)
	if cancelledToo {
		also = string(jobs.Cancelled)
	}
	var items []Item
	err = b.db.Read(ctx, func(tx *jobs.Tx) error {
		if batch, err = readRetryable(tx, id, cancelledToo); err != nil {
			return err
		}
		items, err = jobs.Query(tx, func(item *Item) []any { return []any{&item.Number, jobs.JSON(&item.Params)} },
			`SELECT number, params FROM batch_items WHERE `+toRetry+` ORDER BY number`, id, also)
		return err
	})
	if err != nil {
		return Batch{}, err
	}
	plan := BatchPlan{Script: batch.Script, Login: batch.Login}
	for _, item := range items {
		plan.Params, plan.Places = append(plan.Params, item.Params), append(plan.Places, fmt.Sprintf("item %d", item.Number))
	}
	script, err := b.check(ctx, plan)
	if err != nil {
		return Batch{}, err
	}
	err = b.db.Write(ctx, func(tx *jobs.Tx) error {
		if _, err := lockBatch(tx, id); err != nil {
			return err
		}
		if batch, err = readRetryable(tx, id, cancelledToo); err != nil {
			return err
		}
		if err := b.reopen(tx, batch, script, also); err != nil {
			return err
		}
		batch, err = readBatch(tx, id)
		return err
	})
	if err == nil {
		b.library.countRuns(ctx, script.Name, batch.Queued)
	}
	return batch, err
}

func readRetryable(tx *jobs.Tx, id string, cancelledToo bool) (Batch, error) {
	batch, err := readBatch(tx, id)
	switch {
	case err != nil:
		return batch, err
	case batch.Ended() < batch.Total:
		return batch, fault.New(fault.Conflict, "%s has not finished. Wait for its end, or cancel it, and then retry.", id)
	case batch.Failed > 0, cancelledToo && batch.Cancelled > 0:
		return batch, nil
	case batch.Cancelled > 0:
		return batch, fault.New(fault.Conflict, "no item of %s failed, but %d were cancelled. To run those, set the option to include cancelled items.", id, batch.Cancelled)
	}
	return batch, fault.New(fault.Conflict, "every item of %s completed, so there is nothing to run again.", id)
}

func (b *Batches) reopen(tx *jobs.Tx, batch Batch, script Script, also string) error {
	definition, err := json.Marshal(pin(script))
	if err != nil {
		return err
	}
	err = tx.Exec(`UPDATE batch_items SET status = 'queued', outcome = '{}', size = LENGTH(params), earlier_attempts = attempts WHERE `+toRetry, batch.ID, also)
	if err != nil {
		return err
	}
	err = tx.Exec(`
		UPDATE batches SET failed = 0, cancelling = FALSE, released = 0, version = $2, script = $3, changed_at = $4,
			cancelled = (SELECT COUNT(*) FROM batch_items WHERE batch_id = $1 AND status = 'cancelled')
		WHERE id = $1`, batch.ID, script.Version, string(definition), time.Now().UnixMilli())
	if err != nil {
		return err
	}
	return b.release(tx, batch.ID, 0, batch.Concurrency)
}

package script

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// maxBatchItems is how many sets of parameters one batch takes.
const maxBatchItems = 10_000

// Batch is one script, run once for each of many sets of parameters.
type Batch struct {
	ID          string      `json:"batch_id"`
	Script      string      `json:"script"`
	Version     int         `json:"version" doc:"The script's version when the batch began, or was last retried. Other saves don't change the batch."`
	Status      jobs.Status `json:"status" enum:"queued,running,completed,cancelled" doc:"completed means that every item has ended, also if some failed."`
	Login       string      `json:"login,omitempty" doc:"The saved login that each item starts with."`
	Concurrency int         `json:"concurrency"`
	Retries     int         `json:"retries"`
	Total       int         `json:"total"`
	Queued      int         `json:"queued"`
	Running     int         `json:"running"`
	Completed   int         `json:"completed"`
	Failed      int         `json:"failed"`
	Cancelled   int         `json:"cancelled"`
	CreatedAt   time.Time   `json:"created_at"`
	FinishedAt  time.Time   `json:"finished_at,omitzero" required:"false" doc:"Absent until every item has ended."`
}

// Ended is how many items will not run again.
func (b Batch) Ended() int { return b.Completed + b.Failed + b.Cancelled }

// BatchPlan is what to run, and how.
type BatchPlan struct {
	Script string
	Params []map[string]any
	// Places names where each set came from, for errors. Without it they are numbered.
	Places []string
	// Login names the saved login that each item starts with.
	Login string
	// Concurrency bounds the items that run at once, over all workers.
	Concurrency int
	// Retries is how often an item that failed or was interrupted is run again.
	Retries int
}

// Batches runs batches on whichever processes share its database.
type Batches struct {
	healed  healedScripts
	library *Library
	db      *jobs.DB
	queue   *jobs.Queue
}

// NewBatches registers with db. This process runs up to concurrency items at once.
func NewBatches(library *Library, db *jobs.DB, concurrency int) *Batches {
	b := &Batches{library: library, db: db}
	b.queue = db.Register(jobs.Kind{
		Name:        "batch",
		Concurrency: concurrency,
		Migrations:  batchMigrations,
		Work:        b.work,
		Interrupted: b.interrupted,
		Prune:       pruneBatches,
	})
	return b
}

// Start checks every set of parameters, and only then queues the batch.
func (b *Batches) Start(ctx context.Context, plan BatchPlan) (Batch, error) {
	script, err := b.check(ctx, plan)
	if err != nil {
		return Batch{}, err
	}
	id := "batch-" + strings.ToLower(rand.Text()[:12])
	var batch Batch
	err = b.db.Write(ctx, func(tx *jobs.Tx) error {
		if err := insertBatch(tx, id, script, plan); err != nil {
			return err
		}
		if err := b.release(tx, id, 0, plan.Concurrency); err != nil {
			return err
		}
		batch, err = readBatch(tx, id)
		return err
	})
	if err == nil {
		b.library.countRuns(ctx, script.Name, batch.Total)
	}
	return batch, err
}

// check returns the plan's script, if it can run with its login and every set of parameters.
func (b *Batches) check(ctx context.Context, plan BatchPlan) (Script, error) {
	script, err := b.library.Get(ctx, plan.Script)
	if err != nil {
		return Script{}, err
	}
	if err := script.CheckEach(plan.Params, plan.place); err != nil {
		return Script{}, err
	}
	if err := asFault(openapi.Login{API: b.library.api, Name: plan.Login}.Check(ctx)); err != nil {
		return Script{}, err
	}
	for i, params := range plan.Params {
		bound, _ := script.Bind(params) // It was checked above.
		if _, err := b.library.uploads(ctx, script, params, bound); err != nil {
			return Script{}, fmt.Errorf("%s: %w", plan.place(i), err)
		}
	}
	// A person may have edited the file, and one syntax error is better than thousands.
	return script, b.library.Check(ctx, script)
}

func (p BatchPlan) place(index int) string {
	if p.Places != nil {
		return p.Places[index]
	}
	return fmt.Sprintf("item %d", index+1)
}

// release gives the queue the next count items that wait, from the one past after.
func (b *Batches) release(tx *jobs.Tx, id string, after, count int) error {
	numbers, err := jobs.Query(tx, func(number *int) []any { return []any{number} },
		`SELECT number FROM batch_items WHERE batch_id = $1 AND status = 'queued' AND number > $2 ORDER BY number LIMIT $3`, id, after, count)
	if err != nil || len(numbers) == 0 {
		return err
	}
	for _, number := range numbers {
		if err := b.queue.Add(tx, itemKey{id, number}.String()); err != nil {
			return err
		}
	}
	return tx.Exec(`UPDATE batches SET released = $2 WHERE id = $1`, id, numbers[len(numbers)-1])
}

// CheckEach checks a batch's sets of parameters. Its error names the first bad one by place.
func (s Script) CheckEach(sets []map[string]any, place func(index int) string) error {
	if len(sets) == 0 {
		return fault.New(fault.InvalidArgument, "the batch is empty. Give one set of parameters for each run.")
	}
	if len(sets) > maxBatchItems {
		return fault.New(fault.TooLarge, "a batch takes %d sets of parameters at most, and this has %d. Split it.", maxBatchItems, len(sets))
	}
	var first error
	bad := 0
	for i, params := range sets {
		if _, err := s.Bind(params); err != nil {
			if bad++; bad == 1 {
				first = fmt.Errorf("%s: %w", place(i), err)
			}
		}
	}
	switch bad {
	case 0:
		return nil
	case 1:
		return fault.New(fault.InvalidArgument, "%w Nothing was run.", first)
	}
	return fault.New(fault.InvalidArgument, "%w In all, %d of %d are wrong. Nothing was run.", first, bad, len(sets))
}

// Get returns a batch as soon as it has finished, or as it is after wait.
func (b *Batches) Get(ctx context.Context, id string, wait time.Duration) (batch Batch, err error) {
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err = b.db.Wait(waiting, func(tx *jobs.Tx) (bool, error) {
		batch, err = readBatch(tx, id)
		return batch.Ended() == batch.Total, err
	})
	if errors.Is(err, context.DeadlineExceeded) && fault.CodeOf(err) != fault.Unavailable {
		return batch, nil
	}
	return batch, err
}

// Declared returns a batch, and the parameters of the script that it runs.
func (b *Batches) Declared(ctx context.Context, id string) (batch Batch, declared []Parameter, err error) {
	var script Script
	err = b.db.Read(ctx, func(tx *jobs.Tx) error {
		if batch, err = readBatch(tx, id); err != nil {
			return err
		}
		script, err = readBatchScript(tx, id)
		return err
	})
	return batch, script.Parameters, err
}

// List returns the batches that are older than the one named by after, or the latest, newest first.
func (b *Batches) List(ctx context.Context, after string, unfinished bool, limit int) (batches []Batch, err error) {
	if !b.db.Exists() {
		return []Batch{}, nil
	}
	err = b.db.Read(ctx, func(tx *jobs.Tx) error {
		from := int64(math.MaxInt64)
		if after != "" {
			last, err := readBatch(tx, after)
			if err != nil {
				return err
			}
			from = last.CreatedAt.UnixMilli()
		}
		batches, err = queryBatches(tx, `WHERE (created_at < $1 OR created_at = $1 AND id > $2) AND (NOT $3 OR completed + failed + cancelled < total)
			ORDER BY created_at DESC, id LIMIT $4`, from, after, unfinished, limit)
		return err
	})
	return batches, err
}

// Unfinished counts the items of all batches that are queued or running.
func (b *Batches) Unfinished(ctx context.Context) (count int, err error) {
	if !b.db.Exists() {
		return 0, nil
	}
	err = b.db.Read(ctx, func(tx *jobs.Tx) error {
		return tx.QueryRow(`SELECT COALESCE(SUM(total - completed - failed - cancelled), 0) FROM batches`).Scan(&count)
	})
	return count, err
}

// Results returns up to limit items in input order, from the one past after, and
// fewer when they are large. An empty status takes them all. Their secret parameters are hidden.
func (b *Batches) Results(ctx context.Context, id string, status jobs.Status, after, limit int) (items []Item, more bool, err error) {
	err = b.db.Read(ctx, func(tx *jobs.Tx) error {
		if _, err := readBatch(tx, id); err != nil {
			return err
		}
		script, err := readBatchScript(tx, id)
		if err != nil {
			return err
		}
		items, more, err = readItems(tx, id, status, after, limit)
		names := script.SecretNames()
		for i, item := range items {
			items[i].Params = secret.InParams(item.Params, names, nil).Shown
		}
		return err
	})
	return items, more, err
}

// Cancel drops the items that wait and stops those that run. Results so far are kept.
func (b *Batches) Cancel(ctx context.Context, id string) (Batch, error) {
	var before Batch
	err := b.db.Write(ctx, func(tx *jobs.Tx) (err error) {
		before, err = b.cancel(tx, id)
		return err
	})
	if err != nil {
		return Batch{}, err
	}
	if before.Queued > 0 {
		b.library.countRuns(ctx, before.Script, -before.Queued) // They were counted as the batch began.
	}
	// A live worker stops well within this, so the reply usually has the final counts.
	return b.Get(ctx, id, 2*time.Second)
}

// cancel returns the batch as it was, unless that was cancelled already.
func (b *Batches) cancel(tx *jobs.Tx, id string) (before Batch, err error) {
	state, err := lockBatch(tx, id)
	if err != nil || state.cancelling {
		return before, err
	}
	released, err := jobs.Query(tx, func(number *int) []any { return []any{number} },
		`SELECT number FROM batch_items WHERE batch_id = $1 AND status IN ('queued', 'running') AND number <= $2`, id, state.released)
	if err != nil || len(released) == 0 {
		return before, err
	}
	if before, err = readBatch(tx, id); err != nil {
		return before, err
	}
	for _, number := range released {
		key := itemKey{id, number}
		running, err := b.queue.Cancel(tx, key.String())
		if err == nil && !running {
			err = endItem(tx, key, jobs.Cancelled, Outcome{})
		}
		if err != nil {
			return before, err
		}
	}
	return before, cancelUnreleased(tx, id, state.released)
}

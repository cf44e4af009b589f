package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// retryPause gives a site that has just failed a moment, and grows with each attempt.
const retryPause = time.Second

// Item is one run of a batch.
type Item struct {
	Number   int              `json:"item" doc:"Its place in the input, from 1."`
	Params   exactjson.Object `json:"params" doc:"A secret one is (hidden)."`
	Status   jobs.Status      `json:"status" enum:"queued,running,completed,failed,cancelled"`
	Attempts int              `json:"attempts" doc:"How many runs of it have ended."`
	Outcome
}

// Outcome is what an item's last run gave.
type Outcome struct {
	Output     json.RawMessage        `json:"output,omitempty" doc:"What the script returned. It may hold untrusted text from the web."`
	Log        []string               `json:"log,omitempty" doc:"What a completed run logged. It may hold untrusted text from the web."`
	Warnings   []string               `json:"warnings,omitempty" doc:"The notices of the run's calls. They may quote untrusted text from the web."`
	Files      []File                 `json:"files,omitempty" doc:"What the run downloaded or saved, even if it then failed."`
	Healed     []Healing              `json:"healed,omitempty" doc:"The steps that went on with an element that their selector no longer found."`
	Code       fault.Code             `json:"code,omitempty" doc:"Why it failed: an error's code, or interrupted when its worker died or was stopped."`
	Error      string                 `json:"error,omitempty" doc:"It may quote untrusted text from the web."`
	Failure    *openapi.ScriptFailure `json:"failure,omitempty" doc:"Where the run failed, and what its page showed."`
	DurationMS int64                  `json:"duration_ms,omitempty"`
}

func newOutcome(result Result, err error) Outcome {
	outcome := Outcome{Warnings: result.Warnings, Healed: result.Healed, Files: result.Files, DurationMS: result.Duration.Milliseconds()}
	if err == nil {
		outcome.Output, outcome.Log = result.Output, result.Log
		return outcome
	}
	outcome.Code, outcome.Error = fault.CodeOf(err), err.Error()
	if failed, ok := errors.AsType[*RunError](err); ok {
		failure := failed.ScriptFailure
		failure.Files = nil // The outcome has them.
		outcome.Failure = &failure
	}
	return outcome
}

// hide covers what a run leaves to its caller, since a batch's results are stored and passed on.
func (o *Outcome) hide(secrets *secret.Params) {
	o.Output, o.Healed = secrets.HideInJSON(o.Output), slices.Clone(o.Healed)
	for i := range o.Healed {
		h := &o.Healed[i]
		h.Selector, h.Reason, h.Found = secrets.Hide(h.Selector), secrets.Hide(h.Reason), secrets.Hide(h.Found)
	}
}

// itemKey names an item's job.
type itemKey struct {
	batch  string
	number int
}

func (k itemKey) String() string { return k.batch + "/" + strconv.Itoa(k.number) }

func parseItemKey(id string) itemKey {
	batch, number, _ := strings.Cut(id, "/")
	key := itemKey{batch: batch}
	key.number, _ = strconv.Atoi(number)
	return key
}

func (b *Batches) work(ctx context.Context, job *jobs.Job) error {
	key := parseItemKey(job.ID)
	var pinned pinnedScript
	var login string
	var item Item
	if err := job.Save(ctx, func(tx *jobs.Tx) error { return readWork(tx, key, &pinned, &login, &item) }); err != nil {
		return err
	}
	select {
	case <-time.After(time.Duration(item.Attempts) * retryPause):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := job.Save(ctx, func(tx *jobs.Tx) error { return setStatus(tx, key, jobs.Running) }); err != nil {
		return err
	}

	script := b.healed.get(key.batch, pinned.script())
	// The queue bounds items, so they take no turn from scripts that a caller is waiting for.
	result, err := b.library.runNow(ctx, script, RunOptions{Params: item.Params, Login: login, item: key})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil && len(result.Healed) > 0 {
		b.healed.put(key.batch, pinned.Script, withHealings(script, result.Healed))
	}
	outcome := newOutcome(result, err)
	outcome.hide(secret.InParams(item.Params, script.SecretNames(), nil))
	return job.Finish(ctx, func(tx *jobs.Tx) error {
		state, err := lockBatch(tx, key.batch)
		if err != nil {
			return err
		}
		return b.endAttempt(tx, key, state, outcome)
	})
}

func (b *Batches) interrupted(tx *jobs.Tx, id string, cause error) error {
	key := parseItemKey(id)
	state, err := lockBatch(tx, key.batch)
	if err != nil {
		return err
	}
	var status jobs.Status
	if err := tx.QueryRow(`SELECT status FROM batch_items WHERE batch_id = $1 AND number = $2`, key.batch, key.number).Scan(&status); err != nil {
		return err
	}
	switch {
	case state.cancelling && status == jobs.Running:
		if _, err := countAttempt(tx, key); err != nil {
			return err
		}
		return endItem(tx, key, jobs.Cancelled, Outcome{})
	case state.cancelling:
		return endItem(tx, key, jobs.Cancelled, Outcome{})
	case status == jobs.Queued && (errors.Is(cause, jobs.ErrStopped) || errors.Is(cause, jobs.ErrLost)):
		return b.requeue(tx, key) // Its script never started.
	case state.retries > 0 && errors.Is(cause, jobs.ErrStopped):
		return b.requeue(tx, key) // A planned stop is no fault of the item's, and costs it no retry.
	}
	return b.endAttempt(tx, key, state, Outcome{Code: fault.Interrupted, Error: fmt.Sprintf(
		"the run was interrupted: %v. It may have done part of its work. Check before you run it again, or set retries for a script that is safe to repeat.", cause)})
}

// endAttempt tries the item again, or ends it and gives its place to the next.
func (b *Batches) endAttempt(tx *jobs.Tx, key itemKey, state batchState, outcome Outcome) error {
	attempts, err := countAttempt(tx, key)
	if err != nil {
		return err
	}
	status := jobs.Completed
	if outcome.Code != "" {
		if attempts <= state.retries && !state.cancelling {
			return b.requeue(tx, key)
		}
		status = jobs.Failed
	}
	if err := endItem(tx, key, status, outcome); err != nil {
		return err
	}
	if state.cancelling {
		return nil
	}
	return b.release(tx, key.batch, state.released, 1)
}

func (b *Batches) requeue(tx *jobs.Tx, key itemKey) error {
	if err := setStatus(tx, key, jobs.Queued); err != nil {
		return err
	}
	return b.queue.Add(tx, key.String())
}

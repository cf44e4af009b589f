package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
)

// work does a run in this process.
func (r *Runs) work(ctx context.Context, job *jobs.Job) error {
	var run Run
	var request Request
	err := job.Save(ctx, func(tx *jobs.Tx) (err error) {
		if run, err = r.store.lock(tx, job.ID); err == nil {
			request, err = r.store.request(tx, job.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	goal, err := newGoal(request, &run, r.api, r.stream)
	if err != nil {
		return err
	}
	run.Status, run.StartedAt, run.Model = jobs.Running, time.Now(), r.options.Model.Model().ID
	journal := &journal{runs: r, job: job, run: &run}
	if err := job.Save(ctx, journal.write(nil)); err != nil {
		return err
	}
	r.stream.Publish(changedEvent(&run))

	loop := &loop{model: r.options.Model, api: r.api, stream: r.stream, journal: journal, request: request, run: &run, goal: goal}
	if err = loop.work(ctx, r.options.MaxRuntime); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	run.end(err)
	return journal.end(ctx)
}

// interrupted records the end of a run whose worker stopped. The run is never retried, since it may have had effects, such as a purchase.
func (r *Runs) interrupted(tx *jobs.Tx, id string, cause error) error {
	run, err := r.store.lock(tx, id)
	if err != nil {
		return err
	}
	run.end(cause)
	tx.AfterCommit(func() { r.stream.Publish(changedEvent(&run)) })
	return r.store.update(tx, run)
}

func (r *Run) end(cause error) {
	_, isSentence := errors.AsType[*fault.Error](cause)
	switch {
	case cause == nil:
		r.Status = jobs.Completed
	case errors.Is(cause, jobs.ErrCancelled):
		r.Status, r.Success = jobs.Cancelled, false
	case errors.Is(cause, jobs.ErrLost), errors.Is(cause, jobs.ErrStopped):
		r.Status, r.Success = jobs.Failed, false
		r.Error = fmt.Sprintf("The run was interrupted: %v. It is not repeated, as it may have acted already. Check its steps before you start it again.", cause)
	case isSentence:
		r.Status, r.Success, r.Error = jobs.Failed, false, cause.Error()
	default:
		r.Status, r.Success, r.Error = jobs.Failed, false, fmt.Sprintf("The run stopped: %s.", strings.TrimSuffix(cause.Error(), "."))
	}
}

func (r *Runs) prune(tx *jobs.Tx, before time.Time) error {
	pruneTranscripts(r.options.TranscriptDir, before)
	return r.store.prune(tx, before)
}

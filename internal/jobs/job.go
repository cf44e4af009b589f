package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"spyglass/internal/fault"
)

// Why a job ended early.
var (
	ErrCancelled = errors.New("it was cancelled")
	ErrStopped   = errors.New("the process that ran it was told to stop")
	ErrLost      = errors.New("the process that ran it died or lost the database")
)

var errUnfinished = errors.New("it ended without a result")

const retryInterval = 250 * time.Millisecond

// Job is one piece of work that this process holds.
type Job struct {
	// ID is what was given to [Queue.Add].
	ID string

	db       *DB
	riverID  int64
	finished bool
}

// Save is [DB.Write] that waits out an outage, so write may run more than once, even
// after it has committed. It returns [ErrLost] if the job was given up for dead.
func (j *Job) Save(ctx context.Context, write func(*Tx) error) error {
	return j.whileHeld(ctx, write, `UPDATE unfinished SET beats = beats + 1 WHERE river_id = $1`)
}

// Finish is the last [Job.Save]. It ends the job, and commits at most once.
func (j *Job) Finish(ctx context.Context, write func(*Tx) error) error {
	err := j.whileHeld(ctx, write, `DELETE FROM unfinished WHERE river_id = $1`)
	j.finished = j.finished || err == nil
	return err
}

// whileHeld commits write only if hold finds the job's row. Every transaction takes
// the owner's rows first and that one last, so that none deadlock.
func (j *Job) whileHeld(ctx context.Context, write func(*Tx) error, hold string) error {
	for {
		err := j.db.Write(ctx, func(tx *Tx) error {
			if err := write(tx); err != nil {
				return err
			}
			held, err := tx.Change(hold, j.riverID)
			if err == nil && !held {
				return ErrLost
			}
			return err
		})
		if fault.CodeOf(err) != fault.Unavailable {
			return err
		}
		select {
		case <-time.After(retryInterval):
		case <-j.db.halted.Done():
			return err
		}
	}
}

// work is River's worker for every queue.
func (db *DB) work(riverCtx context.Context, fetched *river.Job[ticket]) error {
	queue := db.queues[fetched.Queue]
	job := &Job{ID: fetched.Args.ID, db: db, riverID: fetched.ID}
	db.held.Store(job.riverID, true)
	defer db.held.Delete(job.riverID)
	if db.stopping.Err() != nil || db.resting.Load() {
		return job.Finish(riverCtx, func(tx *Tx) error { return queue.Add(tx, job.ID) })
	}
	// The first heartbeat claims the job, and fails if it was cancelled on its way here.
	if err := job.Save(riverCtx, func(*Tx) error { return nil }); err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(context.WithoutCancel(riverCtx))
	defer cancel(nil)
	defer context.AfterFunc(riverCtx, func() { cancel(ErrCancelled) })()
	defer context.AfterFunc(db.halted, func() { cancel(ErrStopped) })()
	defer job.keepAlive(ctx, cancel)()

	cause := job.run(ctx, queue.kind.Work)
	if job.finished {
		return nil
	}
	if errors.Is(cause, context.Canceled) && ctx.Err() != nil {
		cause = context.Cause(ctx)
	}
	db.log(slog.LevelDebug, "%s %s was interrupted: %v", queue.kind.Name, job.ID, cause)
	return job.Finish(ctx, func(tx *Tx) error { return queue.kind.Interrupted(tx, job.ID, cause) })
}

// run does the work, and returns the cause to record if the job did not finish.
func (j *Job) run(ctx context.Context, work func(context.Context, *Job) error) (cause error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			j.db.log(slog.LevelError, "job %s panicked: %v\n%s", j.ID, panicked, debug.Stack())
			cause = fmt.Errorf("it met a bug in Spyglass: %v", panicked)
		}
	}()
	if err := work(ctx, j); err != nil {
		return err
	}
	return errUnfinished
}

// keepAlive beats until stop is called. It also catches a cancellation that River
// missed, which happens while its listener reconnects.
func (j *Job) keepAlive(ctx context.Context, cancel context.CancelCauseFunc) (stop func()) {
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(j.db.heartbeat):
			}
			var cancelled bool
			err := j.db.transact(ctx, nil, func(tx *Tx) error {
				return tx.QueryRow(`UPDATE unfinished SET beats = beats + 1 WHERE river_id = $1 RETURNING cancelled`, j.riverID).Scan(&cancelled)
			})
			switch {
			case errors.Is(err, sql.ErrNoRows):
				cancel(ErrLost)
			case cancelled:
				cancel(ErrCancelled)
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
	}
}

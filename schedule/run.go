package schedule

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// releaseRuns queues a run of each schedule that is due, and whose last run has ended.
func (s *Schedules) releaseRuns(ctx context.Context) (time.Time, error) {
	return s.release(ctx, `
		SELECT name, '', next_at FROM schedules
		WHERE next_at > 0 AND NOT EXISTS (SELECT 1 FROM schedule_runs WHERE schedule = name AND active)
		ORDER BY next_at`,
		func(tx *jobs.Tx, due dueRow) error {
			row, err := lockSchedule(tx, due.key.schedule)
			if err != nil || row == nil || row.nextAt != due.at {
				return err
			}
			if active, err := activeRun(tx, row.name); active != nil || err != nil {
				return err
			}
			if err := row.advance(fromMillis(due.at)); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
			return s.queueRun(tx, row, ByCron, fromMillis(due.at))
		})
}

// dueRow is a schedule or a message, and its time.
type dueRow struct {
	key runKey
	at  int64
}

// release calls claim for each row of a query whose time has come, and returns the time of the next.
// Another process may have been quicker, so claim must look again under the schedule's lock.
func (s *Schedules) release(ctx context.Context, query string, claim func(*jobs.Tx, dueRow) error) (next time.Time, err error) {
	var rows []dueRow
	err = s.db.Read(ctx, func(tx *jobs.Tx) (err error) {
		rows, err = jobs.Query(tx, func(r *dueRow) []any { return []any{&r.key.schedule, &r.key.id, &r.at} }, query+` LIMIT 100`)
		return err
	})
	for _, row := range rows {
		if next = fromMillis(row.at); next.After(time.Now()) || ctx.Err() != nil || fault.CodeOf(err) == fault.Unavailable {
			break
		}
		err = errors.Join(err, s.db.Write(ctx, func(tx *jobs.Tx) error { return claim(tx, row) }))
	}
	return next, err
}

// advance moves the next run past both last and the present, so all the times that were missed make one run.
func (r *scheduleRow) advance(last time.Time) error {
	calendar, err := newCalendar(r.Cron, r.Timezone)
	if err == nil {
		r.nextAt = toMillis(calendar.next(last, now()))
	}
	return err
}

func (s *Schedules) queueRun(tx *jobs.Tx, row *scheduleRow, trigger Trigger, due time.Time) error {
	row.Runs++
	key, err := insertRun(tx, row.name, ScheduledRun{Number: row.Runs, Script: row.Script, Trigger: trigger, Status: jobs.Queued, DueAt: due})
	if err != nil {
		return err
	}
	if err := row.save(tx); err != nil {
		return err
	}
	return s.runs.Add(tx, key.String())
}

// run is a run's job. It reads the definition as it begins, so an edit holds for a run that was waiting.
func (s *Schedules) run(ctx context.Context, job *jobs.Job) error {
	var started *scheduleRow
	err := job.Save(ctx, withRun(job.ID, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
		if row == nil || row.Paused && run.Trigger == ByCron {
			started = nil
			return nil
		}
		started = row
		return begin(tx, row, run)
	}))
	if err != nil {
		return err
	}
	if started == nil {
		return job.Finish(ctx, withRun(job.ID, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
			return s.cancel(tx, row, run, "the schedule was paused before it began.")
		}))
	}

	started.addPrivate(s.options.SecretNames(ctx, started.Script))
	started.secrets().HideIn(&s.stream.Secrets)
	result, failure := call[Result](asSchedule(ctx, started.name), s.api, "script_run", started.arguments(map[string]any{"params": map[string]any(started.Params)}))
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	// The browser may have seen one in a password field, whatever it is called.
	secrets := secret.InParams(started.Params, started.Private, &s.stream.Secrets)
	outcome := newOutcome(result, failure, secrets)
	return job.Finish(ctx, withRun(job.ID, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
		if row != nil {
			row.addPrivate(secrets.Whole)
		}
		return s.end(tx, row, run, outcome)
	}))
}

func begin(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
	run.Status, run.Script, run.StartedAt = jobs.Running, row.Script, now()
	// A run that has waited in the queue stands for the times that passed meanwhile.
	if run.Trigger == ByCron && row.nextAt > 0 && row.nextAt <= toMillis(run.StartedAt) {
		if err := row.advance(fromMillis(row.nextAt)); err != nil {
			return err
		}
		if err := row.save(tx); err != nil {
			return err
		}
	}
	return run.save(tx)
}

func (s *Schedules) runInterrupted(tx *jobs.Tx, id string, cause error) error {
	return withRun(id, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
		switch {
		case row == nil:
			return s.cancel(tx, nil, run, "the schedule was deleted.")
		case run.Status == jobs.Queued && (errors.Is(cause, jobs.ErrStopped) || errors.Is(cause, jobs.ErrLost)):
			return s.runs.Add(tx, id) // Its script never started.
		}
		return s.end(tx, row, run, outcome{code: fault.Interrupted, detail: fmt.Sprintf(
			"the run was interrupted: %v. It may have done part of its work, and is not repeated.", cause)})
	})(tx)
}

// outcome is how a script ended, with its passwords hidden.
type outcome struct {
	Result
	code   fault.Code
	detail string
}

func newOutcome(result Result, failure error, secrets *secret.Params) outcome {
	ended := outcome{Result: result}
	if failure != nil {
		ended.code, ended.detail = fault.Internal, secret.Scrub(secrets.Hide(failure.Error()))
	}
	if problem, ok := errors.AsType[*openapi.Problem](failure); ok {
		ended.code = fault.Code(problem.Code)
		if problem.Script != nil {
			where := *problem.Script
			ended.Files, where.Files = where.Files, nil
			where.URL, where.Call = secret.Scrub(where.URL), secret.Scrub(where.Call)
			ended.Failure = &where
		}
	}
	secrets.Apply(&ended.Result)
	ended.Output = secrets.HideInJSON(ended.Output)
	return ended
}

// end records how a run's script ended, and hands the run to a repair or closes it.
func (s *Schedules) end(tx *jobs.Tx, row *scheduleRow, run *runRow, ended outcome) error {
	run.Status, run.FinishedAt, run.Code, run.Error, run.Result = jobs.Completed, now(), ended.code, ended.detail, ended.Result
	if run.Code != "" {
		run.Status = jobs.Failed
	}
	label := string(run.Status)
	if run.Code == fault.Interrupted {
		label = string(run.Code)
	}
	s.announce(tx, activity.ScheduleRan, run, "scheduled run", label, run.Error)
	if row == nil {
		return s.close(tx, nil, run, "")
	}
	if err := run.saveResult(tx); err != nil {
		return err
	}

	if run.Status == jobs.Completed {
		digest, recovered := digestOf(run.Output), row.Failures > 0
		run.Changed = cmp.Or(row.OutputDigest, digest) != digest
		row.OutputDigest, row.Failures, row.FailureTold, row.RepairTried = digest, 0, false, false
		return s.close(tx, row, run, successType(row, run, recovered))
	}
	row.Failures++
	if !row.wantsRepair(run) || row.RepairTried || !repairable(run.ScheduledRun) {
		return s.close(tx, row, run, failureType(row, run))
	}
	// The run stays active, which holds back the next.
	row.RepairTried, run.Repair = true, &RepairAttempt{Status: jobs.Queued}
	if err := errors.Join(row.save(tx), run.save(tx)); err != nil {
		return err
	}
	return s.repairs.Add(tx, run.key.String())
}

func (s *Schedules) cancel(tx *jobs.Tx, row *scheduleRow, run *runRow, why string) error {
	run.Status, run.FinishedAt, run.Error = jobs.Cancelled, now(), why
	s.announce(tx, activity.ScheduleRan, run, "scheduled run", string(jobs.Cancelled), "")
	return s.close(tx, row, run, "")
}

// close lets the next run start, and sends a message unless messageType is empty. row is nil if the schedule was deleted.
func (s *Schedules) close(tx *jobs.Tx, row *scheduleRow, run *runRow, messageType string) error {
	s.runs.Wake(tx)
	if row == nil {
		return run.delete(tx)
	}
	if messageType != "" && row.Webhook != "" {
		// After "repaired", another failure is news.
		row.FailureTold = messageType == typeFailed && (run.Repair == nil || run.Repair.Status != jobs.Completed)
		if err := s.queueMessage(tx, row, run, messageType); err != nil {
			return err
		}
	}
	run.active = false
	if err := errors.Join(row.save(tx), run.save(tx)); err != nil {
		return err
	}
	return pruneRuns(tx, row)
}

// digestOf is the same for outputs that differ only in the order of an object's keys.
func digestOf(output json.RawMessage) string {
	var value any
	_ = exactjson.Unmarshal(output, &value) // No output counts as null.
	sorted, _ := json.Marshal(value)
	return fmt.Sprintf("%x", sha256.Sum256(sorted))
}

func asSchedule(ctx context.Context, name string) context.Context {
	return openapi.WithCaller(ctx, openapi.Caller{Kind: openapi.BySchedule, Name: name})
}

// arguments adds the script and the login to those of an operation.
func (r *scheduleRow) arguments(others map[string]any) map[string]any {
	others["name"] = r.Script
	if r.Login != "" {
		others["login"] = r.Login
	}
	return others
}

func call[T any](ctx context.Context, api Operations, operation string, arguments map[string]any) (reply T, err error) {
	result, err := api.Call(ctx, operation, arguments)
	if err == nil {
		err = json.Unmarshal(result.JSON, &reply)
	}
	return reply, err
}

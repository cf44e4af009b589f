package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/words"
	"spyglass/openapi"
)

const (
	// repairTimeout keeps a sub-agent that no process takes from holding up its schedule for ever.
	repairTimeout = time.Hour
	// repairPoll is how soon a repair notices that it is no longer wanted.
	repairPoll = 500 * time.Millisecond
)

var (
	errRepairUnwanted = errors.New("the schedule was paused, changed or deleted")
	errRepairTooLong  = errors.New("it had not ended after an hour")
)

// repairable is true of the script's own failures. No edit fixes a missing browser or an
// expired login, and an interrupted run may have done its job.
func repairable(run ScheduledRun) bool {
	if run.Failure != nil && run.Failure.LoginExpired {
		return false
	}
	return run.Code == fault.ScriptFailed || run.Code == fault.Timeout || run.Code == fault.TooLarge
}

func (r *scheduleRow) wantsRepair(run *runRow) bool {
	return r != nil && r.Repair && !r.Paused && r.Script == run.Script
}

// agentRun is what a repair reads of a sub-agent's run.
type agentRun struct {
	ID      string          `json:"run_id"`
	Status  jobs.Status     `json:"status"`
	Success bool            `json:"success"`
	Error   string          `json:"error"`
	Output  json.RawMessage `json:"output"`
	Script  struct {
		Version int `json:"version"`
	} `json:"script"`
}

func (a agentRun) attempt() RepairAttempt {
	switch {
	case a.Success && a.Script.Version > 0:
		return RepairAttempt{Status: jobs.Completed, Version: a.Script.Version}
	case a.Status == jobs.Cancelled:
		return RepairAttempt{Status: jobs.Cancelled, Error: "the sub-agent's run was cancelled."}
	}
	var said string
	_ = json.Unmarshal(a.Output, &said) // Only text is an explanation.
	return RepairAttempt{Status: jobs.Failed, Error: cmp.Or(a.Error, words.Shorten(said, 2000), "the sub-agent stored no new version.")}
}

// repair is the job that starts a sub-agent and follows it. The sub-agent may be in another
// process, and outlive this one: the job then goes on elsewhere, by the stored id.
func (s *Schedules) repair(ctx context.Context, job *jobs.Job) error {
	var row *scheduleRow
	var run *runRow
	err := job.Save(ctx, withRun(job.ID, func(tx *jobs.Tx, lockedRow *scheduleRow, lockedRun *runRow) error {
		row, run = lockedRow, lockedRun
		run.Repair.Status = jobs.Running
		return run.save(tx)
	}))
	if err != nil {
		return err
	}
	finish := func(attempt RepairAttempt) error {
		return job.Finish(ctx, withRun(job.ID, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error { return s.endRepair(tx, row, run, attempt) }))
	}
	ctx = asSchedule(ctx, run.key.schedule)

	agent := agentRun{ID: run.Repair.RunID, Status: jobs.Running}
	if agent.ID == "" {
		if !row.wantsRepair(run) {
			return finish(RepairAttempt{Status: jobs.Cancelled, Error: errRepairUnwanted.Error() + "."})
		}
		if agent, err = call[agentRun](ctx, s.api, "script_repair", row.arguments(map[string]any{"params": row.Params, "wait_seconds": 0})); err != nil {
			return finish(RepairAttempt{Status: jobs.Failed, Error: err.Error()})
		}
		err = job.Save(ctx, withRun(job.ID, func(tx *jobs.Tx, _ *scheduleRow, run *runRow) error {
			run.Repair.RunID = agent.ID
			return run.save(tx)
		}))
		if err != nil {
			return err
		}
	}
	attempt := s.follow(ctx, run, agent)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return finish(attempt)
}

// follow waits for the sub-agent's end, and stops it when it is unwanted or late.
func (s *Schedules) follow(ctx context.Context, run *runRow, agent agentRun) RepairAttempt {
	wanted, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go s.watchRepair(wanted, run, stop)
	if agent = s.await(wanted, "agent_wait", agent); agent.Status.Ended() {
		return agent.attempt()
	}
	if ctx.Err() != nil {
		return RepairAttempt{}
	}
	// A live worker stops in seconds, and a dead one's run is settled well within this.
	briefly, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if agent = s.await(briefly, "agent_cancel", agent); agent.Status.Ended() && agent.Status != jobs.Cancelled {
		return agent.attempt()
	}
	attempt := RepairAttempt{Status: jobs.Failed, Error: fmt.Sprintf("it was told to stop, as %v.", context.Cause(wanted))}
	if errors.Is(context.Cause(wanted), errRepairUnwanted) {
		attempt.Status = jobs.Cancelled
	}
	return attempt
}

// await repeats an operation until the sub-agent's run or ctx has ended. An error doesn't show that the run has, unless it is gone.
func (s *Schedules) await(ctx context.Context, operation string, agent agentRun) agentRun {
	for !agent.Status.Ended() && ctx.Err() == nil {
		latest, err := call[agentRun](ctx, s.api, operation, map[string]any{"run_id": agent.ID, "wait_seconds": 600})
		if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Code == string(fault.NotFound) {
			return agentRun{ID: agent.ID, Status: jobs.Failed, Error: problem.Detail}
		}
		if err == nil && latest.Status.Ended() {
			return latest
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
	return agent
}

// watchRepair reads the schedule, as the edit may come through any server.
func (s *Schedules) watchRepair(ctx context.Context, run *runRow, stop context.CancelCauseFunc) {
	for {
		select {
		case <-time.After(repairPoll):
		case <-ctx.Done():
			return
		}
		var rows []scheduleRow
		err := s.db.Read(ctx, func(tx *jobs.Tx) (err error) {
			rows, err = querySchedules(tx, `WHERE name = (SELECT schedule FROM schedule_runs WHERE id = $1 AND NOT orphan)`, run.key.id)
			return err
		})
		if err == nil && (len(rows) == 0 || !rows[0].wantsRepair(run)) {
			stop(errRepairUnwanted)
		} else if time.Since(run.FinishedAt) > repairTimeout {
			stop(errRepairTooLong)
		}
	}
}

func (s *Schedules) repairInterrupted(tx *jobs.Tx, id string, cause error) error {
	return withRun(id, func(tx *jobs.Tx, row *scheduleRow, run *runRow) error {
		// Without an id there is no telling whether a sub-agent was started, and a second would do the job twice.
		resumable := run.Repair.Status == jobs.Queued || run.Repair.RunID != ""
		if resumable && (errors.Is(cause, jobs.ErrStopped) || errors.Is(cause, jobs.ErrLost)) {
			return s.repairs.Add(tx, id)
		}
		return s.endRepair(tx, row, run, RepairAttempt{Status: jobs.Failed, Error: fmt.Sprintf("it was interrupted: %v.", cause)})
	})(tx)
}

func (s *Schedules) endRepair(tx *jobs.Tx, row *scheduleRow, run *runRow, attempt RepairAttempt) error {
	attempt.RunID = run.Repair.RunID
	run.Repair = &attempt
	if row != nil {
		attempt.Error = row.secrets().Hide(attempt.Error)
	}
	s.announce(tx, activity.RepairEnded, run, "repair", string(attempt.Status), attempt.Error)
	// The outcome is news, also when the streak's first failure has been told.
	return s.close(tx, row, run, typeFailed)
}

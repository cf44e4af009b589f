package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/openapi"
)

// Operations is the API, as a schedule calls it. An [openapi.Client] is one.
type Operations interface {
	Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error)
}

// Options are what schedules need beside the database and the API.
type Options struct {
	// Concurrency is how many runs this process has at once. With 0 it only stores schedules.
	Concurrency int
	// CheckRun refuses a script, parameters or a login with which a run could not start.
	CheckRun func(context.Context, Definition) error
	// SecretNames lists a script's secret parameters, and none if it can't be read.
	SecretNames func(ctx context.Context, script string) []string
	Guard       *egress.Guard
	// Proxied is set when an upstream proxy may know names that this machine doesn't.
	Proxied bool
}

// Schedules keeps schedules, and runs them on whichever processes share its database.
type Schedules struct {
	options Options
	db      *jobs.DB
	api     Operations
	stream  *activity.Stream
	http    *http.Client

	runs, repairs, deliveries *jobs.Queue
}

// New registers with db. Schedules run from when db is started.
func New(options Options, db *jobs.DB, api Operations, stream *activity.Stream) *Schedules {
	s := &Schedules{options: options, db: db, api: api, stream: stream, http: newWebhookClient(options.Guard)}
	// Repairs and deliveries only wait for others, so many may go at once.
	waiters := 4 * options.Concurrency
	s.runs = db.Register(jobs.Kind{
		Name: "schedule", Concurrency: options.Concurrency, Migrations: migrations,
		Release: s.releaseRuns, Work: s.run, Interrupted: s.runInterrupted,
	})
	s.repairs = db.Register(jobs.Kind{Name: "schedule_repair", Concurrency: waiters, Work: s.repair, Interrupted: s.repairInterrupted})
	s.deliveries = db.Register(jobs.Kind{
		Name: "webhook", Concurrency: waiters,
		Release: s.releaseDeliveries, Work: s.deliver, Interrupted: s.deliveryInterrupted,
	})
	return s
}

// Get returns a schedule.
func (s *Schedules) Get(ctx context.Context, name string) (schedule Schedule, err error) {
	if err := s.mayExist(name); err != nil {
		return schedule, err
	}
	err = s.db.Read(ctx, func(tx *jobs.Tx) error {
		row, err := readSchedule(tx, name)
		if err == nil {
			schedule, err = s.show(tx, row)
		}
		return err
	})
	s.hideDeclared(ctx, &schedule)
	return schedule, err
}

// List returns up to limit schedules in the order of their names, from the one past after.
func (s *Schedules) List(ctx context.Context, after string, limit int) (schedules []Schedule, more bool, err error) {
	schedules = []Schedule{}
	if after != "" {
		err = checkName(after)
	}
	if err != nil || !s.db.Exists() {
		return schedules, false, err
	}
	err = s.db.Read(ctx, func(tx *jobs.Tx) error {
		rows, err := querySchedules(tx, `WHERE name > $1 ORDER BY name LIMIT $2`, after, limit+1)
		if err != nil {
			return err
		}
		more = len(rows) > limit
		for _, row := range rows[:min(limit, len(rows))] {
			schedule, err := s.show(tx, &row)
			if err != nil {
				return err
			}
			schedules = append(schedules, schedule)
		}
		return nil
	})
	for i := range schedules {
		s.hideDeclared(ctx, &schedules[i])
	}
	return schedules, more, err
}

// SetPaused pauses or resumes a schedule. It checks nothing else, so a broken one can be paused.
func (s *Schedules) SetPaused(ctx context.Context, name string, paused bool) (schedule Schedule, err error) {
	err = s.edit(ctx, name, func(tx *jobs.Tx, row *scheduleRow) (err error) {
		definition := row.Definition
		definition.Paused = paused
		schedule, err = s.redefine(tx, row, definition)
		return err
	})
	s.hideDeclared(ctx, &schedule)
	return schedule, err
}

// Delete removes a schedule with its runs and unsent messages, and stops a run in progress.
func (s *Schedules) Delete(ctx context.Context, name string) error {
	return s.edit(ctx, name, func(tx *jobs.Tx, _ *scheduleRow) error {
		active, err := deleteSchedule(tx, name)
		if err != nil || active == nil || active.Repair != nil { // A repair notices by itself.
			return err
		}
		if running, err := s.runs.Cancel(tx, active.key.String()); running || err != nil {
			return err
		}
		return s.cancel(tx, nil, active, "the schedule was deleted.")
	})
}

// RunNow queues a run, also of a paused schedule, and returns its number. The run always sends a message.
func (s *Schedules) RunNow(ctx context.Context, name string) (number int, err error) {
	err = s.edit(ctx, name, func(tx *jobs.Tx, row *scheduleRow) error {
		active, err := activeRun(tx, name)
		if err != nil {
			return err
		}
		if active != nil {
			return fault.New(fault.Conflict, "run %d of %s has not ended, and runs never overlap. Wait for it.", active.Number, name)
		}
		number = row.Runs + 1
		return s.queueRun(tx, row, ByHand, now())
	})
	return number, err
}

// Run returns a run once it has ended and its message has had a try, or as it is after wait.
func (s *Schedules) Run(ctx context.Context, name string, number int, wait time.Duration) (run ScheduledRun, err error) {
	if err := s.mayExist(name); err != nil {
		return run, err
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err = s.db.Wait(waiting, func(tx *jobs.Tx) (bool, error) {
		if _, err := readSchedule(tx, name); err != nil {
			return false, err
		}
		rows, err := queryRuns(tx, withResult, `WHERE schedule = $1 AND number = $2 AND NOT orphan`, name, number)
		if err != nil {
			return false, err
		}
		if len(rows) == 0 {
			return false, fault.New(fault.NotFound, "%s has no run %d. Its latest %d are kept.", name, number, keptRuns)
		}
		run = rows[0].shown()
		if rows[0].sendAt == 0 || run.Delivery.Attempts > 0 {
			return !rows[0].active, nil
		}
		stuck, err := only(queryRuns(tx, withoutResult, `WHERE schedule = $1 AND number < $2 AND send_at > 0 AND send_at > $3`, name, number, toMillis(now())))
		if stuck != nil {
			run.Delivery.Error = fmt.Sprintf("it waits behind the message of run %d, whose last try failed: %s", stuck.Number, stuck.Delivery.Error)
		}
		return stuck != nil, err
	})
	if waiting.Err() != nil && errors.Is(err, waiting.Err()) && fault.CodeOf(err) != fault.Unavailable {
		return run, nil
	}
	return run, err
}

// Runs returns up to limit runs, newest first, and fewer when they are large. It
// starts with the one below after, or at 0 with the latest.
func (s *Schedules) Runs(ctx context.Context, name string, after, limit int) (runs []ScheduledRun, more bool, err error) {
	if err := s.mayExist(name); err != nil {
		return nil, false, err
	}
	err = s.db.Read(ctx, func(tx *jobs.Tx) error {
		row, err := readSchedule(tx, name)
		if err != nil {
			return err
		}
		if after == 0 {
			after = row.Runs + 1
		}
		runs, more, err = pageOfRuns(tx, name, after, limit)
		return err
	})
	return runs, more, err
}

// mayExist keeps a look from making a database, and bytes that PostgreSQL refuses out of a query.
func (s *Schedules) mayExist(name string) error {
	if checkName(name) != nil || !s.db.Exists() {
		return noSchedule(name)
	}
	return nil
}

// edit changes a schedule that exists, under its lock.
func (s *Schedules) edit(ctx context.Context, name string, change func(*jobs.Tx, *scheduleRow) error) error {
	if err := s.mayExist(name); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *jobs.Tx) error {
		row, err := lockSchedule(tx, name)
		if err != nil {
			return err
		}
		if row == nil {
			return noSchedule(name)
		}
		return change(tx, row)
	})
}

func (s *Schedules) show(tx *jobs.Tx, row *scheduleRow) (Schedule, error) {
	schedule := Schedule{
		Name: row.name, Definition: row.Definition, NextRunAt: fromMillis(row.nextAt),
		Failures: row.Failures, CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
	}
	schedule.Params, schedule.Webhook = row.secrets().Shown, shownAddress(row.Webhook)
	latest, err := queryRuns(tx, withoutResult, `WHERE schedule = $1 AND number = $2 AND NOT orphan`, row.name, row.Runs)
	if len(latest) > 0 {
		schedule.LastRun = new(latest[0].shown())
	}
	return schedule, err
}

// announce publishes an outcome once tx has committed. Of all processes, one does.
func (s *Schedules) announce(tx *jobs.Tx, kind activity.Kind, run *runRow, what, outcome, cause string) {
	event := activity.Event{
		Component: activity.Jobs, Kind: kind, Message: what + " " + outcome,
		Fields: map[string]any{"name": run.key.schedule, "run": run.Number, "outcome": outcome},
	}
	if cause != "" {
		event.Level, event.Fields["error"] = slog.LevelWarn, cause
	}
	tx.AfterCommit(func() { s.stream.Publish(event) })
}

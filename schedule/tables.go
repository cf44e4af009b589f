package schedule

import (
	"crypto/rand"
	"strings"
	"time"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
)

// A run is active from when it is queued until it and its repair have ended, and the index
// allows a schedule one. Deleting the schedule makes that run an orphan, which still holds
// back a new schedule of the same name. next_at and send_at are 0 when nothing is to come.
var migrations = []string{
	`CREATE TABLE schedules (
		name    TEXT PRIMARY KEY,
		next_at BIGINT NOT NULL DEFAULT 0,
		record  TEXT NOT NULL DEFAULT '{}'
	);
	CREATE INDEX schedules_by_time ON schedules (next_at);
	CREATE TABLE schedule_runs (
		id       TEXT PRIMARY KEY,
		schedule TEXT NOT NULL,
		number   BIGINT NOT NULL,
		active   BOOLEAN NOT NULL DEFAULT TRUE,
		orphan   BOOLEAN NOT NULL DEFAULT FALSE,
		send_at  BIGINT NOT NULL DEFAULT 0,
		sending  BOOLEAN NOT NULL DEFAULT FALSE,
		size     BIGINT NOT NULL DEFAULT 0,
		record   TEXT NOT NULL,
		message  TEXT NOT NULL DEFAULT '',
		result   TEXT NOT NULL DEFAULT '{}'
	);
	CREATE INDEX schedule_runs_by_number ON schedule_runs (schedule, number);
	CREATE UNIQUE INDEX schedule_runs_active ON schedule_runs (schedule) WHERE active;
	CREATE INDEX schedule_runs_unsent ON schedule_runs (schedule, number) WHERE send_at > 0`,
}

const (
	keptRuns = 100
	// A page of runs ends with the one that takes it past this many bytes.
	pageBytes = 1 << 20
)

// scheduleRow is a stored schedule. Its exported fields are its record.
type scheduleRow struct {
	name   string
	nextAt int64

	Definition
	Secret    string    `json:"secret,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// Private names the parameters that its script declared secret, or that a run has shown to be passwords.
	Private []string `json:"private,omitempty"`
	// Runs is the number of the latest.
	Runs         int    `json:"runs"`
	OutputDigest string `json:"output_digest,omitempty"`
	// These three describe the present streak of failures.
	Failures    int  `json:"failures"`
	FailureTold bool `json:"failure_told"`
	RepairTried bool `json:"repair_tried"`
}

func (r *scheduleRow) columns() []any { return []any{&r.name, &r.nextAt, jobs.JSON(r)} }

func noSchedule(name string) error {
	return fault.New(fault.NotFound, "there is no schedule %.80q. GET /v1/schedules and `spyglass schedule list` show them.", name)
}

func querySchedules(tx *jobs.Tx, clause string, args ...any) ([]scheduleRow, error) {
	return jobs.Query(tx, (*scheduleRow).columns, `SELECT name, next_at, record FROM schedules `+clause, args...)
}

func readSchedule(tx *jobs.Tx, name string) (*scheduleRow, error) {
	row, err := only(querySchedules(tx, `WHERE name = $1`, name))
	if row == nil && err == nil {
		return nil, noSchedule(name)
	}
	return row, err
}

// lockSchedule makes all who change a schedule or its runs take turns, and returns nil if
// there is none. It writes, as SQLite has no FOR UPDATE.
func lockSchedule(tx *jobs.Tx, name string) (*scheduleRow, error) {
	return only(jobs.Query(tx, (*scheduleRow).columns, `UPDATE schedules SET next_at = next_at WHERE name = $1 RETURNING name, next_at, record`, name))
}

func lockOrAddSchedule(tx *jobs.Tx, name string) (*scheduleRow, error) {
	row, err := only(jobs.Query(tx, (*scheduleRow).columns,
		`INSERT INTO schedules (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET next_at = schedules.next_at RETURNING name, next_at, record`, name))
	if err != nil || !row.CreatedAt.IsZero() {
		return row, err
	}
	row.CreatedAt = now()
	var count int
	if err = tx.QueryRow(`SELECT COUNT(*) FROM schedules`).Scan(&count); count > maxSchedules {
		err = fault.New(fault.TooLarge, "there are %d schedules, which is the limit. Delete one.", maxSchedules)
	}
	return row, err
}

func (r *scheduleRow) save(tx *jobs.Tx) error {
	record, err := encode(r)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE schedules SET next_at = $2, record = $3 WHERE name = $1`, r.name, r.nextAt, record)
}

// deleteSchedule returns the run that it has made an orphan, if any.
func deleteSchedule(tx *jobs.Tx, name string) (*runRow, error) {
	for _, statement := range []string{
		`DELETE FROM schedules WHERE name = $1`,
		`DELETE FROM schedule_runs WHERE schedule = $1 AND NOT active`,
		`UPDATE schedule_runs SET orphan = TRUE WHERE schedule = $1`,
	} {
		if err := tx.Exec(statement, name); err != nil {
			return nil, err
		}
	}
	return activeRun(tx, name)
}

// runKey names a run's jobs.
type runKey struct{ schedule, id string }

func (k runKey) String() string { return k.schedule + "/" + k.id }

// runRow is a stored run.
type runRow struct {
	ScheduledRun
	key                     runKey
	active, orphan, sending bool
	sendAt                  int64
}

func (r *runRow) shown() ScheduledRun {
	if r.Delivery != nil {
		r.Delivery.NextTryAt = fromMillis(r.sendAt)
	}
	return r.ScheduledRun
}

// What queryRuns reads as a run's result, which may be a megabyte.
const (
	withResult    = `result`
	withoutResult = `'{}'`
)

func queryRuns(tx *jobs.Tx, result, clause string, args ...any) ([]runRow, error) {
	return jobs.Query(tx, func(r *runRow) []any {
		return []any{&r.key.schedule, &r.key.id, &r.active, &r.orphan, &r.sending, &r.sendAt, jobs.JSON(&r.ScheduledRun), jobs.JSON(&r.Result)}
	}, `SELECT schedule, id, active, orphan, sending, send_at, record, `+result+` FROM schedule_runs `+clause, args...)
}

func activeRun(tx *jobs.Tx, name string) (*runRow, error) {
	return only(queryRuns(tx, withoutResult, `WHERE schedule = $1 AND active`, name))
}

// withRun makes a transaction that locks a job's schedule and changes its run, unless the
// run is gone. The schedule is nil for an orphan.
func withRun(jobID string, change func(*jobs.Tx, *scheduleRow, *runRow) error) func(*jobs.Tx) error {
	name, id, _ := strings.Cut(jobID, "/")
	return func(tx *jobs.Tx) error {
		row, err := lockSchedule(tx, name)
		if err != nil {
			return err
		}
		run, err := only(queryRuns(tx, withResult, `WHERE id = $1`, id))
		if err != nil || run == nil {
			return err
		}
		if run.orphan {
			row = nil
		}
		return change(tx, row, run)
	}
}

func insertRun(tx *jobs.Tx, name string, run ScheduledRun) (runKey, error) {
	key := runKey{name, strings.ToLower(rand.Text())}
	record, err := encode(run)
	if err != nil {
		return key, err
	}
	return key, tx.Exec(`INSERT INTO schedule_runs (id, schedule, number, record) VALUES ($1, $2, $3, $4)`, key.id, name, run.Number, record)
}

// save stores all but the result and the message.
func (r *runRow) save(tx *jobs.Tx) error {
	run := r.ScheduledRun
	run.Result = Result{}
	record, err := encode(run)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE schedule_runs SET active = $2, sending = $3, send_at = $4, record = $5 WHERE id = $1`, r.key.id, r.active, r.sending, r.sendAt, record)
}

func (r *runRow) saveResult(tx *jobs.Tx) error {
	result, err := encode(r.Result)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE schedule_runs SET result = $2, size = $3 WHERE id = $1`, r.key.id, result, len(result)+len(r.Error))
}

// saveMessage keeps the body, so that every try sends the same bytes.
func (r *runRow) saveMessage(tx *jobs.Tx, m message) error {
	body, err := encode(m)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE schedule_runs SET message = $2 WHERE id = $1`, r.key.id, body)
}

func (r *runRow) readMessage(tx *jobs.Tx) (body []byte, err error) {
	err = tx.QueryRow(`SELECT message FROM schedule_runs WHERE id = $1`, r.key.id).Scan(&body)
	return body, err
}

func (r *runRow) delete(tx *jobs.Tx) error {
	return tx.Exec(`DELETE FROM schedule_runs WHERE id = $1`, r.key.id)
}

// pruneRuns spares an old run whose message has yet to go.
func pruneRuns(tx *jobs.Tx, row *scheduleRow) error {
	return tx.Exec(`DELETE FROM schedule_runs WHERE schedule = $1 AND number <= $2 AND send_at = 0`, row.name, row.Runs-keptRuns)
}

func pageOfRuns(tx *jobs.Tx, name string, below, limit int) (runs []ScheduledRun, more bool, err error) {
	const wanted = `WHERE schedule = $1 AND number < $2 AND NOT orphan ORDER BY number DESC LIMIT $3`
	sizes, err := jobs.Query(tx, func(size *int) []any { return []any{size} }, `SELECT size FROM schedule_runs `+wanted, name, below, limit+1)
	if err != nil {
		return nil, false, err
	}
	count := 0
	for bytes := 0; count < min(limit, len(sizes)) && bytes < pageBytes; count++ {
		bytes += sizes[count]
	}
	rows, err := queryRuns(tx, withResult, wanted, name, below, count)
	runs = make([]ScheduledRun, len(rows))
	for i := range rows {
		runs[i] = rows[i].shown()
	}
	return runs, count < len(sizes), err
}

// only returns a query's one row, or nil.
func only[T any](rows []T, err error) (*T, error) {
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// encode gives text that PostgreSQL takes: a script's output may have broken UTF-8.
func encode(value any) (string, error) {
	line, err := exactjson.MarshalLine(value)
	return strings.ToValidUTF8(strings.TrimSpace(string(line)), "\ufffd"), err
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

package agent

import (
	"database/sql"
	"errors"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
)

// Each migration runs once on every database, so the list only grows.
// record is a [Run], and step a [Step]. request is unmasked, and is erased when its run begins.
var migrations = []string{
	`CREATE TABLE runs (
		id         TEXT PRIMARY KEY,
		status     TEXT NOT NULL,
		steps      BIGINT NOT NULL,
		created_ms BIGINT NOT NULL,
		changed_ms BIGINT NOT NULL,
		changed_by TEXT NOT NULL,
		request    TEXT NOT NULL,
		record     TEXT NOT NULL
	);
	CREATE INDEX runs_by_creation ON runs (created_ms);
	CREATE INDEX runs_by_change ON runs (changed_ms);
	CREATE TABLE run_steps (
		run_id TEXT NOT NULL,
		n      BIGINT NOT NULL,
		step   TEXT NOT NULL,
		PRIMARY KEY (run_id, n)
	)`,
}

// store is the SQL for runs, on SQLite and PostgreSQL alike.
type store struct {
	// process tells this process's changes from those of others.
	process string
}

func (s store) insert(tx *jobs.Tx, run Run, request Request) error {
	return tx.Exec(`INSERT INTO runs VALUES ($1, $2, 0, $3, $3, $4, $5, $6)`,
		run.ID, string(run.Status), run.CreatedAt.UnixMilli(), s.process, string(encode(request)), string(encode(run)))
}

func (s store) update(tx *jobs.Tx, run Run, steps ...Step) error {
	err := tx.Exec(`UPDATE runs SET status = $2, steps = $3, changed_ms = $4, changed_by = $5, request = '', record = $6 WHERE id = $1`,
		run.ID, string(run.Status), run.Steps, time.Now().UnixMilli(), s.process, string(encode(run)))
	if err != nil {
		return err
	}
	for _, step := range steps {
		err := tx.Exec(`INSERT INTO run_steps VALUES ($1, $2, $3) ON CONFLICT (run_id, n) DO UPDATE SET step = excluded.step`,
			run.ID, step.N, string(encode(step)))
		if err != nil {
			return err
		}
	}
	return nil
}

func (store) get(tx *jobs.Tx, id string) (Run, error) {
	return scanRun(tx.QueryRow(`SELECT record FROM runs WHERE id = $1`, id), id)
}

// lock is get for a transaction that goes on to change the run.
func (store) lock(tx *jobs.Tx, id string) (Run, error) {
	return scanRun(tx.QueryRow(`UPDATE runs SET steps = steps WHERE id = $1 RETURNING record`, id), id)
}

func scanRun(row *sql.Row, id string) (run Run, err error) {
	if err = row.Scan(jobs.JSON(&run)); errors.Is(err, sql.ErrNoRows) {
		return run, unknownRun(id)
	}
	return run, err
}

func unknownRun(id string) error {
	return fault.New(fault.NotFound, "there is no run %.80q. agent_status lists the recent ones; a run is kept for %d days.", id, jobs.Retention/(24*time.Hour))
}

func (store) request(tx *jobs.Tx, id string) (request Request, err error) {
	err = tx.QueryRow(`SELECT request FROM runs WHERE id = $1`, id).Scan(jobs.JSON(&request))
	return request, err
}

func (store) progress(tx *jobs.Tx, id string) (status jobs.Status, steps int, err error) {
	if err = tx.QueryRow(`SELECT status, steps FROM runs WHERE id = $1`, id).Scan(&status, &steps); errors.Is(err, sql.ErrNoRows) {
		err = unknownRun(id)
	}
	return status, steps, err
}

// recent puts the runs in progress first, so that a long queue can't hide them.
func (store) recent(tx *jobs.Tx, limit int) ([]Run, error) {
	return jobs.Query(tx, jsonColumns[Run], `
		SELECT record FROM runs WHERE id IN (
			SELECT id FROM (SELECT id FROM runs ORDER BY created_ms DESC LIMIT $1) AS newest
			UNION SELECT id FROM (SELECT id FROM runs ORDER BY changed_ms DESC LIMIT $1) AS busiest)
		ORDER BY status = 'running' DESC, created_ms DESC, id LIMIT $1`, limit)
}

// older goes on from a run, in the order of recent.
func (s store) older(tx *jobs.Tx, after string, limit int) ([]Run, error) {
	last, err := s.get(tx, after)
	if err != nil {
		return nil, err
	}
	return jobs.Query(tx, jsonColumns[Run], `
		SELECT record FROM runs WHERE (status = 'running') < $1 OR (status = 'running') = $1 AND (created_ms < $2 OR created_ms = $2 AND id > $3)
		ORDER BY status = 'running' DESC, created_ms DESC, id LIMIT $4`, last.Status == jobs.Running, last.CreatedAt.UnixMilli(), after, limit)
}

func (store) steps(tx *jobs.Tx, id string, after, limit int) ([]Step, error) {
	return jobs.Query(tx, jsonColumns[Step], `SELECT step FROM run_steps WHERE run_id = $1 AND n > $2 ORDER BY n LIMIT $3`, id, after, limit)
}

// change is the state in which a process left a run.
type change struct {
	id, by string
	status jobs.Status
	steps  int
}

func (store) changedSince(tx *jobs.Tx, since time.Time) ([]change, error) {
	return jobs.Query(tx, func(c *change) []any { return []any{&c.id, &c.by, &c.status, &c.steps} },
		`SELECT id, changed_by, status, steps FROM runs WHERE changed_ms > $1 ORDER BY changed_ms`, since.UnixMilli())
}

func (store) prune(tx *jobs.Tx, before time.Time) error {
	const old = `FROM runs WHERE changed_ms < $1 AND status NOT IN ('queued', 'running')`
	if err := tx.Exec(`DELETE FROM run_steps WHERE run_id IN (SELECT id `+old+`)`, before.UnixMilli()); err != nil {
		return err
	}
	return tx.Exec(`DELETE `+old, before.UnixMilli())
}

func jsonColumns[T any](into *T) []any { return []any{jobs.JSON(into)} }

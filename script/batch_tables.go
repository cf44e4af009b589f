package script

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
)

// Only the items up to the number `released` have been given to the queue, and each
// one that ends releases another. That holds a batch to its concurrency over any
// number of workers, and lets a small batch pass a large one.
var batchMigrations = []string{
	`CREATE TABLE batches (
		id          TEXT PRIMARY KEY,
		name        TEXT NOT NULL,
		version     BIGINT NOT NULL,
		concurrency BIGINT NOT NULL,
		retries     BIGINT NOT NULL,
		total       BIGINT NOT NULL,
		released    BIGINT NOT NULL,
		completed   BIGINT NOT NULL DEFAULT 0,
		failed      BIGINT NOT NULL DEFAULT 0,
		cancelled   BIGINT NOT NULL DEFAULT 0,
		cancelling  BOOLEAN NOT NULL DEFAULT FALSE,
		created_at  BIGINT NOT NULL,
		changed_at  BIGINT NOT NULL,
		script      TEXT NOT NULL
	);
	CREATE INDEX batches_by_age ON batches (created_at);
	CREATE TABLE batch_items (
		batch_id TEXT NOT NULL,
		number   BIGINT NOT NULL,
		status   TEXT NOT NULL DEFAULT 'queued',
		attempts BIGINT NOT NULL DEFAULT 0,
		size     BIGINT NOT NULL,
		params   TEXT NOT NULL,
		outcome  TEXT NOT NULL DEFAULT '{}',
		PRIMARY KEY (batch_id, number)
	);
	CREATE INDEX batch_items_by_status ON batch_items (batch_id, status, number)`,
	// The attempts before a batch was retried don't count against its retries.
	`ALTER TABLE batch_items ADD COLUMN earlier_attempts BIGINT NOT NULL DEFAULT 0`,
	`ALTER TABLE batches ADD COLUMN login TEXT NOT NULL DEFAULT ''`,
}

const (
	itemsPerInsert = 100
	// A page of results ends with the item that takes it past this many bytes.
	pageBytes = 1 << 20
)

func insertBatch(tx *jobs.Tx, id string, script Script, plan BatchPlan) error {
	definition, err := json.Marshal(pin(script))
	if err != nil {
		return err
	}
	err = tx.Exec(`
		INSERT INTO batches (id, name, version, concurrency, retries, total, released, created_at, changed_at, script, login)
		VALUES ($1, $2, $3, $4, $5, $6, 0, $7, $7, $8, $9)`,
		id, script.Name, script.Version, plan.Concurrency, plan.Retries, len(plan.Params), time.Now().UnixMilli(), string(definition), plan.Login)
	if err != nil {
		return err
	}
	number := 0
	for sets := range slices.Chunk(plan.Params, itemsPerInsert) {
		var rows []string
		args := []any{id}
		for _, set := range sets {
			params, err := json.Marshal(set)
			if err != nil {
				return err
			}
			number++
			args = append(args, string(params))
			rows = append(rows, fmt.Sprintf("($1, %d, %d, $%d)", number, len(params), len(args)))
		}
		if err := tx.Exec(`INSERT INTO batch_items (batch_id, number, size, params) VALUES `+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// Checking an id's shape keeps bytes that PostgreSQL refuses out of a query.
var batchID = regexp.MustCompile(`^batch-[a-z0-9]+$`)

func noBatch(id string) error {
	return fault.New(fault.NotFound, "there is no batch %.80q. GET /v1/batches lists them, and a finished one is kept for %d days.", id, jobs.Retention/(24*time.Hour))
}

func readBatch(tx *jobs.Tx, id string) (Batch, error) {
	if !batchID.MatchString(id) {
		return Batch{}, noBatch(id)
	}
	found, err := queryBatches(tx, `WHERE id = $1`, id)
	if err != nil {
		return Batch{}, err
	}
	if len(found) == 0 {
		return Batch{}, noBatch(id)
	}
	return found[0], nil
}

func readBatchScript(tx *jobs.Tx, id string) (script Script, err error) {
	err = tx.QueryRow(`SELECT script FROM batches WHERE id = $1`, id).Scan(jobs.JSON(&script))
	return script, err
}

type batchRow struct {
	Batch
	cancelling           bool
	createdAt, changedAt int64
}

func queryBatches(tx *jobs.Tx, clause string, args ...any) ([]Batch, error) {
	rows, err := jobs.Query(tx, func(r *batchRow) []any {
		return []any{
			&r.ID, &r.Script, &r.Version, &r.Login, &r.Concurrency, &r.Retries, &r.Total, &r.Completed, &r.Failed, &r.Cancelled,
			&r.cancelling, &r.createdAt, &r.changedAt, &r.Running,
		}
	}, `SELECT id, name, version, login, concurrency, retries, total, completed, failed, cancelled, cancelling, created_at, changed_at,
			(SELECT COUNT(*) FROM batch_items WHERE batch_id = id AND status = 'running')
		FROM batches `+clause, args...)
	batches := make([]Batch, len(rows))
	for i, row := range rows {
		batches[i] = row.batch()
	}
	return batches, err
}

func (r batchRow) batch() Batch {
	batch := r.Batch
	batch.Queued = batch.Total - batch.Ended() - batch.Running
	batch.CreatedAt = time.UnixMilli(r.createdAt).UTC()
	if batch.Ended() == batch.Total {
		batch.FinishedAt = time.UnixMilli(r.changedAt).UTC()
	}
	switch {
	case r.cancelling:
		batch.Status = jobs.Cancelled
	case batch.Ended() == batch.Total:
		batch.Status = jobs.Completed
	case batch.Queued == batch.Total:
		batch.Status = jobs.Queued
	default:
		batch.Status = jobs.Running
	}
	return batch
}

// batchState has the batch's fields that decide whether an item runs, is retried or is cancelled.
type batchState struct {
	released, retries int
	cancelling        bool
}

// lockBatch makes those who end or cancel a batch's items take turns. It writes, as
// SQLite has no FOR UPDATE.
func lockBatch(tx *jobs.Tx, id string) (state batchState, err error) {
	if !batchID.MatchString(id) {
		return state, noBatch(id)
	}
	err = tx.QueryRow(`UPDATE batches SET released = released WHERE id = $1 RETURNING released, retries, cancelling`, id).
		Scan(&state.released, &state.retries, &state.cancelling)
	if errors.Is(err, sql.ErrNoRows) {
		return state, noBatch(id)
	}
	return state, err
}

func readItems(tx *jobs.Tx, id string, status jobs.Status, after, limit int) (items []Item, more bool, err error) {
	const wanted = `FROM batch_items WHERE batch_id = $1 AND $2 IN (status, '') AND number > $3 ORDER BY number LIMIT $4`
	sizes, err := jobs.Query(tx, func(size *int) []any { return []any{size} }, `SELECT size `+wanted, id, string(status), after, limit+1)
	if err != nil {
		return nil, false, err
	}
	count := 0
	for bytes := 0; count < min(limit, len(sizes)) && bytes < pageBytes; count++ {
		bytes += sizes[count]
	}
	items, err = jobs.Query(tx, func(item *Item) []any {
		return []any{&item.Number, &item.Status, &item.Attempts, jobs.JSON(&item.Params), jobs.JSON(&item.Outcome)}
	}, `SELECT number, status, attempts, params, outcome `+wanted, id, string(status), after, count)
	return items, count < len(sizes), err
}

func readWork(tx *jobs.Tx, key itemKey, script *pinnedScript, login *string, item *Item) error {
	return tx.QueryRow(`SELECT script, login, params, attempts - earlier_attempts FROM batches JOIN batch_items ON batch_id = id WHERE id = $1 AND number = $2`, key.batch, key.number).
		Scan(jobs.JSON(script), login, jobs.JSON(&item.Params), &item.Attempts)
}

func setStatus(tx *jobs.Tx, key itemKey, status jobs.Status) error {
	return tx.Exec(`UPDATE batch_items SET status = $3 WHERE batch_id = $1 AND number = $2`, key.batch, key.number, string(status))
}

// countAttempt returns the attempts since the batch began or was last retried.
func countAttempt(tx *jobs.Tx, key itemKey) (attempts int, err error) {
	err = tx.QueryRow(`UPDATE batch_items SET attempts = attempts + 1 WHERE batch_id = $1 AND number = $2 RETURNING attempts - earlier_attempts`, key.batch, key.number).Scan(&attempts)
	return attempts, err
}

func endItem(tx *jobs.Tx, key itemKey, status jobs.Status, outcome Outcome) error {
	encoded, err := exactjson.MarshalLine(outcome)
	if err != nil {
		return err
	}
	text := strings.ToValidUTF8(string(encoded), "\ufffd")
	err = tx.Exec(`UPDATE batch_items SET status = $3, outcome = $4, size = size + $5 WHERE batch_id = $1 AND number = $2`,
		key.batch, key.number, string(status), text, len(text))
	if err != nil {
		return err
	}
	// Each status that ends an item has a counter of its name.
	return tx.Exec(fmt.Sprintf(`UPDATE batches SET %[1]s = %[1]s + 1, changed_at = $2 WHERE id = $1`, status), key.batch, time.Now().UnixMilli())
}

func cancelUnreleased(tx *jobs.Tx, id string, released int) error {
	if err := tx.Exec(`UPDATE batch_items SET status = 'cancelled' WHERE batch_id = $1 AND status = 'queued' AND number > $2`, id, released); err != nil {
		return err
	}
	return tx.Exec(`
		UPDATE batches SET cancelling = TRUE, changed_at = $2, cancelled = (SELECT COUNT(*) FROM batch_items WHERE batch_id = $1 AND status = 'cancelled')
		WHERE id = $1`, id, time.Now().UnixMilli())
}

// pruneBatches deletes a limited number at a time, so that a backlog can't hold the database for long.
func pruneBatches(tx *jobs.Tx, before time.Time) error {
	const expired = `(SELECT id FROM batches WHERE created_at < $1 AND changed_at < $1 AND completed + failed + cancelled = total ORDER BY created_at, id LIMIT 100)`
	if err := tx.Exec(`DELETE FROM batch_items WHERE batch_id IN `+expired, before.UnixMilli()); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM batches WHERE id IN `+expired, before.UnixMilli())
}

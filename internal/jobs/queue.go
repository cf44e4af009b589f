package jobs

import (
	"context"
	"time"

	"github.com/riverqueue/river"
)

// Kind is a kind of work, as its owner describes it.
type Kind struct {
	// Name is stored with each job, so it never changes.
	Name string
	// Concurrency is how many this process works on at once. With 0 it only adds them.
	Concurrency int
	// Migrations make the owner's tables. Each runs once, so the list only grows.
	Migrations []string
	// Work does a job, and ends it with [Job.Finish]. When ctx ends, its
	// [context.Cause] is [ErrCancelled], [ErrStopped] or [ErrLost].
	Work func(ctx context.Context, job *Job) error
	// Interrupted records a job that began and didn't finish, and may add it again.
	// The cause is what Work returned, or [ErrLost]. It can run in any process, and is
	// rolled back if the job finishes after all.
	Interrupted func(tx *Tx, id string, cause error) error
	// Prune deletes the work that finished before a time. It is optional.
	Prune func(tx *Tx, before time.Time) error
	// Release adds the jobs whose time has come, and returns when the next one's will, or zero.
	// It is optional. Each process that takes this kind calls it then, after [Queue.Wake],
	// and every second, so it must claim what it adds.
	Release func(ctx context.Context) (next time.Time, err error)
}

// Queue holds the jobs of one kind, in the order that they were added.
type Queue struct {
	kind  Kind
	woken signal
}

// Register adds a kind of work. It must come before any other use of db.
func (db *DB) Register(kind Kind) *Queue {
	db.queues[kind.Name] = &Queue{kind: kind}
	return db.queues[kind.Name]
}

// ticket is what River stores for a job.
type ticket struct {
	ID string `json:"id"`
}

func (ticket) Kind() string { return "spyglass" }

// Add queues a job for the owner's row id.
func (q *Queue) Add(tx *Tx, id string) error {
	inserted, err := tx.conn.river.InsertTx(tx.ctx, tx.sql, ticket{id}, &river.InsertOpts{Queue: q.kind.Name})
	if err != nil {
		return err
	}
	tx.added = true
	return tx.Exec(`INSERT INTO unfinished (kind, id, river_id) VALUES ($1, $2, $3)`, q.kind.Name, id, inserted.Job.ID)
}

// Cancel drops a job that has not begun. One that is running has its context ended,
// in whichever process, and goes on to Finish or Interrupted as usual.
func (q *Queue) Cancel(tx *Tx, id string) (running bool, err error) {
	found, err := Query(tx, (*heartbeat).columns,
		`UPDATE unfinished SET cancelled = TRUE WHERE kind = $1 AND id = $2 RETURNING kind, id, river_id, beats`, q.kind.Name, id)
	if err != nil {
		return false, err
	}
	for _, job := range found {
		if _, err := tx.conn.river.JobCancelTx(tx.ctx, tx.sql, job.riverID); err != nil {
			return false, err
		}
		running = running || job.beats > 0
	}
	return running, tx.Exec(`DELETE FROM unfinished WHERE kind = $1 AND id = $2 AND beats = 0`, q.kind.Name, id)
}

// Waiting counts the jobs of a kind that no process has begun.
func (db *DB) Waiting(ctx context.Context, kind string) (count int, err error) {
	if !db.Exists() {
		return 0, nil
	}
	err = db.Read(ctx, func(tx *Tx) error {
		return tx.QueryRow(`SELECT COUNT(*) FROM unfinished WHERE kind = $1 AND beats = 0`, kind).Scan(&count)
	})
	return count, err
}

package jobs

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

const (
	// A job is lost when this many checks in a row, a heartbeat apart, find no new beat.
	// Counting checks needs no shared clock, and no job is lost to a database outage.
	missedBeats      = 6
	roundsBeforeRest = 5
	pruneInterval    = 10 * time.Minute
)

// heartbeat is a job and its count of beats, as one check found them.
type heartbeat struct {
	kind, id       string
	riverID, beats int64
}

func (p *heartbeat) columns() []any { return []any{&p.kind, &p.id, &p.riverID, &p.beats} }

// monitor is what tend remembers from one round to the next.
type monitor struct {
	db             *DB
	working, down  bool
	idleRounds     int
	looked, pruned time.Time
	silent         map[heartbeat]int
}

func (db *DB) tend() {
	t := monitor{db: db}
	for {
		added := db.added.next()
		if db.Exists() {
			t.report(t.round(db.stopping))
		}
		if t.working {
			added = nil
		}
		select {
		case <-added:
		case <-time.After(db.heartbeat):
		case <-db.stopping.Done():
			return
		}
	}
}

func (t *monitor) round(ctx context.Context) error {
	if err := t.runRiverIfNeeded(ctx); err != nil {
		return err
	}
	if time.Since(t.looked) >= t.db.heartbeat {
		t.looked = time.Now()
		if err := t.findLost(ctx); err != nil {
			return err
		}
	}
	if time.Since(t.pruned) >= pruneInterval {
		if err := t.db.Write(ctx, t.prune); err != nil {
			return err
		}
		t.pruned = time.Now()
	}
	return nil
}

func (t *monitor) report(err error) {
	switch {
	case t.db.stopping.Err() != nil:
	case err != nil && !t.down:
		t.db.log(slog.LevelError, "%v", err)
	case err == nil && t.down:
		t.db.log(slog.LevelInfo, "the database is back")
	}
	t.down = err != nil
}

// runRiverIfNeeded runs River only while there are jobs, as its polling costs 3% of a
// core. A shared database's next job may come from anywhere, so there it always runs.
func (t *monitor) runRiverIfNeeded(ctx context.Context) error {
	if !t.db.takesJobs() {
		return nil
	}
	_, shared := t.db.engine.(postgresServer)
	if t.idleRounds >= roundsBeforeRest {
		// This is set before the check, so that no job can begin unseen and hold up the stop.
		t.db.resting.Store(true)
		defer t.db.resting.Store(false)
	}
	var wanted bool
	err := t.db.Read(ctx, func(tx *Tx) error {
		return tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM unfinished)`).Scan(&wanted)
	})
	switch {
	case err != nil:
	case wanted || shared:
		t.idleRounds = 0
		if err := t.db.current().river.Start(context.WithoutCancel(ctx)); err != nil { // It may be running already.
			return t.db.engine.unavailable(err)
		}
		t.working = true
	case t.idleRounds >= roundsBeforeRest:
		t.idleRounds, t.working = 0, false
		return t.db.current().river.Stop(ctx)
	case t.working:
		t.idleRounds++
	}
	return err
}

func (db *DB) takesJobs() bool {
	for _, queue := range db.queues {
		if queue.kind.Concurrency > 0 {
			return true
		}
	}
	return false
}

// findLost settles the jobs that River has handed out and nobody is working on.
// River itself would leave them until their timeout.
func (t *monitor) findLost(ctx context.Context) error {
	var taken []heartbeat
	err := t.db.Read(ctx, func(tx *Tx) (err error) {
		taken, err = Query(tx, (*heartbeat).columns, `
			SELECT kind, id, river_id, beats FROM unfinished
			WHERE NOT EXISTS (SELECT 1 FROM river_job WHERE river_job.id = river_id AND state = 'available')`)
		return err
	})
	if err != nil {
		return err
	}
	silent := make(map[heartbeat]int, len(taken))
	for _, job := range taken {
		if _, here := t.db.held.Load(job.riverID); here {
			continue
		}
		silent[job] = t.silent[job] + 1
		if queue, known := t.db.queues[job.kind]; known && silent[job] > missedBeats {
			err = errors.Join(err, t.settle(ctx, queue, job))
		}
	}
	t.silent = silent
	return err
}

var errSettled = errors.New("the job moved on")

func (t *monitor) settle(ctx context.Context, queue *Queue, job heartbeat) error {
	err := t.db.Write(ctx, func(tx *Tx) (err error) {
		if job.beats == 0 {
			err = queue.Add(tx, job.id) // It never began, so it is safe to hand on.
		} else {
			err = queue.kind.Interrupted(tx, job.id, ErrLost)
		}
		if err != nil {
			return err
		}
		still, err := tx.Change(`DELETE FROM unfinished WHERE river_id = $1 AND beats = $2`, job.riverID, job.beats)
		if err == nil && !still {
			return errSettled
		}
		return err
	})
	switch {
	case errors.Is(err, errSettled):
		return nil
	case err == nil:
		t.db.log(slog.LevelWarn, "%s %s was interrupted: %v", job.kind, job.id, ErrLost)
	}
	return err
}

func (t *monitor) prune(tx *Tx) error {
	for _, queue := range t.db.queues {
		if queue.kind.Prune == nil {
			continue
		}
		if err := queue.kind.Prune(tx, time.Now().Add(-Retention)); err != nil {
			return err
		}
	}
	return nil
}

package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"spyglass/internal/activity"
)

// Retention is how long finished work is kept.
const Retention = 30 * 24 * time.Hour

const (
	defaultHeartbeat = 2 * time.Second
	// stopTimeout is how long a stopped job has to record where it got to.
	stopTimeout = 5 * time.Second
)

// Options say where the database is.
type Options struct {
	// URL names a PostgreSQL database. Without one, File is used.
	URL string
	// File is the SQLite database, made on first need.
	File     string
	Activity *activity.Stream
	// Heartbeat is how often a running job shows that it lives. Tests shorten it.
	Heartbeat time.Duration
}

// DB is the database and the workers that this process gives to it.
type DB struct {
	engine    engine
	activity  *activity.Stream
	heartbeat time.Duration
	queues    map[string]*Queue

	opening sync.Mutex
	opened  *connection

	// held has the River id of each job at work here, so that this process never treats it as lost.
	held sync.Map

	committed signal
	added     signal

	// stopping ends when no job may begin, and halted when those that run must end.
	stopping, halted context.Context
	stop, halt       context.CancelFunc
	// resting is set while River may be stopping for lack of jobs.
	resting atomic.Bool
	tending sync.WaitGroup
}

// New checks the options, and touches no database.
func New(options Options) (*DB, error) {
	db := &DB{
		engine:    sqliteFile(options.File),
		activity:  cmp.Or(options.Activity, new(activity.Stream)),
		heartbeat: cmp.Or(options.Heartbeat, defaultHeartbeat),
		queues:    map[string]*Queue{},
	}
	if options.URL != "" {
		server, err := parsePostgres(options.URL)
		if err != nil {
			return nil, err
		}
		db.engine = server
	}
	db.stopping, db.stop = context.WithCancel(context.Background())
	db.halted, db.halt = context.WithCancel(context.Background())
	return db, nil
}

// Start returns at once. From then on this process takes jobs, and looks for
// those whose worker has died. A database that is down is tried until it is up.
func (db *DB) Start() {
	db.tending.Go(db.tend)
	for _, queue := range db.queues {
		if queue.kind.Release != nil && queue.kind.Concurrency > 0 {
			db.tending.Go(func() { db.releaseOnTime(queue) })
		}
	}
}

// Stop takes no more jobs, and lets the running ones finish until ctx ends. Those
// still running then have their contexts ended with [ErrStopped].
func (db *DB) Stop(ctx context.Context) error {
	db.stop()
	defer db.halt()
	db.tending.Wait()
	conn := db.current()
	if conn == nil {
		return nil
	}
	db.log(slog.LevelInfo, "taking no more jobs")
	err := conn.river.Stop(ctx)
	if err != nil {
		db.halt()
		briefly, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		if err = conn.river.Stop(briefly); err != nil {
			err = fmt.Errorf("some jobs could not record their end, and will be found interrupted: %w", err)
		}
	}
	db.opening.Lock()
	defer db.opening.Unlock()
	db.opened = nil
	return errors.Join(err, conn.close())
}

// Exists reports whether there may be anything stored. A listing can ask first,
// so that looking doesn't make a database.
func (db *DB) Exists() bool { return db.engine.exists() }

func (db *DB) log(level slog.Level, format string, args ...any) {
	db.activity.Publish(activity.Event{Level: level, Component: activity.Jobs, Message: fmt.Sprintf(format, args...)})
}

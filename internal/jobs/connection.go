package jobs

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"spyglass/internal/fault"
)

// engine is all that differs between SQLite and PostgreSQL.
type engine interface {
	exists() bool
	connect(ctx context.Context) (*connection, error)
	// lock keeps every other process out until unlock is called.
	lock(ctx context.Context) (unlock func(), err error)
	// passing reports whether an error is temporary: the database is at fault, and not the statement.
	passing(err error) bool
	unavailable(cause error) error
}

type connection struct {
	sql    *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	river  *river.Client[*sql.Tx]
	close  func() error
}

func (db *DB) current() *connection {
	db.opening.Lock()
	defer db.opening.Unlock()
	return db.opened
}

// open connects and migrates on first need. A failure is not remembered.
func (db *DB) open(ctx context.Context) (*connection, error) {
	if conn := db.current(); conn != nil {
		return conn, nil
	}
	// The lock comes before the mutex, so that callers wait side by side for a database that is down.
	unlock, err := db.engine.lock(ctx)
	if err != nil {
		return nil, db.engine.unavailable(err)
	}
	defer unlock()
	db.opening.Lock()
	defer db.opening.Unlock()
	if db.opened != nil {
		return db.opened, nil
	}
	if db.stopping.Err() != nil {
		return nil, errShuttingDown
	}

	conn, err := db.engine.connect(ctx)
	if err != nil {
		return nil, db.engine.unavailable(err)
	}
	if err = db.migrate(ctx, conn); err == nil {
		conn.river, err = river.NewClient(conn.driver, db.riverConfig())
	}
	if err != nil {
		return nil, db.engine.unavailable(errors.Join(err, conn.close()))
	}
	db.opened = conn
	return conn, nil
}

var errShuttingDown = fault.New(fault.Unavailable, "the server is shutting down. Try again when it is back.")

func (db *DB) riverConfig() *river.Config {
	config := &river.Config{
		// River's defaults leave up to a second between one job and the next.
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: 200 * time.Millisecond,
		// Owners set their own deadlines and decide what is safe to repeat.
		JobTimeout:  Retention,
		MaxAttempts: 1,
		Logger:      db.riverLogger(),
		Workers:     river.NewWorkers(),
	}
	river.AddWorker(config.Workers, river.WorkFunc(db.work))
	for name, queue := range db.queues {
		if queue.kind.Concurrency == 0 {
			continue
		}
		if config.Queues == nil {
			config.Queues = map[string]river.QueueConfig{}
		}
		config.Queues[name] = river.QueueConfig{MaxWorkers: queue.kind.Concurrency}
	}
	return config
}

// riverLogger logs at debug level, as River complains many times a second during
// an outage that tend reports once.
func (db *DB) riverLogger() *slog.Logger {
	return slog.New(slog.NewTextHandler(debugLog{db}, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

type debugLog struct{ db *DB }

func (l debugLog) Write(line []byte) (int, error) {
	l.db.log(slog.LevelDebug, "River: %s", bytes.TrimSpace(line))
	return len(line), nil
}

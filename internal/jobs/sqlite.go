package jobs

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"spyglass/internal/fault"
)

// A transaction takes the write lock as it begins, since one that asks later fails without waiting.
const sqliteSettings = "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate"

type sqliteFile string

func (f sqliteFile) exists() bool {
	_, err := os.Stat(string(f))
	return err == nil
}

func (f sqliteFile) lock(ctx context.Context) (func(), error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (f sqliteFile) connect(context.Context) (*connection, error) {
	path := url.URL{Path: filepath.ToSlash(string(f))}
	pool, err := sql.Open("sqlite", "file:"+path.EscapedPath()+"?"+sqliteSettings)
	if err != nil {
		return nil, err
	}
	// SQLite has one writer, and waiting in Go is fairer than its retries.
	pool.SetMaxOpenConns(1)
	return &connection{sql: pool, driver: riversqlite.New(pool), close: pool.Close}, nil
}

func (sqliteFile) passing(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_INTERRUPT:
		return true
	}
	return false
}

func (f sqliteFile) unavailable(cause error) error {
	return fault.New(fault.Unavailable, "the database %s can't be used: %w. Check that file and the space on its disk, then try again.", string(f), cause)
}

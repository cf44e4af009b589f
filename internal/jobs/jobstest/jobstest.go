// Package jobstest gives tests real databases: SQLite, and a PostgreSQL server of their own.
package jobstest

import (
	"context"
	"path/filepath"
	"testing"

	"spyglass/internal/jobs"
)

// OnBoth runs test on an empty database of each kind.
func OnBoth(t *testing.T, test func(t *testing.T, options jobs.Options)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		test(t, jobs.Options{File: filepath.Join(t.TempDir(), "spyglass.db")})
	})
	t.Run("postgres", func(t *testing.T) {
		test(t, jobs.Options{URL: StartPostgres(t).URL})
	})
}

// New returns a database that stops with the test. Register with it, then start it.
func New(tb testing.TB, options jobs.Options) *jobs.DB {
	tb.Helper()
	db, err := jobs.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		if err := db.Stop(now); err != nil {
			tb.Error(err)
		}
	})
	return db
}

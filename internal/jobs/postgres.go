package jobs

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"spyglass/internal/fault"
)

const (
	// Transactions last milliseconds, so a few connections serve any number of jobs.
	postgresConnections = 4
	connectTimeout      = 5 * time.Second
	migrationLock       = 0x737079676c617373 // "spyglass"
)

type postgresServer struct{ config *pgxpool.Config }

func parsePostgres(address string) (postgresServer, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The parser's message quotes the address, and can't always find the password to hide it.
		return postgresServer{}, fault.New(fault.InvalidArgument,
			"SPYGLASS_DATABASE_URL is not a PostgreSQL address. Write it as postgres://user:password@host:5432/database, with special characters percent-encoded.")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	return postgresServer{config}, nil
}

func (postgresServer) exists() bool { return true }

func (s postgresServer) lock(ctx context.Context) (func(), error) {
	session, err := pgx.ConnectConfig(ctx, s.config.ConnConfig)
	if err != nil {
		return nil, err
	}
	// The lock ends with its session.
	unlock := func() { _ = session.Close(ctx) }
	if _, err := session.Exec(ctx, `SELECT pg_advisory_lock($1)`, int64(migrationLock)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (s postgresServer) connect(ctx context.Context) (*connection, error) {
	// Without a listener, River learns of new and cancelled jobs only by polling.
	listener, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), s.config.Copy())
	if err != nil {
		return nil, err
	}
	pool := stdlib.OpenDB(*s.config.ConnConfig)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	return &connection{
		sql:    pool,
		driver: riverdatabasesql.NewWithPgxListener(pool, listener),
		close: func() error {
			listener.Close()
			return pool.Close()
		},
	}, nil
}

func (postgresServer) passing(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A lost connection, a deadlock, no resources, a shutdown, or a standby that takes no writes.
		for _, class := range []string{"08", "40", "53", "57", "25006"} {
			if strings.HasPrefix(refusal.Code, class) {
				return true
			}
		}
		return false
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

func (postgresServer) unavailable(cause error) error {
	return fault.New(fault.Unavailable,
		"the database can't be used: %w. Runs, batches and schedules need it: check PostgreSQL and SPYGLASS_DATABASE_URL, then try again.", cause)
}

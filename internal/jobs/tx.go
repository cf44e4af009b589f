package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

const (
	// A database that is silent for this long counts as down.
	txTimeout = 15 * time.Second
	// pollInterval is how soon Wait sees what another process wrote.
	pollInterval = 100 * time.Millisecond
)

// Tx is a transaction. Its function must use no other: SQLite has one connection.
type Tx struct {
	ctx   context.Context //nolint:containedctx // It lives exactly as long as the transaction.
	sql   *sql.Tx
	conn  *connection
	added bool

	afterCommit []func()
}

// AfterCommit has do run once a [DB.Write] has committed, and never if it doesn't.
func (tx *Tx) AfterCommit(do func()) { tx.afterCommit = append(tx.afterCommit, do) }

// Exec runs a statement.
func (tx *Tx) Exec(statement string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, statement, args...)
	return err
}

// Change runs a statement, and reports whether it touched any row.
func (tx *Tx) Change(statement string, args ...any) (bool, error) {
	result, err := tx.sql.ExecContext(tx.ctx, statement, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// QueryRow runs a query for one row. Without one, Scan returns [sql.ErrNoRows].
func (tx *Tx) QueryRow(query string, args ...any) *sql.Row {
	return tx.sql.QueryRowContext(tx.ctx, query, args...)
}

// Query returns a T for each row, scanned into the fields that columns points at.
func Query[T any](tx *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.sql.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := rows.Scan(columns(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// JSON scans a column of JSON text into a value.
func JSON(into any) sql.Scanner { return jsonColumn{into} }

type jsonColumn struct{ into any }

func (c jsonColumn) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.into)
}

// Write commits what write does, unless it fails. It goes through even when ctx
// has ended, so that work which was cancelled can say so.
func (db *DB) Write(ctx context.Context, write func(*Tx) error) error {
	var done *Tx
	err := db.transact(ctx, nil, func(tx *Tx) error {
		done = tx
		return write(tx)
	})
	if err != nil {
		return err
	}
	for _, do := range done.afterCommit {
		do()
	}
	db.committed.fire()
	if done.added {
		db.added.fire()
	}
	return nil
}

// Read gives read one consistent view of the database.
func (db *DB) Read(ctx context.Context, read func(*Tx) error) error {
	return db.transact(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, read)
}

// Wait reads until check is done or fails, or ctx ends. It reads at least once, then
// straight after each write by this process, and often enough to follow any other.
func (db *DB) Wait(ctx context.Context, check func(*Tx) (done bool, err error)) error {
	for {
		committed := db.committed.next()
		var done bool
		err := db.Read(ctx, func(tx *Tx) (err error) {
			done, err = check(tx)
			return err
		})
		if done || err != nil {
			return err
		}
		select {
		case <-committed:
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (db *DB) transact(ctx context.Context, options *sql.TxOptions, do func(*Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), txTimeout)
	defer cancel()
	conn, err := db.open(ctx)
	if err != nil {
		return err
	}
	err = conn.transact(ctx, options, do)
	if err != nil && (ctx.Err() != nil || db.engine.passing(err)) {
		return db.engine.unavailable(err)
	}
	return err
}

func (c *connection) transact(ctx context.Context, options *sql.TxOptions, do func(*Tx) error) error {
	tx, err := c.sql.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(&Tx{ctx: ctx, sql: tx, conn: c}); err != nil {
		return err
	}
	return tx.Commit()
}

package jobs

import (
	"context"
	"fmt"

	"github.com/riverqueue/river/rivermigrate"
)

// A row of unfinished is a job from when it is added until it ends. It has begun
// once it has a heartbeat.
var ownMigrations = []string{
	`CREATE TABLE unfinished (
		kind      TEXT NOT NULL,
		id        TEXT NOT NULL,
		river_id  BIGINT PRIMARY KEY,
		beats     BIGINT NOT NULL DEFAULT 0,
		cancelled BOOLEAN NOT NULL DEFAULT FALSE
	);
	CREATE INDEX unfinished_by_id ON unfinished (kind, id)`,
}

func (db *DB) migrate(ctx context.Context, conn *connection) error {
	migrator, err := rivermigrate.New(conn.driver, &rivermigrate.Config{Logger: db.riverLogger()})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return conn.transact(ctx, nil, func(tx *Tx) error {
		if err := tx.Exec(`CREATE TABLE IF NOT EXISTS schema_versions (owner TEXT PRIMARY KEY, version BIGINT NOT NULL)`); err != nil {
			return err
		}
		if err := upgrade(tx, "jobs", ownMigrations); err != nil {
			return err
		}
		for name, queue := range db.queues {
			if err := upgrade(tx, name, queue.kind.Migrations); err != nil {
				return err
			}
		}
		return nil
	})
}

func upgrade(tx *Tx, owner string, migrations []string) error {
	var version int
	if err := tx.QueryRow(`SELECT COALESCE(MAX(version), 0) FROM schema_versions WHERE owner = $1`, owner).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("a newer Spyglass wrote it, so upgrade this one (%s is at version %d, and this build knows %d)", owner, version, len(migrations))
	}
	for i := version; i < len(migrations); i++ {
		if err := tx.Exec(migrations[i]); err != nil {
			return fmt.Errorf("migration %d of %s: %w", i+1, owner, err)
		}
	}
	return tx.Exec(`INSERT INTO schema_versions VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET version = excluded.version`, owner, len(migrations))
}

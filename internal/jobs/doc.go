// Package jobs runs long work from a durable queue: River, on SQLite for one
// machine or on PostgreSQL for several.
//
// The owner of a kind of work keeps its own tables, and registers before [DB.Start]:
//
//	queue := db.Register(jobs.Kind{
//		Name:        "run",
//		Concurrency: 2,
//		Migrations:  []string{`CREATE TABLE runs (id TEXT PRIMARY KEY, status TEXT NOT NULL)`},
//		Work: func(ctx context.Context, job *jobs.Job) error {
//			// Work until ctx ends, recording progress with job.Save. Then:
//			return job.Finish(ctx, func(tx *jobs.Tx) error {
//				return tx.Exec(`UPDATE runs SET status = 'completed' WHERE id = $1`, job.ID)
//			})
//		},
//		Interrupted: func(tx *jobs.Tx, id string, cause error) error {
//			return tx.Exec(`UPDATE runs SET status = 'failed' WHERE id = $1`, id)
//		},
//	})
//
// Its row and the job go in together:
//
//	err := db.Write(ctx, func(tx *jobs.Tx) error {
//		if err := tx.Exec(`INSERT INTO runs VALUES ($1, 'queued')`, id); err != nil {
//			return err
//		}
//		return queue.Add(tx, id)
//	})
//
// A job begins at most once. Once it has begun, exactly one of [Job.Finish] and
// [Kind.Interrupted] commits, whichever process dies and when. [Queue.Cancel] and
// [DB.Wait] work from any process. While the database is down, calls fail with
// fault.Unavailable, and running jobs hold their results until it is back.
//
// Work for a later time stays in its owner's tables until [Kind.Release] adds it, so
// River rests meanwhile.
//
// One text of SQL serves both databases: write $1 for arguments, keep to TEXT,
// BIGINT (times as Unix milliseconds) and BOOLEAN, and store text from outside as
// JSON, since PostgreSQL refuses a NUL and broken UTF-8.
package jobs

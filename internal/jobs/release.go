package jobs

import (
	"log/slog"
	"time"

	"spyglass/internal/fault"
)

// releaseInterval is how soon a process sees a time that another has stored. It also
// bounds how late work is after the machine has slept, or its clock was set.
const releaseInterval = time.Second

// Wake has this process call [Kind.Release] as soon as tx commits.
func (q *Queue) Wake(tx *Tx) { tx.AfterCommit(q.woken.fire) }

func (db *DB) releaseOnTime(queue *Queue) {
	failing := false
	for {
		woken, wait := queue.woken.next(), releaseInterval
		if db.Exists() {
			next, err := queue.kind.Release(db.stopping)
			if err == nil && !next.IsZero() {
				wait = min(wait, time.Until(next))
			}
			// tend reports an outage.
			if err != nil && !failing && fault.CodeOf(err) != fault.Unavailable {
				db.log(slog.LevelError, "a %s job could not be queued: %v", queue.kind.Name, err)
			}
			failing = err != nil
		}
		select {
		case <-woken:
		case <-time.After(wait):
		case <-db.stopping.Done():
			return
		}
	}
}

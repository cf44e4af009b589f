package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/jobs"
)

// retryPauses come between the tries at a message. The last one repeats.
var retryPauses = []time.Duration{time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour}

const (
	// A message is given up when it is this old and has had this many tries, as its server may have been off for most of that time.
	giveUpAge      = 24 * time.Hour
	giveUpAttempts = 10
	// maxUnsent bounds the messages that one schedule keeps for a webhook that is down.
	maxUnsent = 100
)

// queueMessage stores a run's message. The caller saves the run.
func (s *Schedules) queueMessage(tx *jobs.Tx, row *scheduleRow, run *runRow, messageType string) error {
	unsent, err := queryRuns(tx, withoutResult, `WHERE schedule = $1 AND send_at > 0 AND NOT sending ORDER BY number DESC LIMIT $2 OFFSET $2`, row.name, maxUnsent-1)
	if err != nil {
		return err
	}
	for _, oldest := range unsent {
		if err := s.endDelivery(tx, &oldest, Undelivered, fmt.Sprintf("it was dropped, as %d newer messages were waiting.", maxUnsent)); err != nil {
			return err
		}
	}
	if err := run.saveMessage(tx, newMessage(row, run.ScheduledRun, messageType)); err != nil {
		return err
	}
	run.Delivery, run.sendAt = &WebhookDelivery{ID: "msg_" + run.key.id, Type: messageType, Status: Pending}, toMillis(now())
	// Messages go in order, so a long pause of an older one would hold this one up.
	return s.retryMessagesNow(tx, row.name)
}

func (s *Schedules) retryMessagesNow(tx *jobs.Tx, name string) error {
	s.deliveries.Wake(tx)
	return tx.Exec(`UPDATE schedule_runs SET send_at = $2 WHERE schedule = $1 AND send_at > 0 AND send_at > $2`, name, toMillis(now()))
}

// releaseDeliveries queues a try at each schedule's oldest message, so that a failure never arrives after its recovery.
func (s *Schedules) releaseDeliveries(ctx context.Context) (time.Time, error) {
	return s.release(ctx, `
		SELECT schedule, id, send_at FROM schedule_runs AS run
		WHERE send_at > 0 AND NOT sending AND NOT EXISTS (
			SELECT 1 FROM schedule_runs AS older WHERE older.schedule = run.schedule AND older.send_at > 0 AND older.number < run.number)
		ORDER BY send_at`,
		func(tx *jobs.Tx, due dueRow) error {
			return withRun(due.key.String(), func(tx *jobs.Tx, _ *scheduleRow, run *runRow) error {
				if run.sending || run.sendAt != due.at {
					return nil
				}
				run.sending = true
				if err := run.save(tx); err != nil {
					return err
				}
				return s.deliveries.Add(tx, run.key.String())
			})(tx)
		})
}

// deliver is the job that tries a message once. It goes to the schedule's present webhook, so correcting that rescues it.
func (s *Schedules) deliver(ctx context.Context, job *jobs.Job) error {
	var out post
	err := job.Save(ctx, withRun(job.ID, func(tx *jobs.Tx, row *scheduleRow, run *runRow) (err error) {
		out = post{id: run.Delivery.ID, address: row.Webhook, secret: row.Secret}
		out.body, err = run.readMessage(tx)
		return err
	}))
	if err != nil {
		return err
	}
	if out.address == "" {
		return job.Finish(ctx, withRun(job.ID, func(tx *jobs.Tx, _ *scheduleRow, run *runRow) error {
			return s.endDelivery(tx, run, Withdrawn, "the schedule no longer has a webhook.")
		}))
	}
	failure := s.send(ctx, out)
	return job.Finish(ctx, withRun(job.ID, func(tx *jobs.Tx, _ *scheduleRow, run *runRow) error { return s.endTry(tx, run, failure) }))
}

// deliveryInterrupted tries again. The message may have arrived, and its id lets the receiver tell.
func (s *Schedules) deliveryInterrupted(tx *jobs.Tx, id string, cause error) error {
	return withRun(id, func(tx *jobs.Tx, _ *scheduleRow, run *runRow) error { return s.endTry(tx, run, cause) })(tx)
}

func (s *Schedules) endTry(tx *jobs.Tx, run *runRow, failure error) error {
	delivery := run.Delivery
	delivery.Attempts++
	if failure == nil {
		return s.endDelivery(tx, run, Delivered, "")
	}
	_, final := errors.AsType[finalError](failure)
	if final || delivery.Attempts >= giveUpAttempts && time.Since(run.FinishedAt) >= giveUpAge {
		return s.endDelivery(tx, run, Undelivered, failure.Error()+".")
	}
	delivery.Error = failure.Error() + "."
	run.sending, run.sendAt = false, toMillis(now().Add(retryPauses[min(delivery.Attempts, len(retryPauses))-1]))
	s.announce(tx, activity.WebhookTried, run, "webhook", "retried", delivery.Error)
	s.deliveries.Wake(tx)
	return run.save(tx)
}

func (s *Schedules) endDelivery(tx *jobs.Tx, run *runRow, status DeliveryStatus, cause string) error {
	run.Delivery.Status, run.Delivery.Error, run.sending, run.sendAt = status, cause, false, 0
	s.announce(tx, activity.WebhookTried, run, "webhook", string(status), cause)
	s.deliveries.Wake(tx)
	return run.save(tx)
}

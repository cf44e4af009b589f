package agent

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/jobs"
)

func changedEvent(run *Run) activity.Event {
	event := activity.Event{
		Component: activity.Agent, Kind: activity.RunChanged, Run: run.ID, Session: run.Session,
		Message: fmt.Sprintf("%s %s", run.Kind, run.Status), Fields: map[string]any{"kind": string(run.Kind), "status": string(run.Status)},
	}
	if run.Status == jobs.Failed {
		event.Level, event.Fields["error"] = slog.LevelWarn, run.Error
	}
	return event
}

func steppedEvent(run *Run, step Step) activity.Event {
	return activity.Event{
		Component: activity.Agent, Kind: activity.RunStepped, Run: run.ID, Session: run.Session,
		Message: stepLine(step), Fields: map[string]any{"step": step.N, "tool": step.tool()},
	}
}

func stepLine(step Step) string { return fmt.Sprintf("step %d: %s", step.N, step.Summary()) }

const (
	relayInterval = 250 * time.Millisecond
	// relayOverlap allows for slow commits, and for machines whose clocks differ.
	relayOverlap = 30 * time.Second
)

// Relay publishes what other processes on the database do to runs, until ctx
// ends. Those events have the field "relayed", so that they are counted once.
func (r *Runs) Relay(ctx context.Context) {
	var seen map[string]change
	looked := time.Now()
	for ctx.Err() == nil {
		now := time.Now()
		// An outage is reported by the jobs package, and caught up with afterwards.
		if latest, events, err := r.changesSince(ctx, looked.Add(-relayOverlap), seen); err == nil {
			seen, looked = latest, now
			for _, event := range events {
				event.Fields["relayed"] = true
				r.stream.Publish(event)
			}
		}
		select {
		case <-time.After(relayInterval):
		case <-ctx.Done():
		}
	}
}

// changesSince compares the runs that changed lately with how they were seen. The first call records them and returns no events.
func (r *Runs) changesSince(ctx context.Context, since time.Time, seen map[string]change) (latest map[string]change, events []activity.Event, err error) {
	latest = map[string]change{}
	maps.Copy(latest, seen)
	maps.DeleteFunc(latest, func(_ string, c change) bool { return c.status.Ended() })
	err = r.db.Read(ctx, func(tx *jobs.Tx) error {
		changes, err := r.store.changedSince(tx, since)
		if err != nil {
			return err
		}
		for _, now := range changes {
			latest[now.id] = now
			if seen == nil || now == seen[now.id] || now.by == r.store.process {
				continue
			}
			missed, err := r.eventsBetween(tx, seen[now.id], now)
			if err != nil {
				return err
			}
			events = append(events, missed...)
		}
		return nil
	})
	return latest, events, err
}

func (r *Runs) eventsBetween(tx *jobs.Tx, before, now change) ([]activity.Event, error) {
	run, err := r.store.get(tx, now.id)
	if err != nil {
		return nil, err
	}
	var events []activity.Event
	if now.status != before.status && !now.status.Ended() {
		events = append(events, changedEvent(&run))
	}
	steps, err := r.store.steps(tx, now.id, before.steps, now.steps)
	for _, step := range steps {
		events = append(events, steppedEvent(&run, step))
	}
	if now.status.Ended() {
		events = append(events, changedEvent(&run))
	}
	return events, err
}

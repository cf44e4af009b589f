package main

import (
	"context"
	"log/slog"

	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/jobs"
)

// wireJobs comes before the parts that register kinds of work. Only a server starts
// the queue, so that a one-off command never takes another's job.
func (p *parts) wireJobs(*api.Options) (err error) {
	p.drain = gracePeriod
	p.jobs, err = jobs.New(jobs.Options{
		URL: p.settings.DatabaseURL, File: p.database, Activity: p.stream,
	})
	return err
}

// stopJobs comes before any part closes, as running jobs use them all.
func (p *parts) stopJobs() {
	if p.jobs == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.drain)
	defer cancel()
	if err := p.jobs.Stop(ctx); err != nil {
		p.stream.Publish(activity.Event{Level: slog.LevelWarn, Component: activity.Jobs, Message: err.Error()})
	}
}

package main

import (
	"context"
	"log/slog"
	"math"

	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/jobs"
	"spyglass/script"
)

// wireJobs comes before the parts that register kinds of work. It doesn't start the
// queue, so that a one-off command takes no job.
func (p *parts) wireJobs(*api.Options) (err error) {
	p.drain = gracePeriod
	p.jobs, err = jobs.New(jobs.Options{
		URL: p.settings.DatabaseURL, File: p.database, Activity: p.stream,
	})
	return err
}

func (p *parts) wireBatches(options *api.Options) error {
	options.Batches = script.NewBatches(options.Scripts, p.jobs, p.settings.Script.BatchMaxConcurrent)
	p.storedGauge("batch_items_unfinished", "Items of script batches that are queued or running, on any worker.", options.Batches.Unfinished)
	return nil
}

// storedGauge reports a count from the database, so every process that shares the database reports the same value.
func (p *parts) storedGauge(name, help string, count func(context.Context) (int, error)) {
	p.metrics.Gauge(name, help+" NaN while the database is down.", func() float64 {
		counted, err := count(context.Background())
		if err != nil {
			return math.NaN()
		}
		return float64(counted)
	})
}

// workAlone lets a command that found no server do its own jobs, and finish any older
// ones that it picks up. A shared database has workers for that.
func (p *parts) workAlone() {
	if p.settings.DatabaseURL == "" {
		p.drain = p.settings.Script.Timeout
		p.jobs.Start()
	}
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

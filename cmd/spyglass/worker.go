package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"spyglass/browser/chromium"
	"spyglass/internal/config"
)

type workerCommand struct {
	Drain time.Duration `default:"20s" help:"How long running jobs may take to finish when it is told to stop."`
}

func (workerCommand) Help() string {
	return "It runs agents, script batches and schedules from the PostgreSQL database in SPYGLASS_DATABASE_URL, with a browser of its own. " +
		"Its port serves /healthz and /metrics, and no operation."
}

func (c workerCommand) Run(ctx context.Context, settings *config.Config) error {
	if err := checkWorker(settings); err != nil {
		return exitError{err, exitUsage}
	}
	// A scheduled run reads its script by name, so without the servers' folder or a browser it could only fail.
	if settings.Script.Dir == filepath.Join(settings.DataDir, "scripts") || settings.Browser.Mode == "disabled" {
		settings.Script.ScheduleMaxConcurrent = 0
	}
	s, err := serveFolder(ctx, settings, "Give each worker its own SPYGLASS_DATA_DIR", func(s *server) {
		s.http.Handler, s.drain = s.api.StatusOnly(), c.Drain
	})
	if err != nil {
		return err
	}
	fmt.Printf("Spyglass worker is listening on %[1]s\n  Health   %[1]s/healthz\n  Metrics  %[1]s/metrics\n", s.url)
	return s.wait(ctx)
}

// checkWorker refuses to start a worker that would fail its jobs, since by failing fast it would take most of the queue.
func checkWorker(settings *config.Config) error {
	if err := settings.CheckWorker(); err != nil {
		return err
	}
	if mode := settings.Browser.Mode; mode == "disabled" || mode == "connect" {
		return nil
	}
	_, err := chromium.Find(settings.Browser.Executable)
	return err
}

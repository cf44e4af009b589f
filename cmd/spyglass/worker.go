package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"spyglass/browser/chromium"
	"spyglass/internal/config"
)

type workerCommand struct {
	Drain time.Duration `default:"20s" help:"How long running jobs may take to finish when it is told to stop."`
}

func (workerCommand) Help() string {
	return "It runs agents and script batches from the PostgreSQL database in SPYGLASS_DATABASE_URL, with a browser of its own. " +
		"Its port serves /healthz and /metrics, and no operation."
}

func (c workerCommand) Run(ctx context.Context, settings *config.Config) error {
	if err := checkWorker(settings); err != nil {
		return exitError{err, exitUsage}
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

// checkWorker refuses to start a worker that would fail its jobs, as that one would take more than any other.
func checkWorker(settings *config.Config) error {
	switch atOnce := settings.Agent.MaxConcurrent + settings.Script.BatchMaxConcurrent; {
	case settings.DatabaseURL == "":
		return errors.New(`a worker takes jobs from a shared database. Set SPYGLASS_DATABASE_URL to the servers' postgres:// address. ` +
			`On one machine, "spyglass serve" runs the jobs itself`)
	case atOnce > settings.Browser.MaxSessions:
		return fmt.Errorf("SPYGLASS_SCRIPT_BATCH_MAX_CONCURRENT and SPYGLASS_AGENT_MAX_CONCURRENT allow %d jobs at once, and each needs a session. "+
			"Raise SPYGLASS_MAX_SESSIONS from %d, or lower them", atOnce, settings.Browser.MaxSessions)
	case settings.Browser.Mode == "disabled" && settings.Script.BatchMaxConcurrent > 0:
		return errors.New("scripts need a browser. Change SPYGLASS_BROWSER_MODE, or set SPYGLASS_SCRIPT_BATCH_MAX_CONCURRENT=0")
	case settings.Browser.Mode == "disabled", settings.Browser.Mode == "connect":
		return nil
	}
	_, err := chromium.Find(settings.Browser.Executable)
	return err
}

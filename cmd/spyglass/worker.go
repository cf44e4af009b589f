package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/config"
)

type workerCommand struct {
	Drain time.Duration `default:"20s" help:"How long running jobs may take to finish when it is told to stop."`
}

func (workerCommand) Help() string {
	return "It runs agents and script batches from the PostgreSQL database in SPYGLASS_DATABASE_URL, with a browser of its own. " +
		"Its port serves only /healthz and /metrics."
}

func (c workerCommand) Run(ctx context.Context, settings *config.Config) error {
	if settings.DatabaseURL == "" {
		return exitError{errors.New(`a worker takes jobs from a shared database. Set SPYGLASS_DATABASE_URL to the servers' postgres:// address. ` +
			`On one machine, "spyglass serve" runs the jobs itself`), exitUsage}
	}
	lease, holder, err := claim(ctx, settings)
	if err != nil {
		return err
	}
	if lease == nil {
		return fmt.Errorf("another Spyglass (process %d, at %s) uses %s. Give each worker its own SPYGLASS_DATA_DIR",
			holder.PID, cmp.Or(holder.URL, "no port"), settings.DataDir)
	}
	listener, err := listen(ctx, settings, settings.HTTP.Port)
	if err != nil {
		lease.Release()
		return err
	}
	s, err := startServer(settings, new(activity.Stream), lease, nil)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	routes := http.NewServeMux()
	routes.Handle("/healthz", s.api)
	routes.Handle("/metrics", s.api)
	s.http.Handler, s.drain = routes, c.Drain
	s.serve(listener)
	fmt.Printf("Spyglass worker is listening on %[1]s\n  Health   %[1]s/healthz\n  Metrics  %[1]s/metrics\n", s.url)
	return s.wait(ctx)
}

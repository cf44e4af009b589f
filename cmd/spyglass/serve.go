package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
)

type serveCommand struct {
	UntilIdle time.Duration `hidden:"" help:"Set by spyglass call."`
}

func (c serveCommand) Run(ctx context.Context, settings *config.Config) error {
	if c.UntilIdle > 0 {
		return serveUntilIdle(ctx, settings, c.UntilIdle)
	}
	s, err := serveFolder(ctx, settings, "Use that one, end it with spyglass stop, or set another SPYGLASS_DATA_DIR")
	if err != nil {
		return err
	}
	dashboard := s.url + "/"
	switch {
	case settings.Security.AuthToken != "":
		dashboard += ` (sign in with "spyglass dashboard")`
	case s.access.Tokenless == api.Nobody:
		// This is printed and never logged: the log is served, and passed around.
		dashboard = signInLink(s.url, s.access.Token) + "\n  Token      every caller needs it; \"spyglass token\" prints it"
	}
	fmt.Printf(`Spyglass is listening on %[1]s
  Dashboard  %[2]s
  MCP        %[1]s/mcp
  REST       %[1]s/docs
  Metrics    %[1]s/metrics
`, s.url, dashboard)
	return s.wait(ctx)
}

// serveFolder starts the data folder's one server, on its own port. ifTaken says what to do when it has one already.
func serveFolder(ctx context.Context, settings *config.Config, ifTaken string, adjust ...func(*server)) (*server, error) {
	lease, holder, err := claim(ctx, settings)
	if err != nil {
		return nil, err
	}
	if lease == nil {
		return nil, fmt.Errorf("another Spyglass (process %d, at %s) already serves %s. %s",
			holder.PID, cmp.Or(holder.URL, "no port"), settings.DataDir, ifTaken)
	}
	listener, err := listen(ctx, settings, settings.HTTP.Port)
	if err != nil {
		lease.Release()
		return nil, err
	}
	return startServer(settings, new(activity.Stream), lease, listener, adjust...)
}

// wait serves until ctx ends, then stops.
func (s *server) wait(ctx context.Context) error {
	defer s.stop()
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.failed:
		return err
	}
}

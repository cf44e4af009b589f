package main

import (
	"context"
	"errors"
	"fmt"

	"spyglass/bridge"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/openapi"
)

// dialRunning reaches the data folder's server. Without one, the error wraps [datadir.ErrNoServer].
func dialRunning(ctx context.Context, settings *config.Config) (*openapi.Client, error) {
	address, err := findRunning(ctx, settings)
	if err != nil {
		return nil, err
	}
	return bridge.Dial(address, settings.DataDir)
}

func findRunning(ctx context.Context, settings *config.Config) (*datadir.Address, error) {
	address, err := datadir.Find(ctx, settings.DataDir)
	if errors.Is(err, datadir.ErrNoServer) {
		return nil, fmt.Errorf(`%w for %s. Start one with "spyglass serve"`, err, settings.DataDir)
	}
	return address, err
}

// runningOrOwn reaches the data folder's server, or else one in this process, which opens no port and takes no lease.
func runningOrOwn(ctx context.Context, settings *config.Config, ifOwn ...func(*parts)) (client *openapi.Client, done func(), err error) {
	address, err := datadir.Find(ctx, settings.DataDir)
	if err != nil && !errors.Is(err, datadir.ErrNoServer) {
		return nil, nil, err
	}
	if err == nil && address.URL != "" {
		return openapi.Dial(address.URL, address.Token), func() {}, nil
	}
	// This process must take no queued run, as it would exit before finishing it.
	own := *settings
	own.Agent.MaxConcurrent, own.Script.ScheduleMaxConcurrent = 0, 0
	p, err := assemble(&own, new(activity.Stream), nil)
	if err != nil {
		return nil, nil, err
	}
	for _, prepare := range ifOwn {
		prepare(p)
	}
	return p.client, p.close, nil
}

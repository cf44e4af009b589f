package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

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
	return dialAddress(address, settings)
}

func findRunning(ctx context.Context, settings *config.Config) (*datadir.Address, error) {
	address, err := datadir.Find(ctx, settings.DataDir)
	if errors.Is(err, datadir.ErrNoServer) {
		return nil, fmt.Errorf(`%w for %s. Start one with "spyglass serve"`, err, settings.DataDir)
	}
	return address, err
}

func dialAddress(address *datadir.Address, settings *config.Config) (*openapi.Client, error) {
	if address.URL == "" {
		return nil, fmt.Errorf("the server of %s (process %d) runs with --no-listen, so it can't be shared. "+
			"Stop it, or set another SPYGLASS_DATA_DIR", settings.DataDir, address.PID)
	}
	return openapi.Dial(address.URL, address.Token), nil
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
	// It would not stay to finish a run that it took from the queue.
	own := *settings
	own.Agent.MaxConcurrent = 0
	p, err := assemble(&own, new(activity.Stream), nil)
	if err != nil {
		return nil, nil, err
	}
	for _, prepare := range ifOwn {
		prepare(p)
	}
	return p.client, p.close, nil
}

// callFor calls an operation, and decodes its reply.
func callFor[T any](ctx context.Context, client *openapi.Client, operation string, arguments map[string]any) (reply T, err error) {
	result, err := client.Call(ctx, operation, arguments)
	if err == nil {
		err = json.Unmarshal(result.JSON, &reply)
	}
	return reply, err
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"spyglass/internal/config"
	"spyglass/internal/exactjson"
	"spyglass/internal/words"
	"spyglass/openapi"
	"spyglass/script"
)

// eachFlags turn one run of a script into a batch.
type eachFlags struct {
	Each        string `placeholder:"FILE" help:"Run once for each line of this file, a JSON object of parameters, and print a JSON line for each."`
	Concurrency *int   `placeholder:"4" help:"With --each: the most runs at once."`
	Retries     *int   `placeholder:"0" help:"With --each: how often to repeat a run that fails. Only for a script that is safe to repeat."`
}

// runEach runs a batch. The common parameters go to every line that doesn't give its own.
func (c scriptRunCommand) runEach(ctx context.Context, settings *config.Config, common map[string]any) error {
	file, err := script.ReadBatchFile(c.Each, common)
	if err != nil {
		return exitError{err, exitUsage}
	}
	// Without a server this process does the work, but it starts no queued agent that its exit would cut short.
	settings.Agent.MaxConcurrent = 0
	client, done, err := c.connect(ctx, settings, (*parts).workAlone)
	if err != nil {
		return err
	}
	defer done()

	// The server checks too, but its errors can't name the file's lines.
	saved, err := openapi.CallFor[script.Script](ctx, client, "script_get", map[string]any{"name": c.Name})
	if err != nil {
		return err
	}
	if err := saved.CheckEach(file.Params, file.Position); err != nil {
		return exitError{err, exitUsage}
	}
	arguments := map[string]any{"name": c.Name, "params": file.Params}
	for name, value := range map[string]*int{"concurrency": c.Concurrency, "retries": c.Retries} {
		if value != nil {
			arguments[name] = *value
		}
	}
	// An interrupt must not lose the id of a batch that has started.
	batch, err := openapi.CallFor[script.Batch](context.WithoutCancel(ctx), client, "script_batch_start", arguments)
	if err != nil {
		return err
	}
	return printBatch(ctx, client, batch)
}

// printBatch prints a batch's items as they end, under a progress bar, and fails unless all of them completed.
func printBatch(ctx context.Context, client *openapi.Client, batch script.Batch) error {
	fmt.Fprintf(os.Stderr, "%s: %s\n", batch.ID, words.Count(batch.Total, "item"))
	bar := progressbar.NewOptions(batch.Total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	output := exactjson.NewEncoder(os.Stdout)
	follower := script.BatchFollower{
		Client: client, Batch: batch,
		OnItem: func(item script.Item) error {
			_ = bar.Clear()
			return output.Encode(item)
		},
		OnProgress: func(batch script.Batch, reachable bool) {
			if reachable {
				bar.Describe(fmt.Sprintf("%d running, %d failed", batch.Running, batch.Failed))
			} else {
				bar.Describe("waiting for the server or its database")
			}
			_ = bar.Set(batch.Ended())
		},
	}
	if err := follower.Follow(ctx); err != nil {
		_ = bar.Clear()
		return fmt.Errorf("%w\nThe batch is kept. For the rest: spyglass call script_batch_results batch_id=%s after=%d", err, batch.ID, follower.Delivered)
	}

	batch = follower.Batch
	summary := fmt.Sprintf("%d completed, %d failed and %d cancelled, in %s",
		batch.Completed, batch.Failed, batch.Cancelled, batch.FinishedAt.Sub(batch.CreatedAt).Round(100*time.Millisecond))
	if batch.Completed < batch.Total {
		return errors.New(summary)
	}
	fmt.Fprintln(os.Stderr, summary)
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/words"
	"spyglass/openapi"
	"spyglass/script"
)

const (
	progressInterval = 200 * time.Millisecond
	// outagePatience is how long a batch is followed while its server or database is away.
	outagePatience = 2 * time.Minute
)

// eachFlags turn one run of a script into a batch.
type eachFlags struct {
	Each        string `placeholder:"FILE" help:"Run once for each line of this file, a JSON object of parameters, and print a JSON line for each."`
	Concurrency *int   `placeholder:"4" help:"With --each: the most runs at once."`
	Retries     *int   `placeholder:"0" help:"With --each: how often to repeat a run that fails. Only for a script that is safe to repeat."`
}

// runEach runs a batch. The common parameters go to every line that doesn't give its own.
func (c scriptRunCommand) runEach(ctx context.Context, settings *config.Config, common map[string]any) error {
	sets, lines, err := jsonfile.ReadLines(c.Each)
	if err != nil {
		return exitError{err, exitUsage}
	}
	for i, own := range sets {
		sets[i] = maps.Clone(common)
		maps.Copy(sets[i], own)
	}
	// Without a server this process does the work, but it starts no queued agent that its exit would cut short.
	settings.Agent.MaxConcurrent = 0
	client, done, err := c.connect(ctx, settings, (*parts).workAlone)
	if err != nil {
		return err
	}
	defer done()

	// The server checks too, but knows nothing of lines.
	saved, err := callFor[script.Script](ctx, client, "script_get", map[string]any{"name": c.Name})
	if err != nil {
		return err
	}
	if err := saved.CheckEach(sets, func(i int) string { return fmt.Sprintf("%s, line %d", c.Each, lines[i]) }); err != nil {
		return exitError{err, exitUsage}
	}
	arguments := map[string]any{"name": c.Name, "params": sets}
	for name, value := range map[string]*int{"concurrency": c.Concurrency, "retries": c.Retries} {
		if value != nil {
			arguments[name] = *value
		}
	}
	// An interrupt must not lose the id of a batch that has started.
	batch, err := callFor[script.Batch](context.WithoutCancel(ctx), client, "script_batch_start", arguments)
	if err != nil {
		return err
	}
	return (&batchFollower{client: client, batch: batch}).follow(ctx)
}

// batchFollower prints a batch's items in order, each as soon as those before it have ended.
type batchFollower struct {
	client  *openapi.Client
	batch   script.Batch
	printed int
}

// follow cancels the batch when ctx ends, and still prints all of it.
func (f *batchFollower) follow(ctx context.Context) error {
	fmt.Fprintf(os.Stderr, "%s: %s\n", f.batch.ID, words.Count(f.batch.Total, "item"))
	bar := progressbar.NewOptions(f.batch.Total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	for answered := time.Now(); f.printed < f.batch.Total; {
		time.Sleep(progressInterval)
		operation := "script_batch_get"
		if ctx.Err() != nil {
			operation = "script_batch_cancel"
		}
		err := f.catchUp(context.WithoutCancel(ctx), operation, bar)
		problem, _ := errors.AsType[*openapi.Problem](err)
		switch {
		case err == nil:
			answered = time.Now()
			bar.Describe(fmt.Sprintf("%d running, %d failed", f.batch.Running, f.batch.Failed))
		case problem != nil && problem.Code == string(fault.Unavailable) && ctx.Err() == nil && time.Since(answered) < outagePatience:
			bar.Describe("waiting for the server or its database")
		default:
			_ = bar.Clear()
			return fmt.Errorf("%w\nThe batch is kept. For the rest: spyglass call script_batch_results batch_id=%s after=%d", err, f.batch.ID, f.printed)
		}
		_ = bar.Set(f.batch.Ended())
	}

	summary := fmt.Sprintf("%d completed, %d failed and %d cancelled, in %s",
		f.batch.Completed, f.batch.Failed, f.batch.Cancelled, f.batch.FinishedAt.Sub(f.batch.CreatedAt).Round(100*time.Millisecond))
	if f.batch.Completed < f.batch.Total {
		return errors.New(summary)
	}
	fmt.Fprintln(os.Stderr, summary)
	return nil
}

// catchUp prints no further than the count that it has read, so the last line comes with the final count.
func (f *batchFollower) catchUp(ctx context.Context, operation string, bar *progressbar.ProgressBar) error {
	batch, err := callFor[script.Batch](ctx, f.client, operation, map[string]any{"batch_id": f.batch.ID})
	if err != nil {
		return err
	}
	f.batch = batch
	output := exactjson.NewEncoder(os.Stdout)
	for f.printed < batch.Ended() {
		page, err := callFor[api.BatchResultsReply](ctx, f.client, "script_batch_results",
			map[string]any{"batch_id": batch.ID, "after": f.printed, "limit": min(batch.Ended()-f.printed, 100)})
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if !item.Status.Ended() {
				return nil
			}
			_ = bar.Clear()
			if err := output.Encode(item); err != nil {
				return err
			}
			f.printed++
		}
	}
	return nil
}

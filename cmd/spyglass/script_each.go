package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/exactjson"
	"spyglass/internal/words"
	"spyglass/openapi"
	"spyglass/script"
)

// maxEachBytes keeps a wrong file, such as a disk's image, from being read whole.
const maxEachBytes = 256 << 20

// eachFlags turn one run of a script into a batch.
type eachFlags struct {
	Each             string   `placeholder:"FILE" help:"Run once for each row of this CSV file or .xlsx workbook, or for each line that is a JSON object of parameters."`
	Sheet            string   `placeholder:"NAME" help:"With --each: the workbook's sheet. By default, the one with the header."`
	IgnoreColumn     []string `placeholder:"NAME" sep:"none" help:"With --each: a column to leave out, though its name is like a parameter's."`
	Concurrency      *int     `placeholder:"4" help:"With --each: the most runs at once."`
	Retries          *int     `placeholder:"0" help:"With --each: how often to repeat a run that fails. Only for a script that is safe to repeat."`
	RetryFailed      string   `placeholder:"BATCH" help:"Run the failed items of this batch again, and print all of its results."`
	IncludeCancelled bool     `help:"With --retry-failed: also run the items that were cancelled."`
	Format           *string  `enum:"json,csv" placeholder:"json" help:"Print a batch's results as json, a line for each item, or as csv."`
}

// isBatch is true for any of the flags, so that one that stands alone is refused.
func (f eachFlags) isBatch() bool {
	return f.Each != "" || f.RetryFailed != "" || f.IncludeCancelled || f.Format != nil || f.setsUpBatch()
}

func (f eachFlags) setsUpBatch() bool {
	return f.Sheet != "" || len(f.IgnoreColumn) > 0 || f.Concurrency != nil || f.Retries != nil
}

func (c scriptRunCommand) checkEachFlags() error {
	switch {
	case c.IncludeCancelled && c.RetryFailed == "":
		return errors.New("--include-cancelled is for a retry. Add --retry-failed BATCH")
	case c.Each == "" && c.RetryFailed == "":
		return errors.New("--concurrency, --retries, --format, --sheet and --ignore-column are for a batch. Add --each FILE")
	case c.RetryFailed != "" && (c.Each != "" || c.setsUpBatch() || c.Login != "" || len(c.Params) > 0):
		return errors.New("--retry-failed keeps its batch's parameters, login and options. Leave out --each, its options, --login and any key=value")
	}
	return nil
}

// runEach runs a batch. The common parameters go to every item that doesn't give its own.
func (c scriptRunCommand) runEach(ctx context.Context, settings *config.Config, common map[string]any) error {
	file := script.BatchFile{Path: c.Each, Common: common, Sheet: c.Sheet, IgnoreColumns: c.IgnoreColumn}
	err := c.checkEachFlags()
	if err == nil && c.Each != "" {
		file.Data, err = readEachFile(c.Each)
	}
	if err == nil {
		file.Folder, err = folderOf(c.Each)
	}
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

	saved, err := openapi.CallFor[script.Script](ctx, client, "script_get", map[string]any{"name": c.Name})
	if err != nil {
		return err
	}
	var batch script.Batch
	if c.RetryFailed != "" {
		batch, err = c.retryBatch(ctx, client)
	} else {
		batch, err = c.startBatch(ctx, client, saved, file)
	}
	if err != nil {
		return err
	}
	return batchPrinter{client: client, script: saved, csv: c.Format != nil && *c.Format == "csv"}.print(ctx, batch)
}

func readEachFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, as a Numbers document can be. Give a CSV file, an .xlsx workbook or JSON lines", path)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxEachBytes+1))
	if len(data) > maxEachBytes {
		return nil, fmt.Errorf("%s is larger than %d MB. Split it", path, maxEachBytes>>20)
	}
	return data, err
}

// folderOf takes the working directory for a pipe, such as /dev/stdin.
func folderOf(path string) (string, error) {
	if strings.HasPrefix(path, "/dev/") {
		return os.Getwd()
	}
	return filepath.Abs(filepath.Dir(path))
}

// startBatch reads the file here, since only its values need fit a request.
func (c scriptRunCommand) startBatch(ctx context.Context, client *openapi.Client, saved script.Script, file script.BatchFile) (script.Batch, error) {
	input, err := file.Read(ctx, saved)
	if err != nil {
		return script.Batch{}, exitError{err, exitUsage}
	}
	for _, warning := range input.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", printable(warning))
	}
	arguments := map[string]any{"name": c.Name, "params": input.Params}
	if c.Login != "" {
		arguments["login"] = c.Login
	}
	for name, value := range map[string]*int{"concurrency": c.Concurrency, "retries": c.Retries} {
		if value != nil {
			arguments[name] = *value
		}
	}
	// An interrupt must not lose the id of a batch that has started.
	batch, err := openapi.CallFor[script.Batch](context.WithoutCancel(ctx), client, "script_batch_start", arguments)
	if err == nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", batch.ID, words.Count(batch.Total, "item"))
	}
	return batch, err
}

func (c scriptRunCommand) retryBatch(ctx context.Context, client *openapi.Client) (script.Batch, error) {
	batch, err := openapi.CallFor[script.Batch](ctx, client, "script_batch_get", map[string]any{"batch_id": c.RetryFailed})
	if err != nil {
		return batch, err
	}
	if batch.Script != c.Name {
		return batch, exitError{fmt.Errorf("%s is a batch of %s, not of %s. Check the script's name and the batch's id", batch.ID, batch.Script, c.Name), exitUsage}
	}
	batch, err = openapi.CallFor[script.Batch](context.WithoutCancel(ctx), client, "script_batch_retry_failed",
		map[string]any{"batch_id": batch.ID, "include_cancelled": c.IncludeCancelled})
	if err == nil {
		fmt.Fprintf(os.Stderr, "%s: %d of %s again\n", batch.ID, batch.Total-batch.Ended(), words.Count(batch.Total, "item"))
	}
	return batch, err
}

// batchPrinter prints JSON lines as items end, or CSV once all have, as its header depends on them all.
type batchPrinter struct {
	client *openapi.Client
	script script.Script
	csv    bool
}

// print fails unless all of the items completed.
func (p batchPrinter) print(ctx context.Context, batch script.Batch) error {
	started := time.Now()
	batch, err := p.follow(ctx, batch)
	if err == nil && p.csv {
		err = p.printCSV(context.WithoutCancel(ctx), batch)
	}
	if err != nil && p.csv {
		return fmt.Errorf("%w\nThe batch is kept. For its results: GET /v1/batches/%s/results?format=csv", err, batch.ID)
	} else if err != nil {
		return err
	}
	summary := fmt.Sprintf("%d completed, %d failed and %d cancelled, in %s",
		batch.Completed, batch.Failed, batch.Cancelled, time.Since(started).Round(100*time.Millisecond))
	retry := fmt.Sprintf("spyglass script run %s --retry-failed %s", batch.Script, batch.ID)
	switch {
	case batch.Cancelled > 0:
		return fmt.Errorf("%s\nTo run the rest: %s --include-cancelled", summary, retry)
	case batch.Failed > 0:
		return fmt.Errorf("%s\nTo run the failures again: %s", summary, retry)
	}
	fmt.Fprintln(os.Stderr, summary)
	return nil
}

// follow shows a progress bar until the batch has finished.
func (p batchPrinter) follow(ctx context.Context, batch script.Batch) (script.Batch, error) {
	bar := progressbar.NewOptions(batch.Total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	defer bar.Clear() //nolint:errcheck // It is only a progress bar.
	follower := script.BatchFollower{Client: p.client, Batch: batch, OnProgress: func(batch script.Batch, reachable bool) {
		if reachable {
			bar.Describe(fmt.Sprintf("%d running, %d failed", batch.Running, batch.Failed))
		} else {
			bar.Describe("waiting for the server or its database")
		}
		_ = bar.Set(batch.Ended())
	}}
	if !p.csv {
		output := exactjson.NewEncoder(os.Stdout)
		follower.OnItem = func(item script.Item) error {
			_ = bar.Clear()
			return output.Encode(item)
		}
	}
	err := follower.Follow(ctx)
	if err != nil && !p.csv {
		err = fmt.Errorf("%w\nThe batch is kept. For the rest: spyglass call script_batch_results batch_id=%s after=%d", err, batch.ID, follower.Delivered)
	}
	return follower.Batch, err
}

// printCSV asks for pages, as a client holds each reply whole.
func (p batchPrinter) printCSV(ctx context.Context, batch script.Batch) error {
	table, err := script.NewResultTable(batch, p.script.Parameters, func(after int) ([]script.Item, bool, error) {
		page, err := openapi.CallFor[api.BatchResultsReply](ctx, p.client, "script_batch_results", map[string]any{"batch_id": batch.ID, "after": after, "limit": 1000})
		return page.Items, page.More, err
	})
	if err != nil {
		return err
	}
	return table.WriteCSV(os.Stdout)
}

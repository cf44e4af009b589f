package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/jobs"
	"spyglass/internal/words"
	"spyglass/script"
)

// BatchPath names a script batch. It is exported only because huma skips an embedded struct that isn't.
type BatchPath struct {
	ID string `path:"batch_id"`
}

type batchStartInput struct {
	Name string `path:"name"`
	SheetQuery
	Login       string `query:"login" doc:"As in the body, for when that is a file."`
	Concurrency int    `query:"concurrency" minimum:"1" maximum:"1000" doc:"As in the body, for when that is a file."`
	Retries     int    `query:"retries" minimum:"0" maximum:"10" doc:"As in the body, for when that is a file."`
	Body        struct {
		Params      exactjson.Objects `json:"params" doc:"A set of parameters for each run, up to 10,000. All are checked before any runs."`
		Login       string            `json:"login,omitempty" doc:"A saved login that each run starts with."`
		Concurrency int               `json:"concurrency,omitempty" default:"4" minimum:"1" maximum:"1000" doc:"The most items that run at once, over all workers."`
		Retries     int               `json:"retries,omitempty" minimum:"0" maximum:"10" doc:"How often to repeat an item that failed or was interrupted. Only for a script that is safe to repeat."`
	}
}

type batchRetryInput struct {
	BatchPath
	Body struct {
		IncludeCancelled bool `json:"include_cancelled,omitempty" doc:"Also run the items that were cancelled."`
	}
}

type batchListInput struct {
	After      string `query:"after" doc:"The last batch of the page before."`
	Unfinished bool   `query:"unfinished" doc:"Only those with an item that is queued or running."`
	Limit      int    `query:"limit" default:"20" minimum:"1" maximum:"200"`
}

type batchGetInput struct {
	BatchPath
	WaitSeconds int `query:"wait_seconds" minimum:"0" maximum:"600" doc:"How long to wait for every item to end."`
}

type batchResultsInput struct {
	BatchPath
	After  int         `query:"after" minimum:"0" maximum:"10000" doc:"The last item of the page before."`
	Limit  int         `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"A page also ends at about 1 MB."`
	Status jobs.Status `query:"status" enum:"queued,running,completed,failed,cancelled" doc:"Only the items with this status."`
	Format string      `query:"format" enum:"json,csv" doc:"csv is as Accept: text/csv, for a link. It has a row for each item or record, and all of them unless limit is given."`
}

type batchReply struct {
	reply
	script.Batch
}

type batchStartReply struct {
	reply
	script.Batch
	Warnings []string `json:"warnings,omitempty" doc:"What was left out of a file, or assumed about it."`
}

type batchListReply struct {
	reply
	Batches []script.Batch `json:"batches"`
	More    bool           `json:"more" doc:"Whether a later page has more."`
}

// BatchResultsReply is a page of a script batch's items, in input order.
type BatchResultsReply struct {
	reply
	either
	Items []script.Item `json:"items"`
	More  bool          `json:"more" doc:"Whether a later page has more."`
}

func (s *Server) registerBatches() {
	register(s, operation{
		id: "script_batch_start", method: http.MethodPost, path: "/v1/scripts/{name}/batches", redact: activity.Standing,
		description: "Queue a script to run once for each set of parameters, or each row of a CSV file or a workbook.",
		upload:      sheetUpload,
	}, s.startBatch)
	register(s, operation{
		id: "script_batch_list", method: http.MethodGet, path: "/v1/batches", readOnly: true, unlogged: true,
		description: "List the latest script batches, with their progress, a page at a time.",
	}, s.listBatches)
	register(s, operation{
		id: "script_batch_get", method: http.MethodGet, path: "/v1/batches/{batch_id}", readOnly: true, unlogged: true,
		description: "Get a script batch's progress, or wait for its end.",
	}, func(ctx context.Context, in *batchGetInput) (batchReply, error) {
		return newBatchReply(s.options.Batches.Get(ctx, in.ID, time.Duration(in.WaitSeconds)*time.Second))
	})
	register(s, operation{
		id: "script_batch_results", method: http.MethodGet, path: "/v1/batches/{batch_id}/results", readOnly: true, unlogged: true,
		description:  "Read a script batch's items in input order, a page at a time, or all as CSV.",
		alsoProduces: []string{csvType},
	}, s.batchResults)
	register(s, operation{
		id: "script_batch_retry_failed", method: http.MethodPost, path: "/v1/batches/{batch_id}/retry-failed", redact: activity.Plain,
		description: "Run a finished batch's failed items again, with the script as it is saved now.",
	}, func(ctx context.Context, in *batchRetryInput) (batchReply, error) {
		return newBatchReply(s.options.Batches.RetryFailed(ctx, in.ID, in.Body.IncludeCancelled))
	})
	register(s, operation{
		id: "script_batch_cancel", method: http.MethodPost, path: "/v1/batches/{batch_id}/cancel", destructive: true, redact: activity.Plain,
		description: "Stop a script batch, keeping its results so far.",
	}, func(ctx context.Context, in *BatchPath) (batchReply, error) {
		return newBatchReply(s.options.Batches.Cancel(ctx, in.ID))
	})
}

func (s *Server) startBatch(ctx context.Context, in *batchStartInput) (batchStartReply, error) {
	sheet, err := s.readSheet(ctx, in.Name, in.SheetQuery)
	if err != nil {
		return batchStartReply{}, err
	}
	batch, err := s.options.Batches.Start(ctx, script.BatchPlan{
		Script: in.Name, Params: append(sheet.Params, in.Body.Params...), Places: sheet.Places, Login: cmp.Or(in.Login, in.Body.Login),
		Concurrency: cmp.Or(in.Concurrency, in.Body.Concurrency), Retries: cmp.Or(in.Retries, in.Body.Retries),
	})
	text := strings.Join(append([]string{describeBatch(batch)}, sheet.Warnings...), "\n! ")
	return batchStartReply{reply{text}, batch, sheet.Warnings}, err
}

func (s *Server) listBatches(ctx context.Context, in *batchListInput) (batchListReply, error) {
	batches, err := s.options.Batches.List(ctx, in.After, in.Unfinished, in.Limit+1)
	shown := first(batches, in.Limit)
	out := batchListReply{listing(shown, "No batches yet.", describeBatch), shown, len(batches) > len(shown)}
	if out.More {
		out.Text += "\nFor more, pass after=" + shown[len(shown)-1].ID + "."
	}
	return out, err
}

func (s *Server) batchResults(ctx context.Context, in *batchResultsInput) (BatchResultsReply, error) {
	if in.Format == "csv" || in.Format == "" && strings.HasPrefix(callFrom(ctx).request.Header.Get("Accept"), csvType) {
		raw, err := s.batchCSV(ctx, in)
		return BatchResultsReply{either: either{raw}}, err
	}
	items, more, err := s.options.Batches.Results(ctx, in.ID, in.Status, in.After, in.Limit)
	var lines []string
	for _, item := range items {
		cause, _, _ := strings.Cut(item.Error, "\n")
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s %s%s", item.Number, item.Status, item.Output, cause)))
	}
	switch {
	case more:
		lines = append(lines, fmt.Sprintf("For more, pass after=%d.", items[len(items)-1].Number))
	case len(items) == 0:
		lines = []string{"No items match."}
	}
	return BatchResultsReply{reply: reply{strings.Join(lines, "\n")}, Items: items, More: more}, err
}

func newBatchReply(batch script.Batch, err error) (batchReply, error) {
	return batchReply{reply{describeBatch(batch)}, batch}, err
}

func describeBatch(b script.Batch) string {
	return fmt.Sprintf("%s of %s is %s. Of %s: %d completed, %d failed, %d cancelled, %d running, %d queued.",
		b.ID, b.Script, b.Status, words.Count(b.Total, "item"), b.Completed, b.Failed, b.Cancelled, b.Running, b.Queued)
}

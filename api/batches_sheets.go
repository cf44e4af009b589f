package api

import (
	"context"
	"log/slog"
	"mime"
	"net/http"
	"strings"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/script"
)

const csvType = "text/csv"

var sheetUpload = &fileBody{
	mediaTypes: []string{csvType, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", anyBytes},
	standIn:    `{"params": []}`,
}

// SheetQuery says how to read a file that is a request's body. It is exported only because huma skips an embedded struct that isn't.
type SheetQuery struct {
	Sheet         string   `query:"sheet" doc:"With a workbook as the body: the sheet to read. By default, the one with the header."`
	IgnoreColumns []string `query:"ignore_column,explode" doc:"With a file as the body: a column to leave out, though its name is like a parameter's."`
	Common        []string `query:"param,explode" doc:"With a file as the body: NAME=VALUE, for every row that has no value of its own."`
}

// readSheet gives no sets of parameters when the body is JSON.
func (s *Server) readSheet(ctx context.Context, name string, query SheetQuery) (script.BatchInput, error) {
	file := callFrom(ctx).file
	if file == nil {
		if query.Sheet != "" || len(query.IgnoreColumns)+len(query.Common) > 0 {
			return script.BatchInput{}, fault.New(fault.InvalidArgument, "sheet, ignore_column and param are for a CSV file or a workbook as the body. With JSON, leave them out.")
		}
		return script.BatchInput{}, nil
	}
	common := map[string]any{}
	for _, pair := range query.Common {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || common[key] != nil {
			return script.BatchInput{}, fault.New(fault.InvalidArgument, "param %.80q is repeated, or has no value. Give each once, as param=NAME=VALUE.", key)
		}
		common[key] = value
	}
	saved, err := s.options.Scripts.Get(ctx, name)
	if err != nil {
		return script.BatchInput{}, err
	}
	return script.BatchFile{
		Data: file.data, ContentType: file.contentType, Common: common, Sheet: query.Sheet, IgnoreColumns: query.IgnoreColumns,
	}.Read(ctx, saved)
}

// batchCSV gives all the items after in.After, unless the request itself sets a limit.
func (s *Server) batchCSV(ctx context.Context, in *batchResultsInput) (rawReply, error) {
	batch, declared, err := s.options.Batches.Declared(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	limited, left := callFrom(ctx).request.URL.Query().Has("limit"), 0
	table, err := script.NewResultTable(batch, declared, func(after int) ([]script.Item, bool, error) {
		if after == 0 || !limited {
			left = in.Limit
		}
		items, more, err := s.options.Batches.Results(ctx, in.ID, in.Status, max(after, in.After), left)
		left -= len(items)
		return items, more && (left > 0 || !limited), err
	})
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", csvType+"; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": batch.Script + "-" + batch.ID + ".csv"}))
		if err := table.WriteCSV(w); err != nil && ctx.Err() == nil {
			s.options.Stream.Publish(activity.Event{
				Level: slog.LevelWarn, Component: activity.Script, Message: "results cut short", Fields: map[string]any{"batch_id": batch.ID, "error": err.Error()},
			})
			// The status has been sent. A last row and a broken connection keep the part from passing for the whole.
			_, _ = w.Write([]byte("The results were cut short here. Ask for them again.\r\n"))
			controller := http.NewResponseController(w)
			_ = controller.Flush()
			_ = controller.SetWriteDeadline(time.Unix(1, 0))
		}
	}, nil
}

package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/logging"
)

const jsonLines = "application/x-ndjson"

// LogEntries is part of the log.
type LogEntries struct {
	Entries []activity.Entry `json:"entries" doc:"Newest first."`
	Cursor  string           `json:"cursor,omitempty" doc:"Set if the log goes further back."`
	reply
}

type logInput struct {
	Level     string `query:"level" enum:"debug,info,warn,error" doc:"The lowest level to show."`
	Component string `query:"component" enum:"http,mcp,tool,browser,cdp,page-console,page-network,agent,agent-llm,script,jobs"`
	Contains  string `query:"contains" maxLength:"200" doc:"Text to look for anywhere in an entry, in any case."`
	Cursor    string `query:"cursor" maxLength:"40" doc:"From the page before."`
	Limit     int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
}

type logFileInput struct {
	All bool `query:"all" doc:"Every file that is kept, oldest first, as one."`
}

func (s *Server) registerLog() {
	register(s, operation{
		id: "log_search", method: http.MethodGet, path: "/v1/log", readOnly: true, unlogged: true,
		description: "Find entries in the log, newest first. A page reads at most two of its files.",
	}, s.searchLog)

	register(s, operation{
		id: "log_download", method: http.MethodGet, path: "/v1/log/file", readOnly: true, unlogged: true, produces: []string{jsonLines},
		description: "Download the newest log file.",
	}, s.downloadLog)
}

func (s *Server) searchLog(_ context.Context, in *logInput) (LogEntries, error) {
	entries, cursor, err := logging.Search(s.options.LogDir, logging.Query{
		Level: parseLevel(in.Level), Component: activity.Component(in.Component), Contains: in.Contains, Cursor: in.Cursor, Limit: in.Limit,
	})
	if errors.Is(err, logging.ErrStaleCursor) {
		return LogEntries{}, fault.New(fault.InvalidArgument, "%w. Search again without it.", err)
	} else if err != nil {
		return LogEntries{}, unreadableLog(err)
	}
	return LogEntries{Entries: entries, Cursor: cursor, reply: listing(entries, "No entries.", func(entry activity.Entry) string {
		return fmt.Sprintf("%s %s %s %q %.200s", entry.Time.Format(time.TimeOnly), entry.Level, entry.Component, entry.Message, entry.Fields)
	})}, nil
}

// downloadLog opens the files first, so that a rotation can't take one away.
func (s *Server) downloadLog(_ context.Context, in *logFileInput) (rawReply, error) {
	paths := logging.Files(s.options.LogDir)
	if !in.All {
		paths = paths[:1]
	}
	var opened []*os.File
	closeAll := func() {
		for _, file := range opened {
			_ = file.Close()
		}
	}
	for _, path := range slices.Backward(paths) {
		file, err := os.Open(path)
		if err != nil {
			closeAll()
			return nil, unreadableLog(err)
		}
		opened = append(opened, file)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		defer closeAll()
		w.Header().Set("Content-Type", jsonLines)
		w.Header().Set("Content-Disposition", `attachment; filename="spyglass.log"`)
		for _, file := range opened {
			_, _ = io.Copy(w, file) // The status has been sent.
		}
	}, nil
}

func unreadableLog(err error) error {
	return fault.New(fault.Unavailable, "the log can't be read: %w. Check SPYGLASS_DATA_DIR, or read the console's log.", err)
}

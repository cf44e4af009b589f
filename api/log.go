package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/logging"
)

const jsonLines = "application/x-ndjson"

// LogEntries is part of the log.
type LogEntries struct {
	Entries []activity.Entry `json:"entries" doc:"Newest first."`
	reply
}

type logInput struct {
	Level     string `query:"level" enum:"debug,info,warn,error" doc:"The lowest level to show."`
	Component string `query:"component" enum:"http,mcp,tool,browser,cdp,page-console,page-network,agent,agent-llm,script,jobs"`
	Contains  string `query:"contains" maxLength:"200" doc:"Text to look for anywhere in an entry, in any case."`
	Limit     int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
}

func (s *Server) registerLog() {
	register(s, operation{
		id: "log_search", method: http.MethodGet, path: "/v1/log", readOnly: true, unlogged: true,
		description: "Find the latest entries in the two newest log files.",
	}, s.searchLog)

	register(s, operation{
		id: "log_download", method: http.MethodGet, path: "/v1/log/file", readOnly: true, unlogged: true, produces: []string{jsonLines},
		description: "Download the newest log file.",
	}, s.downloadLog)
}

func (s *Server) searchLog(_ context.Context, in *logInput) (LogEntries, error) {
	entries, err := logging.Search(s.options.LogDir, logging.Query{
		Level: parseLevel(in.Level), Component: activity.Component(in.Component), Contains: in.Contains, Limit: in.Limit,
	})
	if err != nil {
		return LogEntries{}, unreadableLog(err)
	}
	return LogEntries{Entries: entries, reply: listing(entries, "No entries.", func(entry activity.Entry) string {
		return fmt.Sprintf("%s %s %s %q %.200s", entry.Time.Format(time.TimeOnly), entry.Level, entry.Component, entry.Message, entry.Fields)
	})}, nil
}

func (s *Server) downloadLog(context.Context, *struct{}) (rawReply, error) {
	file, err := logging.Open(s.options.LogDir)
	if err != nil {
		return nil, unreadableLog(err)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		defer file.Close()
		w.Header().Set("Content-Type", jsonLines)
		w.Header().Set("Content-Disposition", `attachment; filename="spyglass.log"`)
		_, _ = io.Copy(w, file) // The status has been sent.
	}, nil
}

func unreadableLog(err error) error {
	return fault.New(fault.Unavailable, "the log can't be read: %w. Check SPYGLASS_DATA_DIR, or read the console's log.", err)
}

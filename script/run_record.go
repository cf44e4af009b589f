package script

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/secret"
	"spyglass/internal/shape"
	"spyglass/internal/words"
	"spyglass/openapi"
)

// What is kept of a run is bounded by these.
const (
	maxKeptParamsBytes = 64 << 10
	maxKeptOutputChars = 2000
	maxKeptErrorChars  = 6000
	maxKeptPageChars   = 12_000
	maxKeptLineChars   = 2000
	maxKeptHealings    = 20
)

// RunRecord is how a run of a stored script ended. It has no password.
type RunRecord struct {
	Time    time.Time              `json:"time"`
	Version int                    `json:"version"`
	Success bool                   `json:"success"`
	Login   string                 `json:"login,omitempty"`
	Params  exactjson.Object       `json:"params,omitempty" doc:"Those that it was given, but for passwords and omitted."`
	Hidden  []string               `json:"passwords,omitempty" doc:"The parameters that were not kept, as they are or hold passwords."`
	Omitted []string               `json:"omitted,omitempty" doc:"The parameters that were too large to keep."`
	Code    fault.Code             `json:"code,omitempty" doc:"Why it failed."`
	Error   string                 `json:"error,omitempty" doc:"It may quote untrusted text from the web."`
	Failure *openapi.ScriptFailure `json:"failure,omitempty"`
	Healed  []Healing              `json:"healed,omitempty" doc:"The first 20 steps that were."`
}

// runFile is .history/NAME/success.json or failure.json: the latest run of that kind, with what a repair needs.
type runFile struct {
	Format int `json:"format"`
	RunRecord
	SourceSHA256 string `json:"source_sha256"`
	// Output is the start of a success's.
	Output string       `json:"output,omitempty"`
	Shape  *shape.Shape `json:"shape,omitempty"`
	failedPage
}

// failedPage is what a failed run's session showed. It is kept with the script, as a repair may be on another machine.
type failedPage struct {
	Page string `json:"page,omitempty"`
	// OnlyRead is set when the run is known to have sent no request that writes.
	OnlyRead bool `json:"only_read,omitempty"`
	// Hosts are those of the pages and frames that the run opened.
	Hosts []string `json:"hosts,omitempty"`
}

func (f files) run(success bool) string {
	if success {
		return filepath.Join(f.history(), "success.json")
	}
	return filepath.Join(f.history(), "failure.json")
}

// scheduledFailures is a folder with each schedule's latest failure, which no other caller's replaces.
func (f files) scheduledFailures() string { return filepath.Join(f.history(), "schedules") }

func (f files) scheduledFailure(schedule string) string {
	return filepath.Join(f.scheduledFailures(), schedule+".json")
}

// scheduleOf names the schedule that makes a call, if one does.
func scheduleOf(ctx context.Context) string {
	if caller := openapi.CallerFrom(ctx); caller.Kind == openapi.BySchedule {
		return caller.Name
	}
	return ""
}

func (f files) readRun(success bool) *runFile { return readRunFile(f.run(success)) }

// readRunFile returns nil if there is none that can be read.
func readRunFile(path string) *runFile {
	var kept runFile
	if jsonfile.Read(path, &kept) != nil || kept.Format != historyFormat {
		return nil
	}
	return &kept
}

func (f files) lastRun() (last *RunRecord) {
	for _, kept := range []*runFile{f.readRun(true), f.readRun(false)} {
		if kept != nil && (last == nil || kept.Time.After(last.Time)) {
			last = &kept.RunRecord
		}
	}
	return last
}

func (f files) forgetRuns() error {
	for _, path := range []string{f.run(true), f.run(false), f.scheduledFailures()} {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// writeRun takes no lock, so that runs never wait for each other: the file is replaced in one step, and the last to end wins.
func (f files) writeRun(kept runFile, schedule string) error {
	if info, err := os.Stat(f.dir); err != nil || info.Mode().Perm()&0o200 == 0 || !f.exist() {
		return nil
	}
	err := f.writeHistory(f.run(kept.Success), kept)
	if schedule != "" && kept.Success {
		err = errors.Join(err, os.RemoveAll(f.scheduledFailure(schedule)))
	} else if schedule != "" {
		err = errors.Join(err, f.writeHistory(f.scheduledFailure(schedule), kept))
	}
	if !f.exist() { // It was deleted meanwhile.
		err = f.forgetRuns()
		_ = os.Remove(f.history())
	}
	return err
}

// keepOutcome leaves out a run that was cancelled or never began, which says nothing about its script.
func (r *run) keepOutcome(ctx context.Context, result Result, err error) {
	failed, isFailure := errors.AsType[*RunError](err)
	if !r.isStored || (err != nil && !isFailure) {
		return
	}
	files := r.store.files(r.script.Name)
	kept := runFile{Format: historyFormat, SourceSHA256: digest(r.script.Source), RunRecord: RunRecord{
		Time: time.Now().UTC(), Version: r.script.Version, Success: err == nil, Login: r.login.Name,
	}}
	passwords := r.passwords(files)
	r.keepParams(&kept.RunRecord, passwords)
	text := func(text string, limit int) string { return words.Shorten(secret.Scrub(passwords.Hide(text)), limit) }
	for _, h := range result.Healed[:min(len(result.Healed), maxKeptHealings)] {
		kept.Healed = append(kept.Healed, Healing{
			Line: h.Line, Selector: text(h.Selector, maxKeptLineChars), Reason: text(h.Reason, maxKeptLineChars), Found: text(h.Found, maxKeptLineChars),
		})
	}
	if isFailure {
		failure := failed.ScriptFailure
		failure.Call, failure.URL, failure.Files = text(failure.Call, maxKeptLineChars), text(failure.URL, maxKeptLineChars), nil
		kept.Code, kept.Error, kept.Failure = fault.CodeOf(err), text(err.Error(), maxKeptErrorChars), &failure
		kept.failedPage = failedPage{text(r.failedPage.Page, maxKeptPageChars), r.failedPage.OnlyRead, r.failedPage.Hosts}
	} else {
		kept.Output, kept.Shape = text(string(result.Output), maxKeptOutputChars), shape.Of(result.Output, passwords.Hide)
	}
	if err := files.writeRun(kept, scheduleOf(ctx)); err != nil {
		r.events.Publish(activity.Event{
			Level: slog.LevelWarn, Component: activity.Script, Message: "run's outcome not kept",
			Fields: map[string]any{"name": r.script.Name, "error": err.Error()},
		})
	}
}

// passwords also goes by earlier runs, as this one may have failed before it reached the field.
func (r *run) passwords(files files) *secret.Params {
	names := r.script.SecretNames()
	for _, earlier := range []*runFile{files.readRun(true), files.readRun(false)} {
		if earlier != nil {
			names = append(names, earlier.Hidden...)
		}
	}
	return secret.InParams(r.params, names, &r.events.Secrets)
}

func (r *run) keepParams(kept *RunRecord, passwords *secret.Params) {
	room := maxKeptParamsBytes
	kept.Params = exactjson.Object{}
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		switch encoded, _ := json.Marshal(r.given[name]); { // It was bound.
		case slices.Contains(passwords.Names, name):
			kept.Hidden = append(kept.Hidden, name)
		case len(encoded) > room:
			kept.Omitted = append(kept.Omitted, name)
		default:
			kept.Params[name], room = r.given[name], room-len(encoded)
		}
	}
}

// reviewRequests returns the hosts of the run's pages and frames, and whether its requests are all known and none could write.
func (r *run) reviewRequests(ctx context.Context) (hosts []string, onlyRead bool) {
	const limit = 500
	result, err := r.api.Call(ctx, "browser_network_requests", map[string]any{"limit": limit, "max_chars": 500_000})
	if err != nil {
		return nil, false
	}
	requests := gjson.GetBytes(result.JSON, "requests").Array()
	onlyRead = len(requests) > 0 && len(requests) < limit
	var pages []string
	for _, request := range requests {
		if method := request.Get("method").Str; method != http.MethodGet && method != http.MethodHead {
			onlyRead = false
		}
		if strings.EqualFold(request.Get("type").Str, "document") {
			pages = append(pages, request.Get("url").Str)
		}
	}
	return hostsOf(pages), onlyRead
}

package script

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"spyglass/internal/activity"
	"spyglass/openapi"
)

const (
	// capturesFolder, in the data folder, holds what the pages of failed runs showed.
	capturesFolder = "files/failed-runs"

	maxSnapshotChars = 200_000
	maxCaptureBytes  = 4 << 20
	// A script that fails often keeps only its latest captures, and so leaves room for other scripts'.
	maxCapturesPerScript = 100
	maxCapturesBytes     = 200 << 20
)

// captureName is the time, the script and the run's session. Other files in the folder are the user's.
var captureName = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}\.([\w-]+)\.script-\w+\.(?:txt|jpg)$`)

// capturePage keeps a snapshot and a picture of the page. Either is nil if the page doesn't give it.
func (r *run) capturePage(ctx context.Context) (snapshot, screenshot *File) {
	if r.options.DataDir == "" {
		return nil, nil
	}
	name := time.Now().UTC().Format("20060102-150405.000.") + cmp.Or(r.script.Name, "_trial") + "." + r.caller.Session
	if r.isStored {
		r.failedPage.Hosts, r.failedPage.OnlyRead = r.reviewRequests(ctx)
	}
	read, err := r.api.Call(ctx, "browser_snapshot", map[string]any{"max_chars": maxSnapshotChars})
	if err == nil {
		r.failedPage.Page = r.secrets.Hide(read.Text)
		snapshot = r.keepCapture(name+".txt", []byte(r.failedPage.Page+"\n"))
	} else if problem, ok := errors.AsType[*openapi.Problem](err); ok && ctx.Err() == nil {
		// A dialog blocks the page, and is then all that there is to see.
		snapshot = r.keepCapture(name+".txt", []byte("The page could not be read. "+r.secrets.Hide(problem.Detail)+"\n"))
	}
	if picture, err := r.api.Call(ctx, "browser_screenshot", map[string]any{"format": "jpeg"}); err == nil {
		screenshot = r.keepCapture(name+".jpg", picture.Data)
	}
	pruneCaptures(filepath.Join(r.options.DataDir, capturesFolder), maxCapturesPerScript, maxCapturesBytes)
	return snapshot, screenshot
}

func (r *run) keepCapture(name string, data []byte) *File {
	if len(data) > maxCaptureBytes {
		return nil
	}
	path := filepath.Join(r.options.DataDir, capturesFolder, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		r.events.Publish(activity.Event{
			Level: slog.LevelWarn, Component: activity.Script, Message: "failed page not kept", Session: r.caller.Session,
			Fields: map[string]any{"name": r.caller.Name, "error": err.Error()},
		})
		return nil
	}
	return &File{Name: name, Path: path, Bytes: int64(len(data)), URL: "/v1/files/" + capturesFolder + "/" + name}
}

// pruneCaptures deletes the oldest. What it can't delete, the next failure tries again.
func pruneCaptures(folder string, perScript int, room int64) {
	entries, _ := os.ReadDir(folder)
	kept := map[string]int{}
	for _, entry := range slices.Backward(entries) {
		parts := captureName.FindStringSubmatch(entry.Name())
		info, err := entry.Info()
		if parts == nil || err != nil {
			continue
		}
		if kept[parts[1]]++; kept[parts[1]] <= perScript {
			if room -= info.Size(); room >= 0 {
				continue
			}
		}
		_ = os.Remove(filepath.Join(folder, entry.Name()))
	}
}

package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"spyglass/internal/jobs"
	"spyglass/internal/nesting"
)

// journal records a run as it happens. Only it holds the run unmasked, in memory.
type journal struct {
	runs *Runs
	job  *jobs.Job
	run  *Run
	// system is the prompt that the model was given.
	system string
	// steps are as they happened, and stored as the database has them.
	steps, stored []Step
}

func (j *journal) add(ctx context.Context, step Step) error {
	stream := j.runs.stream
	shown := step.masked(stream)
	j.steps, j.stored = append(j.steps, step), append(j.stored, shown)
	j.run.Steps, j.run.LatestStep = step.N, shown.Summary()

	changed := []Step{shown}
	// The model may have spelled out a password before the browser recognised it as one.
	if slices.ContainsFunc(step.Calls, func(call Call) bool { return stream.Secrets.Text(string(call.Arguments)) != string(call.Arguments) }) {
		changed = append(changed, j.maskAgain()...)
	}
	if err := j.job.Save(ctx, j.write(changed)); err != nil {
		return err
	}
	stream.Publish(steppedEvent(j.run, shown))
	return nil
}

func (j *journal) maskAgain() (changed []Step) {
	for i, step := range j.steps {
		if shown := step.masked(j.runs.stream); !reflect.DeepEqual(shown, j.stored[i]) {
			j.stored[i], changed = shown, append(changed, shown)
		}
	}
	return changed
}

func (j *journal) write(steps []Step) func(*jobs.Tx) error {
	j.run.DurationMS = time.Since(j.run.StartedAt).Milliseconds()
	shown := j.run.masked(j.runs.stream)
	return func(tx *jobs.Tx) error { return j.runs.store.update(tx, shown, steps...) }
}

// end writes the transcript, and the run's last state.
func (j *journal) end(ctx context.Context) error {
	changed := j.maskAgain()
	if err := j.transcribe(); err != nil {
		j.run.Transcript = ""
		j.run.Warnings = append(j.run.Warnings, fmt.Sprintf("The transcript could not be written: %v.", err))
	}
	if err := j.job.Finish(ctx, j.write(changed)); err != nil {
		return err
	}
	j.runs.stream.Publish(changedEvent(j.run))
	return nil
}

func (j *journal) transcribe() error {
	dir := j.runs.options.TranscriptDir
	if dir == "" {
		return nil
	}
	j.run.Transcript = filepath.Join(dir, j.run.ID+".json")
	j.run.DurationMS = time.Since(j.run.StartedAt).Milliseconds()
	transcript, err := json.Marshal(struct {
		Run
		SystemPrompt string `json:"system_prompt"`
		History      []Step `json:"history"`
	}{j.run.masked(j.runs.stream), j.system, j.stored})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(j.run.Transcript, nesting.Indent(transcript), 0o600)
}

// pruneTranscripts deletes old transcripts. It ignores errors: a file that stays is tried again in an hour.
func pruneTranscripts(dir string, before time.Time) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), idPrefix) && info.ModTime().Before(before) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

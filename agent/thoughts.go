package agent

import (
	"log/slog"
	"strings"
	"sync"
	"time"

	"spyglass/internal/activity"
)

// thoughts publishes a step's reasoning a few times a second, and in whole
// words, so that the stream's readers can still find a password in it.
type thoughts struct {
	publish func(text string)

	mu      sync.Mutex
	pending string
	timer   *time.Timer
}

func (j *journal) thoughts(step int) *thoughts {
	event := activity.Event{
		Level: slog.LevelDebug, Component: activity.Agent, Kind: activity.RunThinking, Message: "thinking", Run: j.run.ID, Session: j.run.Session,
	}
	return &thoughts{publish: func(text string) {
		event.Fields = map[string]any{"step": step, "text": text}
		j.runs.stream.Publish(event)
	}}
}

func (t *thoughts) add(piece string) {
	const interval = 100 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending += piece
	if t.timer == nil {
		t.timer = time.AfterFunc(interval, func() { t.flush(false) })
	}
}

func (t *thoughts) close() { t.flush(true) }

func (t *thoughts) flush(all bool) {
	// Some languages have no spaces, and the stream's readers cut a long text.
	const maxWordBytes, maxEventBytes = 200, 1500
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
	var text string
	words := strings.SplitAfter(t.pending, " ")
	if t.pending = words[len(words)-1]; all || len(t.pending) > maxWordBytes {
		t.pending = ""
	} else {
		words = words[:len(words)-1]
	}
	for i, word := range words {
		if text += word; text != "" && (i == len(words)-1 || len(text)+len(words[i+1]) > maxEventBytes) {
			t.publish(text)
			text = ""
		}
	}
}

// Package logging writes the stream of activity as JSON lines, to the console
// and to rotated files, and reads those files back.
package logging

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"spyglass/internal/activity"
)

const (
	backlog = 8192
	// batchInterval is how long a writer sleeps after a burst. Waking it for each CDP
	// message would cost the browser more than the writing does.
	batchInterval = 50 * time.Millisecond
	// flushTimeout bounds the wait at exit for a console that nobody reads.
	flushTimeout = 2 * time.Second
)

// Options say where the log goes.
type Options struct {
	// Console is nil for none.
	Console      io.Writer
	ConsoleLevel slog.Level
	// Dir holds the files. Empty means none.
	Dir       string
	FileLevel slog.Level
	// Unmasked leaves secrets in the log.
	Unmasked bool
}

// Start logs the stream's events. Stop writes those that are still waiting.
func Start(stream *activity.Stream, options Options) (stop func()) {
	edit := stream.Entry
	if options.Unmasked {
		edit = activity.UnmaskedEntry
	}
	var (
		writers sync.WaitGroup
		stops   []func()
	)
	if options.Dir != "" {
		files := newFiles(options.Dir, stream)
		w := newWriter(stream, options.FileLevel, edit)
		stops = append(stops, w.stop)
		writers.Go(func() {
			defer files.close()
			w.copyTo(files)
		})
	}
	if options.Console != nil {
		w := newWriter(stream, options.ConsoleLevel, edit)
		stops = append(stops, w.stop)
		writers.Go(func() { w.copyTo(options.Console) })
	}
	return sync.OnceFunc(func() {
		for _, stop := range stops {
			stop()
		}
		written := make(chan struct{})
		go func() {
			writers.Wait()
			close(written)
		}()
		select {
		case <-written:
		case <-time.After(flushTimeout):
		}
	})
}

// writer is one destination's place in the stream.
type writer struct {
	level    slog.Level
	edit     func(activity.Event) activity.Entry
	events   chan activity.Event
	missed   atomic.Int64
	stopping chan struct{}
	leave    func()
}

func newWriter(stream *activity.Stream, level slog.Level, edit func(activity.Event) activity.Entry) *writer {
	w := &writer{level: level, edit: edit, events: make(chan activity.Event, backlog), stopping: make(chan struct{})}
	w.leave = stream.Observe(w.offer)
	return w
}

func (w *writer) offer(event activity.Event) {
	// A run's steps keep its reasoning whole, where a secret can be found. In pieces it might not be.
	if event.Level < w.level || event.Kind == activity.RunThinking {
		return
	}
	// The end of the backlog is kept for what matters more than debugging.
	if event.Level < slog.LevelInfo && len(w.events) > backlog*7/8 {
		w.missed.Add(1)
		return
	}
	select {
	case w.events <- event:
	default:
		w.missed.Add(1)
	}
}

func (w *writer) stop() {
	w.leave()
	close(w.events)
	close(w.stopping)
}

func (w *writer) copyTo(out io.Writer) {
	// Entries reach out whole, so that no file ends in the middle of one.
	buffer := bufio.NewWriterSize(out, 64<<10)
	write := func(event activity.Event) {
		line, err := json.Marshal(w.edit(w.trimmed(event)))
		if err != nil {
			return
		}
		if len(line) >= buffer.Available() {
			_ = buffer.Flush() // A log that fails has nowhere to say so, but for files, which warn.
		}
		_, _ = buffer.Write(append(line, '\n'))
	}
	for event := range w.events {
		write(event)
		if len(w.events) > 0 {
			continue
		}
		if missed := w.missed.Swap(0); missed > 0 {
			write(warning(fmt.Sprintf("The log fell behind and left out %d entries.", missed)))
		}
		_ = buffer.Flush()
		select {
		case <-time.After(batchInterval):
		case <-w.stopping:
		}
	}
}

// trimmed leaves an operation's request and reply to the debug level.
func (w *writer) trimmed(event activity.Event) activity.Event {
	if event.Kind == activity.OperationEnded && w.level > slog.LevelDebug {
		event.Fields = maps.Clone(event.Fields)
		delete(event.Fields, "request")
		delete(event.Fields, "reply")
	}
	return event
}

func warning(message string) activity.Event {
	return activity.Event{Time: time.Now(), Level: slog.LevelWarn, Component: activity.HTTP, Message: message}
}

package browser

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"spyglass/browser/video"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

// maxTraceTime ends a trace that nobody stops. Its files wait for the stop.
const maxTraceTime = 10 * time.Minute

// The kinds of trace.
const (
	HARTrace         = "har"
	PerformanceTrace = "performance"
	VideoTrace       = "video"
)

var traceExtensions = map[string]string{HARTrace: ".har", PerformanceTrace: ".json", VideoTrace: ".webm"}

// TraceFile is one that a trace has saved.
type TraceFile struct {
	Kind string `json:"kind" enum:"har,performance,video"`
	Path string `json:"path"`
	Size int    `json:"size"`
}

// trace records a session, in one part for each kind that was asked for.
type trace struct {
	session *session
	path    string
	limit   *time.Timer
	har     *archive
	profile *profile
	video   *filming

	// ending guards the rest. files are made once, and kept until they are saved.
	ending sync.Mutex
	files  map[string][]byte
	// gaps say what is missing from them.
	gaps []string
}

// StartTrace begins to record the session. path names the files, less their extensions.
func (h Handle) StartTrace(ctx context.Context, kinds []string, path string) error {
	return h.inTurn(ctx, func(ctx context.Context, s *session) (err error) {
		if locked(s, func() bool { return s.trace != nil }) {
			return fault.New(fault.InvalidArgument, "Nothing was started: this session has a trace already. Use the action stop, which saves it, and then start.")
		}
		t := &trace{session: s, path: cmp.Or(path, "trace-"+s.name+time.Now().Format("-20060102-150405.000"))}
		if err := t.checkPaths(kinds, t.path); err != nil {
			return err
		}
		var film *video.Film
		if slices.Contains(kinds, VideoTrace) {
			if film, err = video.New(); err != nil {
				return err
			}
		}
		if slices.Contains(kinds, PerformanceTrace) {
			t.profile, err = s.startProfile(ctx)
		}
		if film != nil && err != nil {
			film.Discard()
		}
		if err != nil {
			return err
		}
		if film != nil {
			t.video = startFilming(s.ctx, h, s, film)
		}
		if slices.Contains(kinds, HARTrace) {
			t.har = new(archive)
		}
		s.update(func() {
			s.trace = t
			t.limit = time.AfterFunc(maxTraceTime, func() { t.end(fmt.Sprintf("The trace ended by itself after %v.", maxTraceTime)) })
		})
		return nil
	})
}

func (t *trace) checkPaths(kinds []string, path string) error {
	for _, kind := range kinds {
		if err := t.session.browser.saver.Check(tracePath(path, kind)); err != nil {
			return err
		}
	}
	return nil
}

func tracePath(path, kind string) string {
	for _, extension := range traceExtensions {
		if strings.EqualFold(filepath.Ext(path), extension) {
			path = path[:len(path)-len(extension)]
			break
		}
	}
	return path + traceExtensions[kind]
}

// StopTrace saves the trace's files, and says what is missing from them. If they can't be saved, they wait for another stop.
func (h Handle) StopTrace(ctx context.Context, path string) (saved []TraceFile, gaps []string, err error) {
	errNone := fault.New(fault.InvalidArgument, "This session has no trace to stop. Use the action start first.")
	if h.browser.find(h.name) == nil {
		return nil, nil, errNone
	}
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		s.filmOutcome(ctx, true)
		t := locked(s, func() *trace { return s.trace })
		if t == nil {
			return errNone
		}
		saved, gaps, err = t.save(cmp.Or(path, t.path))
		return err
	})
	return saved, gaps, err
}

// end makes the files. It goes on if the caller hangs up, as the browser gives its part only once.
func (t *trace) end(why string) {
	t.ending.Lock()
	defer t.ending.Unlock()
	if t.files != nil {
		return
	}
	t.files = map[string][]byte{}
	if why != "" {
		t.gaps = append(t.gaps, why)
	}
	ctx := context.Background()
	keep := func(kind string, finish func(context.Context, *session) (file []byte, gap string, err error)) {
		file, gap, err := finish(ctx, t.session)
		if err != nil {
			gap = fmt.Sprintf("There is no %s file: %v.", kind, err)
		} else {
			t.files[kind] = file
		}
		if gap != "" {
			t.gaps = append(t.gaps, gap)
		}
	}
	if t.video != nil {
		t.video.stop()
	}
	if t.har != nil {
		keep(HARTrace, t.har.finish)
	}
	if t.profile != nil {
		keep(PerformanceTrace, t.profile.finish)
	}
	if t.video != nil {
		keep(VideoTrace, t.video.finish)
	}
}

func (t *trace) save(path string) (saved []TraceFile, gaps []string, err error) {
	s := t.session
	t.end("")
	t.ending.Lock()
	defer t.ending.Unlock()
	kinds := slices.Sorted(maps.Keys(t.files))
	err = t.checkPaths(kinds, path)
	for i := 0; err == nil && i < len(kinds); i++ {
		file := TraceFile{Kind: kinds[i], Size: len(t.files[kinds[i]])}
		file.Path, err = s.browser.saver.Save(tracePath(path, file.Kind), t.files[file.Kind])
		saved = append(saved, file)
	}
	if err != nil {
		return nil, nil, prefixed(err, "The trace has ended, and waits for a stop with another path.")
	}
	s.update(func() {
		t.limit.Stop()
		s.trace = nil
	})
	if len(saved) == 0 {
		return nil, nil, fault.New(fault.NoEffect, "Nothing was saved. %s Start again, and keep a page open until the stop.", strings.Join(t.gaps, " "))
	}
	return saved, t.gaps, nil
}

// saveAbandonedTrace keeps the trace of a session that is closed without a stop.
func (s *session) saveAbandonedTrace() {
	t := locked(s, func() *trace { return s.trace })
	if t == nil {
		return
	}
	event := activity.Event{Component: activity.Browser, Session: s.name, Message: "Saved the trace of a session that closed"}
	if saved, _, err := t.save(t.path); err != nil {
		event.Level, event.Message = slog.LevelWarn, "The trace of a session that closed was lost: "+err.Error()
	} else {
		event.Fields = map[string]any{"files": saved}
	}
	s.browser.options.Stream.Publish(event)
}

package api

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"spyglass/browser"
	"spyglass/internal/activity"
)

const (
	eventStream  = "text/event-stream"
	eventBacklog = 1024
	// A comment this often keeps proxies from closing a quiet stream.
	keepAlive = 20 * time.Second
	// A reader that takes no data for this long is dropped.
	stalledAfter = 10 * time.Second
)

type eventsInput struct {
	Level   string `query:"level" enum:"debug,info,warn,error" doc:"Also send the log's other entries, from this level up."`
	Session string `query:"session" doc:"Only this session's."`
	Live    string `query:"live" doc:"Also send this session's frames, as browser_live does, in events named frame. A browser allows a server only six streams."`
}

func (s *Server) registerEvents() {
	register(s, operation{
		id: "event_stream", method: http.MethodGet, path: "/v1/events", readOnly: true, unlogged: true, produces: []string{eventStream},
		description: "Follow what the server does. Each message is an Entry that has a kind. A reader that falls behind misses some.",
	}, s.streamEvents)
}

func (s *Server) streamEvents(_ context.Context, in *eventsInput) (rawReply, error) {
	level := parseLevel(in.Level)
	wanted := func(event activity.Event) bool {
		return (event.Kind != "" || in.Level != "" && event.Level >= level) && (in.Session == "" || in.Session == event.Session)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		events, stop := s.options.Stream.Subscribe(eventBacklog, wanted)
		defer stop()
		var frames <-chan browser.LiveFrame
		if in.Live != "" && s.options.Browser != nil {
			frames = s.options.Browser.Session(in.Live, browser.Call{}).Watch(r.Context())
		}
		sendEvents(w, r, events, s.options.Stream.Entry, frames, "event: frame\n")
	}, nil
}

// parseLevel reads a level that has been validated. None is debug.
func parseLevel(name string) slog.Level {
	level := slog.LevelDebug
	_ = level.UnmarshalText([]byte(name))
	return level
}

// sendEvents writes what arrives as server-sent events, until the caller hangs up. Either source may be nil.
func sendEvents(w http.ResponseWriter, r *http.Request, events <-chan activity.Event, entry func(activity.Event) activity.Entry, frames <-chan browser.LiveFrame, frameHead string) {
	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	quiet := time.NewTicker(keepAlive)
	defer quiet.Stop()

	for text := ": open\n\n"; ; {
		_ = control.SetWriteDeadline(time.Now().Add(stalledAfter)) // Without deadlines, it ends with its connection.
		if _, err := fmt.Fprint(w, text); err != nil || control.Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			_ = control.SetWriteDeadline(time.Time{})
			return
		case <-quiet.C:
			text = ":\n\n"
		case event := <-events:
			text = dataLine(entry(event))
		case frame := <-frames:
			text = frameHead + dataLine(frame)
		}
	}
}

func dataLine(message any) string {
	data, _ := json.Marshal(message) // An entry's editor writes only valid JSON.
	return "data: " + string(data) + "\n\n"
}

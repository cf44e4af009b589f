package activity

import (
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"time"
)

// Entry is an event as it may be shown: its secrets hidden, its long values cut.
// It is a line of the log, and a message of the event stream.
type Entry struct {
	Time      time.Time       `json:"time"`
	Level     string          `json:"level" enum:"debug,info,warn,error"`
	Component Component       `json:"component"`
	Kind      Kind            `json:"kind,omitempty" doc:"Set on the events that programs act on."`
	Message   string          `json:"message" doc:"May hold untrusted text from the web."`
	Session   string          `json:"session,omitempty"`
	Run       string          `json:"run,omitempty"`
	Fields    json.RawMessage `json:"fields,omitempty" doc:"An object. May hold untrusted text from the web."`
}

// Entry returns the event with its secrets hidden and its long values cut.
func (s *Stream) Entry(event Event) Entry {
	return (&editor{secrets: &s.Secrets}).entry(event, s.fieldRule)
}

// UnmaskedEntry returns the event with its long values cut, and nothing hidden.
func UnmaskedEntry(event Event) Entry {
	return new(editor).entry(event, func(Event, string) rule { return showAll })
}

// Arguments returns the JSON arguments of a tool call that has ended, with their
// secrets hidden. A call that failed may not have learned that its text was a
// password, so none of its typed text is shown.
func (s *Stream) Arguments(tool string, arguments []byte, succeeded bool) json.RawMessage {
	e := editor{secrets: &s.Secrets, limits: transcriptLimits}
	e.document(arguments, requestRule(s.redactionOf(tool), succeeded))
	return e.out
}

func (e *editor) entry(event Event, fieldRule func(Event, string) rule) Entry {
	e.limits = lineLimits
	if event.Kind == OperationEnded {
		e.limits = operationLimits
	}
	return Entry{
		Time:      event.Time,
		Level:     levelName(event.Level),
		Component: event.Component,
		Kind:      event.Kind,
		Message:   e.edited(event.Message, 0),
		Session:   event.Session,
		Run:       event.Run,
		Fields:    e.fields(event, fieldRule),
	}
}

func (e *editor) fields(event Event, fieldRule func(Event, string) rule) json.RawMessage {
	if len(event.Fields) == 0 {
		return nil
	}
	e.out = append(make([]byte, 0, 512), '{')
	for _, name := range slices.Sorted(maps.Keys(event.Fields)) {
		e.name(name)
		e.field(name, event.Fields[name], fieldRule(event, name))
	}
	return append(e.out, '}')
}

// levelName returns debug, info, warn or error.
func levelName(level slog.Level) string {
	switch {
	case level < slog.LevelInfo:
		return "debug"
	case level < slog.LevelWarn:
		return "info"
	case level < slog.LevelError:
		return "warn"
	default:
		return "error"
	}
}

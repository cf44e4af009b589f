package browser

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/console"
	cdplog "github.com/mafredri/cdp/protocol/log"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/internal/secret"
)

const maxMessage = 2000

var consoleLevels = []string{"debug", "info", "warning", "error"}

// ConsoleMessage is a line of a page's console.
type ConsoleMessage struct {
	Time   time.Time `json:"time"`
	Tab    string    `json:"tab"`
	Level  string    `json:"level" enum:"debug,info,warning,error"`
	Text   string    `json:"text" doc:"Untrusted text from the web."`
	Source string    `json:"source,omitempty" doc:"The script and its line. Untrusted text from the web."`
}

func (t *tab) consoleCalledLocked(event *console.MessageAddedReply) {
	m := event.Message
	t.logLocked(time.Now(), m.Level, m.Text, m.URL, m.Line)
}

func (t *tab) browserLoggedLocked(event *cdplog.EntryAddedReply) {
	entry := event.Entry
	t.logLocked(time.Now(), entry.Level, entry.Text, entry.URL, entry.LineNumber)
}

func (t *tab) exceptionThrownLocked(event *runtime.ExceptionThrownReply) {
	details, thrown := event.ExceptionDetails, event.Timestamp.Time()
	// Each request for them replays them all.
	if thrown.After(t.lastUncaught.Time) {
		t.lastUncaught = t.logLocked(thrown, "error", "Uncaught "+exceptionText(&details), details.URL, new(details.LineNumber+1))
	}
}

func (t *tab) logLocked(when time.Time, level, text string, source *string, line *int) ConsoleMessage {
	if level == "verbose" {
		level = "debug"
	} else if !slices.Contains(consoleLevels, level) {
		level = "info"
	}
	if t.session.person.inControl {
		text, source = "[not kept: a person was typing]", nil
	}
	m := ConsoleMessage{Time: when, Tab: t.id, Level: level, Text: secret.Scrub(snapshot.Shorten(t.session.secrets.Text(text), maxMessage))}
	if source != nil {
		if m.Source = snapshot.Shorten(netlog.ShownURL(*source), 500); line != nil {
			m.Source += fmt.Sprintf(":%d", *line)
		}
	}
	t.session.console.Add(m)
	t.session.browser.options.Stream.Publish(activity.Event{
		Level: slog.LevelDebug, Component: activity.PageConsole, Session: t.session.name, Message: m.Text,
		Fields: map[string]any{"tab": t.id, "level": level, "source": m.Source},
	})
	return m
}

// replayExceptions has the browser send the uncaught errors so far. They come only through Runtime, which a page can detect, so that is on for just a moment.
func replayExceptions(ctx context.Context, cdpSessions []*devtools.Session) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, c := range cdpSessions {
		c.Post("Runtime.enable", nil)
		// Otherwise each replay would be longer than the last.
		c.Post("Runtime.discardConsoleEntries", nil)
		_ = c.Post("Runtime.disable", nil).Wait(ctx, nil) // A blocked page's other messages are still worth having.
	}
}

// ConsoleMessages lists the latest messages of at least a level, oldest first.
func (h Handle) ConsoleMessages(ctx context.Context, level string) []ConsoleMessage {
	var cdpSessions []*devtools.Session
	h.observe(func(s *session) {
		if t := s.active; t != nil && s.tabWithDialogLocked() == nil {
			cdpSessions = append(cdpSessions, t.cdp)
		}
	})
	replayExceptions(ctx, cdpSessions)

	messages := []ConsoleMessage{}
	h.observe(func(s *session) {
		for _, m := range s.console.Entries {
			if slices.Index(consoleLevels, m.Level) >= slices.Index(consoleLevels, level) {
				messages = append(messages, m)
			}
		}
	})
	slices.SortStableFunc(messages, func(a, b ConsoleMessage) int { return a.Time.Compare(b.Time) })
	return messages
}

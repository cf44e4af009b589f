package browser

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/console"
	cdplog "github.com/mafredri/cdp/protocol/log"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
	"spyglass/browser/logged"
	"spyglass/browser/netlog"
	"spyglass/browser/page"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/secret"
)

const (
	maxMessage     = 2000
	withheldLine   = "[not kept: a person was typing]"
	consoleTimeout = time.Second
)

var consoleLevels = []string{"debug", "info", "warning", "error"}

// ConsoleMessage is a line of a page's console.
type ConsoleMessage struct {
	Time   time.Time `json:"time"`
	Tab    string    `json:"tab"`
	Level  string    `json:"level" enum:"debug,info,warning,error"`
	Text   string    `json:"text" doc:"Untrusted text from the web."`
	Source string    `json:"source,omitempty" doc:"The script and its line. Untrusted text from the web."`

	// These name an uncaught error.
	thrownIn  target.SessionID
	exception int
}

// consoleSource is the console of a tab or a remote frame. Uncaught errors and logged objects come only through Runtime,
// which a page can detect. So that stays on only for a local page, and others replay what they have when they are asked.
type consoleSource struct {
	tab *tab
	cdp *devtools.Session
	// The session's lock guards the rest.
	listening bool
	// unread are the lines whose values Runtime has yet to give, and reading counts those whose objects are being read.
	unread  []unreadLine
	reading int
}

// isLocal reports whether an address is on loopback or a private network, where a site is most likely its caller's own.
func isLocal(address string) bool {
	return egress.IsPrivateHost(hostOf(strings.TrimPrefix(address, "blob:")))
}

func (c *consoleSource) listenLocked(on bool) {
	switch was := c.listening; {
	case on && !was:
		c.cdp.Post("Runtime.enable", nil)
	case was && !on:
		c.stopRuntime()
	}
	c.listening = on
}

func (c *consoleSource) stopRuntime() *devtools.Pending {
	c.cdp.Post("Runtime.discardConsoleEntries", nil) // Or they would come again.
	return c.cdp.Post("Runtime.disable", nil)
}

func (c *consoleSource) documentCameLocked(address string) {
	if c.unread = nil; hostOf(address) != "" {
		c.listenLocked(isLocal(address))
	}
}

func (t *tab) consoleHandlers(c *devtools.Session) devtools.Handlers {
	return devtools.Handlers{
		"Console.messageAdded": on(t, func(event *console.MessageAddedReply) {
			m := event.Message
			t.consoles[c].awaitValuesLocked(t.logLocked(time.Now(), m.Level, m.Text, m.URL, m.Line), m)
		}),
		"Runtime.consoleAPICalled": on(t, func(event *runtime.ConsoleAPICalledReply) {
			t.consoles[c].writeValuesLocked(t.consoles[c].takeLineLocked(event), event.Args)
		}),
		"Log.entryAdded": on(t, func(event *cdplog.EntryAddedReply) {
			// A local page's workers are heard directly.
			if entry := event.Entry; entry.Source != "worker" || !t.consoles[c].listening {
				t.logLocked(time.Now(), entry.Level, entry.Text, entry.URL, entry.LineNumber)
			}
		}),
		"Runtime.exceptionThrown":  on(t, func(event *runtime.ExceptionThrownReply) { t.consoles[c].thrownLocked(event) }),
		"Runtime.exceptionRevoked": on(t, func(event *runtime.ExceptionRevokedReply) { t.consoles[c].revokedLocked(event) }),
	}
}

// workerConsoleHandlers put a worker's lines under the session's active tab.
func workerConsoleHandlers(c *devtools.Session, owner func() *session) devtools.Handlers {
	source := &consoleSource{cdp: c, listening: true}
	inSession := func(handleLocked func()) {
		if s := owner(); s != nil {
			s.update(func() {
				if source.tab = s.active; s.active != nil {
					handleLocked()
				}
			})
		}
	}
	return devtools.Handlers{
		"Runtime.consoleAPICalled": devtools.On(func(event *runtime.ConsoleAPICalledReply) {
			var from runtime.CallFrame
			if event.StackTrace != nil && len(event.StackTrace.CallFrames) > 0 {
				from = event.StackTrace.CallFrames[0]
			}
			inSession(func() {
				source.writeValuesLocked(source.tab.logLocked(event.Timestamp.Time(), event.Type, logged.Line(event.Args, nil), &from.URL, new(from.LineNumber+1)), event.Args)
			})
		}),
		"Runtime.exceptionThrown": devtools.On(func(event *runtime.ExceptionThrownReply) {
			// One with no value is passed up from an inner worker, which is heard directly.
			if event.ExceptionDetails.Exception != nil {
				inSession(func() { source.thrownLocked(event) })
			}
		}),
		"Runtime.exceptionRevoked": devtools.On(func(event *runtime.ExceptionRevokedReply) { inSession(func() { source.revokedLocked(event) }) }),
	}
}

func (c *consoleSource) thrownLocked(event *runtime.ExceptionThrownReply) {
	t, details, thrown := c.tab, event.ExceptionDetails, event.Timestamp.Time()
	text := strings.TrimPrefix(exceptionText(&details), "Uncaught ")
	if value := details.Exception; value != nil {
		defer c.release(*value)
		if value.Preview != nil && value.Subtype == nil {
			text = logged.Line([]runtime.RemoteObject{*value}, nil)
		}
	}
	if isOurs := details.URL != nil && *details.URL == page.Source; !isOurs && (c.listening || thrown.After(t.lastUncaught.Time)) {
		m := t.logLocked(thrown, "error", "Uncaught "+text, details.URL, new(details.LineNumber+1))
		m.thrownIn, m.exception = c.cdp.ID, details.ExceptionID
		t.lastUncaught = *m
	}
}

// revokedLocked drops a promise's rejection that was handled late.
func (c *consoleSource) revokedLocked(event *runtime.ExceptionRevokedReply) {
	t := c.tab
	isIt := func(m *ConsoleMessage) bool { return m.thrownIn == c.cdp.ID && m.exception == event.ExceptionID }
	if t.session.console.Entries = slices.DeleteFunc(t.session.console.Entries, isIt); isIt(&t.lastUncaught) {
		t.lastUncaught.Text = ""
	}
}

func (t *tab) logLocked(when time.Time, level, text string, source *string, line *int) *ConsoleMessage {
	if level == "verbose" {
		level = "debug"
	} else if !slices.Contains(consoleLevels, level) {
		level = "info"
	}
	if t.session.person.inControl {
		text, source = withheldLine, nil
	}
	m := &ConsoleMessage{Time: when, Tab: t.id, Level: level, Text: t.session.consoleText(text)}
	if source != nil && *source != "" {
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

func (s *session) consoleText(text string) string {
	return secret.Scrub(snapshot.Shorten(s.secrets.Text(text), maxMessage))
}

// replayConsoles has the consoles that aren't listened to send their uncaught errors and values so far. Runtime is on for just that moment.
func (t *tab) replayConsoles(ctx context.Context, cdpSessions ...*devtools.Session) {
	ctx, cancel := context.WithTimeout(ctx, consoleTimeout)
	defer cancel()
	for _, c := range cdpSessions {
		var source *consoleSource
		var sent *devtools.Pending
		t.session.update(func() {
			if source = t.consoles[c]; source != nil && !source.listening {
				sent = c.Post("Runtime.enable", nil)
			}
		})
		if sent == nil {
			continue
		}
		_ = sent.Wait(ctx, nil) // A blocked page's other messages are still worth having.
		t.session.update(func() {
			if !source.listening {
				sent = source.stopRuntime()
			}
		})
		_ = sent.Wait(ctx, nil)
	}
}

// ConsoleMessages lists the latest messages of at least a level, oldest first.
func (h Handle) ConsoleMessages(ctx context.Context, level string) []ConsoleMessage {
	messages := []ConsoleMessage{}
	s := h.browser.find(h.name)
	if s == nil {
		return messages
	}
	ctx, cancel := context.WithTimeout(ctx, consoleTimeout)
	defer cancel()
	var sources []*consoleSource
	h.observe(func(s *session) {
		for _, t := range s.tabs {
			if t.dialog == nil {
				sources = slices.AppendSeq(sources, maps.Values(t.consoles))
			}
		}
	})
	var replays sync.WaitGroup
	for _, source := range sources {
		replays.Go(func() { source.tab.replayConsoles(ctx, source.cdp) })
	}
	replays.Wait()
	_, _ = s.until(ctx, consoleTimeout, func() bool {
		return !slices.ContainsFunc(sources, func(source *consoleSource) bool { return source.reading > 0 })
	})

	h.observe(func(s *session) {
		for _, m := range s.console.Entries {
			if slices.Index(consoleLevels, m.Level) >= slices.Index(consoleLevels, level) {
				messages = append(messages, *m)
			}
		}
	})
	slices.SortStableFunc(messages, func(a, b ConsoleMessage) int { return a.Time.Compare(b.Time) })
	return messages
}

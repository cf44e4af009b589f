package browser

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/console"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/logged"
	"spyglass/browser/page"
)

const (
	// maxUnread is more than the browser keeps for a replay.
	maxUnread = 1100
	// maxReading bounds the lines whose objects are read at once. In a flood, the others have only their previews.
	maxReading = 100
)

// unreadLine is one that the Console domain gave, which writes any object as [object Object].
type unreadLine struct {
	*ConsoleMessage
	line, column int
}

func (c *consoleSource) awaitValuesLocked(kept *ConsoleMessage, m console.Message) {
	unread := unreadLine{ConsoleMessage: kept}
	if m.Line != nil && m.Column != nil {
		unread.line, unread.column = *m.Line, *m.Column
	}
	c.unread = append(c.unread[max(0, len(c.unread)-maxUnread):], unread)
}

// takeLineLocked finds the line of a call: of those from its place in the source, the first that came after it.
func (c *consoleSource) takeLineLocked(event *runtime.ConsoleAPICalledReply) *ConsoleMessage {
	var line, column int
	if event.StackTrace != nil && len(event.StackTrace.CallFrames) > 0 {
		line, column = event.StackTrace.CallFrames[0].LineNumber+1, event.StackTrace.CallFrames[0].ColumnNumber+1
	}
	at, called := -1, event.Timestamp.Time().Add(-time.Millisecond)
	for i, unread := range c.unread {
		if unread.line == line && unread.column == column {
			if at = i; unread.Time.After(called) {
				break
			}
		}
	}
	if at < 0 {
		return nil
	}
	taken := c.unread[at].ConsoleMessage
	c.unread, taken.Time = c.unread[at+1:], event.Timestamp.Time() // An error has the page's time too.
	return taken
}

// writeValuesLocked rewrites a line, if there is one, with what was logged.
func (c *consoleSource) writeValuesLocked(m *ConsoleMessage, values []runtime.RemoteObject) {
	t, s := c.tab, c.tab.session
	if m == nil || m.Text == withheldLine || s.person.inControl || len(values) == 0 {
		c.release(values...)
		return
	}
	m.Text = s.consoleText(logged.Line(values, nil))
	first := slices.IndexFunc(values, logged.NeedsReading)
	if first < 0 || c.reading >= maxReading {
		c.release(values...)
		return
	}
	var arguments []runtime.CallArgument
	for _, value := range values {
		if logged.NeedsReading(value) {
			known, _ := json.Marshal(logged.Known(value)) // They are strings.
			arguments = append(arguments, runtime.CallArgument{ObjectID: value.ObjectID}, runtime.CallArgument{Value: known})
		}
	}
	sent := c.cdp.PostLimited("Runtime.callFunctionOn", runtime.NewCallFunctionOnArgs(page.LoggedValues).
		SetObjectID(*values[first].ObjectID).SetArguments(arguments).SetReturnByValue(true).SetSilent(true), 1<<20)
	c.reading++
	go func() {
		ctx, cancel := context.WithTimeout(t.ctx, answerTimeout)
		defer cancel()
		var reply struct{ Result struct{ Value []string } }
		_ = sent.Wait(ctx, &reply) // If the page has gone, the previews stay.
		c.release(values...)       // In a worker, this would overtake the call.
		s.update(func() { m.Text, c.reading = s.consoleText(logged.Line(values, reply.Result.Value)), c.reading-1 })
	}()
}

// release lets the page forget values, which the protocol would hold for as long as the page lives.
func (c *consoleSource) release(values ...runtime.RemoteObject) {
	for _, value := range values {
		if value.ObjectID != nil {
			c.cdp.Post("Runtime.releaseObject", runtime.NewReleaseObjectArgs(*value.ObjectID))
		}
	}
}

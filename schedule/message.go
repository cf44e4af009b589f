package schedule

import (
	"fmt"
	"strings"
	"time"

	"spyglass/internal/jobs"
	"spyglass/internal/words"
)

// The types of message.
const (
	typeFailed    = "schedule.failed"
	typeRecovered = "schedule.recovered"
	typeChanged   = "schedule.changed"
	typeCompleted = "schedule.completed"
)

const (
	// Receivers often refuse a body over 100 KB.
	maxSentOutputBytes = 32 << 10
	maxSentFiles       = 20
	maxQuotedChars     = 1000
)

// successType is empty when a run that completed sends no message.
func successType(row *scheduleRow, run *runRow, recovered bool) string {
	switch {
	case recovered:
		return typeRecovered
	case run.Changed && row.Notify != OnFailure:
		return typeChanged
	case row.Notify == Always || run.Trigger == ByHand:
		return typeCompleted
	}
	return ""
}

// failureType is empty when a run that failed sends no message.
func failureType(row *scheduleRow, run *runRow) string {
	if !row.FailureTold || row.Notify == Always || run.Trigger == ByHand {
		return typeFailed
	}
	return ""
}

// message is a webhook's body: the fields of Standard Webhooks, and Slack's.
type message struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      messageData `json:"data"`

	Text string `json:"text"`
	// These keep Slack from opening an address that a page wrote.
	UnfurlLinks bool `json:"unfurl_links"`
	UnfurlMedia bool `json:"unfurl_media"`
}

type messageData struct {
	Schedule string `json:"schedule"`
	ScheduledRun
	Failures      int  `json:"failures"`
	OutputOmitted bool `json:"output_omitted,omitempty"`
}

func newMessage(row *scheduleRow, run ScheduledRun, messageType string) message {
	data := messageData{Schedule: row.name, ScheduledRun: run, Failures: row.Failures}
	data.Log, data.Delivery, data.Files = nil, nil, data.Files[:min(len(data.Files), maxSentFiles)]
	if len(data.Output) > maxSentOutputBytes {
		data.Output, data.OutputOmitted = nil, true
	}
	return message{Type: messageType, Timestamp: run.FinishedAt, Data: data, Text: messageText(row, run, messageType)}
}

func messageText(row *scheduleRow, run ScheduledRun, messageType string) string {
	event, detail := "completed", string(run.Output)
	switch messageType {
	case typeRecovered:
		event = "works again"
	case typeChanged:
		event = "has a new output"
	case typeFailed:
		if event, detail = "failed", run.Error; row.Failures > 1 {
			event = fmt.Sprintf("has failed %d times in a row", row.Failures)
		}
	}
	text := fmt.Sprintf("Spyglass: the schedule `%s` %s (run %d of the script `%s`).\n%s", row.name, event, run.Number, run.Script, quote(detail))
	switch {
	case run.Failure != nil && run.Failure.LoginExpired:
		return text + "\nIts login has probably expired. Sign in again, and save the login under the same name."
	case run.Repair == nil:
		return text
	case run.Repair.Status == jobs.Completed:
		return fmt.Sprintf("%s\nThe script was repaired: version %d passed a test, and the next run uses it.", text, run.Repair.Version)
	}
	return text + "\nThe script was not repaired:\n" + quote(run.Repair.Error)
}

// Slack makes mentions and links of what is in angle brackets, even in a code block, which a backtick could end.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")

// quote shows text from a page as text.
func quote(text string) string {
	return "```\n" + slackEscaper.Replace(words.Shorten(text, maxQuotedChars)) + "\n```"
}

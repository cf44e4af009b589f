package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"spyglass/internal/exactjson"
	"spyglass/internal/words"
	"spyglass/schedule"
	"spyglass/script"
)

const needsServer = "It runs only while a server does. `spyglass mcp` ends with its client, so keep `spyglass serve` running."

// ScheduleLine describes a schedule in one line.
func ScheduleLine(s schedule.Schedule) string {
	line := fmt.Sprintf("%s runs %s at %q (%s).", s.Name, s.Script, s.Cron, s.Timezone)
	switch {
	case s.Paused:
		line += " It is paused."
	case time.Since(s.NextRunAt) > time.Minute:
		line += " A run has been due since " + localTime(s.NextRunAt, s.Timezone) + ", and waits for a server or the last run."
	default:
		line += " Next: " + localTime(s.NextRunAt, s.Timezone) + "."
	}
	if last := s.LastRun; last != nil {
		line += fmt.Sprintf(" Last: run %d, %s, %s.", last.Number, localTime(cmp.Or(last.StartedAt, last.DueAt), s.Timezone), last.Status)
	}
	if s.Failures > 1 {
		line += fmt.Sprintf(" %d runs in a row have failed.", s.Failures)
	}
	return line
}

func localTime(t time.Time, timezone string) string {
	if zone, err := time.LoadLocation(timezone); err == nil {
		t = t.In(zone)
	}
	return t.Format("Mon 2006-01-02 15:04:05 MST")
}

func webhookLine(s schedule.Schedule) string {
	if s.Webhook == "" {
		return "It has no webhook, so nobody is told when it fails."
	}
	return fmt.Sprintf("Webhook: %s (notify: %s).", s.Webhook, s.Notify)
}

func savedScheduleText(s schedule.Schedule, madeSecret string) string {
	lines := []string{"Saved. " + ScheduleLine(s), webhookLine(s)}
	if madeSecret != "" {
		lines = append(lines, "Its messages are signed with this secret, which is not shown again: "+madeSecret)
	}
	return strings.Join(append(lines, needsServer), "\n")
}

func scheduleText(s schedule.Schedule) string {
	lines := []string{ScheduleLine(s)}
	if len(s.Params) > 0 {
		params, _ := exactjson.MarshalLine(s.Params) // What was decoded always encodes.
		lines = append(lines, "Parameters: "+strings.TrimSpace(string(params)))
	}
	if s.Login != "" {
		lines = append(lines, "Login: "+s.Login)
	}
	if s.Repair {
		lines = append(lines, "When the script starts failing, a sub-agent tries to repair it.")
	}
	lines = append(lines, webhookLine(s))
	if s.LastRun != nil {
		lines = append(lines, scheduledRunText(*s.LastRun))
	}
	return strings.Join(lines, "\n")
}

// ScheduledRunLine describes a schedule's run in one line.
func ScheduledRunLine(run schedule.ScheduledRun) string {
	line := fmt.Sprintf("%d %s %s %s", run.Number, cmp.Or(run.StartedAt, run.DueAt).Format(time.RFC3339), run.Trigger, run.Status)
	if run.Repair != nil {
		line += fmt.Sprintf(", repair %s", run.Repair.Status)
	}
	if run.Delivery != nil {
		line += fmt.Sprintf(", message %s", run.Delivery.Status)
	}
	cause, _, _ := strings.Cut(run.Error, "\n")
	if detail := cmp.Or(cause, string(run.Output)); detail != "" {
		line += ": " + words.Shorten(detail, 200)
	}
	return line
}

func scheduledRunText(run schedule.ScheduledRun) string {
	text := fmt.Sprintf("Run %d: %s.", run.Number, run.Status)
	if detail := cmp.Or(run.Error, words.Shorten(string(run.Output), maxOutputShown)); detail != "" {
		text += "\n" + detail
	}
	text += script.ListFiles(run.Files)
	if len(run.Warnings) > 0 {
		text += "\nWarnings:\n" + script.Indent(run.Warnings)
	}
	if repair := run.Repair; repair != nil {
		text += fmt.Sprintf("\nRepair: %s", repair.Status)
		if repair.Version > 0 {
			text += fmt.Sprintf(", as version %d", repair.Version)
		}
		text += endWithCause(repair.Error)
	}
	if delivery := run.Delivery; delivery != nil {
		text += fmt.Sprintf("\nMessage: %s after %s%s", delivery.Status, words.Count(delivery.Attempts, "attempt"), endWithCause(delivery.Error))
	}
	return text
}

func endWithCause(cause string) string {
	if cause == "" {
		return "."
	}
	return ": " + cause
}

package views

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"spyglass/internal/nesting"
)

// A tone is a colour with a meaning. The style sheet knows them by these names.
type tone string

const (
	plain  tone = "plain"
	good   tone = "good"
	busy   tone = "busy"
	warn   tone = "warn"
	bad    tone = "bad"
	blue   tone = "blue"
	violet tone = "violet"
)

func statusTone(status string) tone {
	switch status {
	case "running":
		return busy
	case "completed":
		return good
	case "failed":
		return bad
	case "cancelled":
		return warn
	default:
		return plain
	}
}

func levelTone(level string) tone {
	switch level {
	case "error":
		return bad
	case "warn", "warning":
		return warn
	case "info":
		return blue
	default:
		return plain
	}
}

func unfinished(status string) bool { return status == "queued" || status == "running" }

func milliseconds(ms float64) string {
	switch {
	case ms < 1:
		return "<1 ms"
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1f s", ms/1000)
	default:
		elapsed := time.Duration(ms) * time.Millisecond
		return fmt.Sprintf("%d min %d s", elapsed/time.Minute, elapsed%time.Minute/time.Second)
	}
}

// unescapeHTML undoes what Go's JSON does to three characters.
var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// readable shows a JSON string as its text, unless that is blank, and any other value indented.
func readable(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil && strings.TrimSpace(text) != "" {
		return text
	}
	return unescapeHTML.Replace(string(nesting.Indent(value)))
}

// inLine shows a JSON value on one line.
func inLine(value json.RawMessage) string { return brief(unescapeHTML.Replace(string(value))) }

// brief keeps what only one line will show from filling the page's source.
func brief(text string) string { return fmt.Sprintf("%.300s", text) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return brief(line)
}

// rowID names a row by its content, so that a refresh moves it and doesn't rewrite it.
func rowID(parts ...any) string {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, parts...)
	return fmt.Sprintf("row-%x", hash.Sum64())
}

// oneLine drops what a browser drops from the value of an input.
var oneLine = strings.NewReplacer("\r", "", "\n", "")

// Package activity is the one stream of what the server does. The log, the
// metrics and the dashboard all read it.
package activity

import (
	"log/slog"
	"time"
)

// Event is one thing that happened.
type Event struct {
	Time      time.Time
	Level     slog.Level
	Component Component
	// Kind marks the events that programs act on. A plain log line has none.
	Kind    Kind
	Message string
	Session string
	Run     string
	// Fields must be JSON-encodable, and must not change once published.
	Fields map[string]any
}

// Component is the part of the server that an event comes from.
type Component string

// The components.
const (
	HTTP        Component = "http"
	MCP         Component = "mcp"
	Tool        Component = "tool"
	Browser     Component = "browser"
	CDP         Component = "cdp"
	PageConsole Component = "page-console"
	PageNetwork Component = "page-network"
	Agent       Component = "agent"
	AgentLLM    Component = "agent-llm"
	Script      Component = "script"
	Jobs        Component = "jobs"
)

// Kind says what happened. Each is listed with its fields.
type Kind string

// The kinds.
const (
	OperationStarted Kind = "operation.started" // id, operation, caller, client
	OperationEnded   Kind = "operation.ended"   // the same, and duration_ms, status, code, request, reply, and an action's step
	SessionOpened    Kind = "session.opened"
	SessionClosed    Kind = "session.closed"
	TabOpened        Kind = "tab.opened" // tab
	TabClosed        Kind = "tab.closed" // tab
	BrowserRestarted Kind = "browser.restarted"
	RequestBlocked   Kind = "request.blocked" // host, reason
	PointerUsed      Kind = "pointer.used"    // tab, x, y
	HandoffStarted   Kind = "handoff.started" // reason
	HandoffEnded     Kind = "handoff.ended"
	RunChanged       Kind = "run.changed"           // kind, status
	RunStepped       Kind = "run.stepped"           // step, tool
	RunThinking      Kind = "run.thinking"          // step, text (a piece of the model's reasoning)
	ModelReplied     Kind = "model.replied"         // prompt_tokens, completion_tokens, duration_ms
	ScriptEnded      Kind = "script.ended"          // name, success, duration_ms; code and error; batch_id and item
	ScheduleRan      Kind = "schedule.ran"          // name, run, outcome
	RepairEnded      Kind = "schedule.repair_ended" // name, run, outcome
	WebhookTried     Kind = "webhook.tried"         // name, run, outcome
)

// Package schedule runs stored scripts at set times, and tells a webhook how they went.
//
// The tables are the truth. Any process may find that a schedule or a message is due;
// it then locks the schedule's row, and adds a job in the same transaction. A run, its
// repair and each try at its message are separate jobs.
package schedule

import (
	"encoding/json"
	"time"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/likeness"
	"spyglass/openapi"
)

// Notify says which runs send a message.
type Notify string

// Each sends what the one before does, and more.
const (
	OnFailure Notify = "failure"
	OnChange  Notify = "change"
	Always    Notify = "always"
)

// Definition is what a schedule's owner sets.
type Definition struct {
	Script   string           `json:"script"`
	Params   exactjson.Object `json:"params,omitempty" doc:"Replies show a password as (hidden). Sent back like that, it keeps its value."`
	Login    string           `json:"login,omitempty" doc:"A saved login that each run starts with."`
	Cron     string           `json:"cron" maxLength:"200" doc:"Five fields, or six with the seconds first. Also @hourly, @daily, @weekly, @monthly, @yearly and @every 90m."`
	Timezone string           `json:"timezone,omitempty" maxLength:"100" doc:"An IANA name, such as Europe/Berlin. The default is UTC."`
	Paused   bool             `json:"paused" required:"false"`
	Repair   bool             `json:"repair" required:"false" doc:"Have a sub-agent repair the script, once for each streak of failures. Its test does the job for real."`
	Webhook  string           `json:"webhook,omitempty" maxLength:"4000" doc:"Where messages are posted. Replies hide its path. Sent back like that, it keeps its value."`
	Notify   Notify           `json:"notify,omitempty" enum:"failure,change,always" doc:"failure, the default, tells of the first failure and the recovery. change also tells of a new output."`
}

// Schedule is a definition as it may be shown, and how it is doing.
type Schedule struct {
	Name string `json:"name"`
	Definition
	NextRunAt time.Time     `json:"next_run_at,omitzero" required:"false" doc:"Absent while it is paused. In the past while it waits for a server, or for the last run to end."`
	LastRun   *ScheduledRun `json:"last_run,omitempty" doc:"The latest run, which may be in progress, without what it gave."`
	Failures  int           `json:"failures" doc:"How many runs in a row have failed."`
	CreatedAt time.Time     `json:"created_at"`
	UpdatedAt time.Time     `json:"updated_at"`
}

// Trigger is what started a run.
type Trigger string

// The triggers.
const (
	ByCron Trigger = "cron"
	ByHand Trigger = "manual"
)

// ScheduledRun is one run of a schedule's script.
type ScheduledRun struct {
	Number     int         `json:"run" doc:"Its place among the schedule's runs, from 1."`
	Script     string      `json:"script"`
	Trigger    Trigger     `json:"trigger" enum:"cron,manual"`
	Status     jobs.Status `json:"status" enum:"queued,running,completed,failed,cancelled"`
	DueAt      time.Time   `json:"due_at" doc:"For a run that catches up, the first time that was missed."`
	StartedAt  time.Time   `json:"started_at,omitzero" required:"false"`
	FinishedAt time.Time   `json:"finished_at,omitzero" required:"false"`
	Changed    bool        `json:"changed,omitempty" doc:"Its output differs from that of the last run that completed."`
	Code       fault.Code  `json:"code,omitempty" doc:"Why it failed: an error's code, or interrupted when its server died or was stopped."`
	Error      string      `json:"error,omitempty" doc:"It may quote untrusted text from the web."`
	Result
	Repair   *RepairAttempt   `json:"repair,omitempty"`
	Delivery *WebhookDelivery `json:"delivery,omitempty" doc:"Absent when the run sends no message."`
}

// Result is what a run gave. script_run's reply decodes into it.
type Result struct {
	Output   json.RawMessage        `json:"output,omitempty" doc:"What the script returned. It may hold untrusted text from the web."`
	Log      []string               `json:"log,omitempty" doc:"What a completed run logged. It may hold untrusted text from the web."`
	Warnings []string               `json:"warnings,omitempty" doc:"The notices of a completed run's calls. They may quote untrusted text from the web."`
	Files    []openapi.File         `json:"files,omitempty" doc:"What it downloaded or saved, also if it then failed. They are on the server that ran it."`
	Healed   []likeness.Healing     `json:"healed,omitempty" doc:"The steps that went on with an element that their selector no longer found."`
	Failure  *openapi.ScriptFailure `json:"failure,omitempty" doc:"Where the script failed, with a picture and a snapshot of its page."`
}

// RepairAttempt is a sub-agent's try at fixing the script after a failed run.
type RepairAttempt struct {
	Status  jobs.Status `json:"status" enum:"queued,running,completed,failed,cancelled" doc:"completed means that a new version passed its test, and was stored."`
	RunID   string      `json:"run_id,omitempty" doc:"The sub-agent's run."`
	Version int         `json:"version,omitempty" doc:"The version that it stored."`
	Error   string      `json:"error,omitempty" doc:"It may quote untrusted text from the web."`
}

// DeliveryStatus is how far a message has come.
type DeliveryStatus string

// The statuses of a message.
const (
	Pending     DeliveryStatus = "pending"
	Delivered   DeliveryStatus = "delivered"
	Undelivered DeliveryStatus = "failed"
	Withdrawn   DeliveryStatus = "cancelled"
)

// WebhookDelivery is the message that a run sends.
type WebhookDelivery struct {
	ID        string         `json:"id" doc:"Its webhook-id header, which is the same in every try."`
	Type      string         `json:"type" enum:"schedule.failed,schedule.recovered,schedule.changed,schedule.completed"`
	Status    DeliveryStatus `json:"status" enum:"pending,delivered,failed,cancelled"`
	Attempts  int            `json:"attempts"`
	Error     string         `json:"error,omitempty" doc:"Why the last try failed."`
	NextTryAt time.Time      `json:"next_try_at,omitzero" required:"false"`
}

// now is as precise as the tables are.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Package agent runs sub-agents: a model that browses inside the server, so that
// its caller pays only for the answer. One loop serves three kinds of run, and
// each run is a durable job that any process on the database can start or follow.
package agent

import (
	"encoding/json"
	"strings"
	"time"

	"spyglass/agent/llm"
	"spyglass/internal/exactjson"
	"spyglass/internal/jobs"
	"spyglass/internal/parameter"
	"spyglass/internal/repair"
)

// Kind is the sort of job that a run does.
type Kind string

// The kinds.
const (
	Task       Kind = "task"
	Automation Kind = "automation"
	Research   Kind = "research"
)

// Request is what a caller asks for. It is stored until its run begins.
type Request struct {
	Kind     Kind   `json:"kind"`
	Task     string `json:"task"`
	MaxSteps int    `json:"max_steps,omitempty"`
	// Output says in words what to return.
	Output string `json:"output,omitempty"`
	// Login names the saved login that it starts with. It stays on that login's domains, and on Domains.
	Login   string   `json:"login,omitempty"`
	Domains []string `json:"domains,omitempty"`

	JSON   bool            `json:"json,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`

	Parameters []ScriptParameter `json:"parameters,omitempty"`
	ScriptName string            `json:"script_name,omitempty"`
	Overwrite  bool              `json:"overwrite,omitempty"`

	MinSources int `json:"min_sources,omitempty"`

	// Repair makes an automation a repair.
	Repair *repair.Input `json:"repair,omitempty"`
}

// Run is a run as its callers see it, and as it is stored.
type Run struct {
	ID         string      `json:"run_id"`
	Kind       Kind        `json:"kind" enum:"task,automation,research"`
	Status     jobs.Status `json:"status" enum:"queued,running,completed,failed,cancelled"`
	Task       string      `json:"task"`
	Repairs    string      `json:"repairs,omitempty" doc:"The script, if this automation is a repair of one."`
	Session    string      `json:"session" doc:"Its private browser session, while it runs, in the process that works on it."`
	Login      string      `json:"login,omitempty" doc:"The saved login that it starts with."`
	Model      string      `json:"model,omitempty"`
	Success    bool        `json:"success"`
	Forced     bool        `json:"forced" doc:"It was made to finish, being out of steps or time."`
	Steps      int         `json:"steps" doc:"How many turns the model has had."`
	MaxSteps   int         `json:"max_steps"`
	LatestStep string      `json:"latest_step,omitempty" doc:"What the latest step did. Untrusted."`
	CreatedAt  time.Time   `json:"created_at"`
	StartedAt  time.Time   `json:"started_at,omitzero" required:"false"`
	DurationMS int64       `json:"duration_ms" doc:"Without the time in the queue."`
	Usage      Usage       `json:"usage"`
	Notes      []string    `json:"notes" doc:"What the model noted. Untrusted."`
	Warnings   []string    `json:"warnings,omitempty"`
	Error      string      `json:"error,omitempty" doc:"Why it failed."`
	Transcript string      `json:"transcript,omitempty" doc:"A JSON file on the machine that worked on it."`

	Output json.RawMessage `json:"output,omitempty" doc:"A task's or an automation's result: text, or the JSON that was asked for. Untrusted."`

	Answer     string   `json:"answer,omitempty" doc:"The result of research. Untrusted."`
	Confidence string   `json:"confidence,omitempty" enum:"low,medium,high"`
	Conflicts  []string `json:"conflicts,omitempty" doc:"Where the sources disagree. Untrusted."`
	Sources    []Source `json:"sources,omitzero" required:"false"`

	Script *BuiltScript `json:"script,omitempty"`

	// typed has the arguments of the calls that entered text, while the run lasts.
	typed string
}

// Usage counts tokens, as the endpoint reports them.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
	CachedTokens     int `json:"cached_tokens,omitempty" doc:"The prompt tokens that the endpoint did not have to read again."`
}

// Add counts a reply in.
func (u *Usage) Add(used llm.Usage) {
	u.PromptTokens += used.PromptTokens
	u.CompletionTokens += used.CompletionTokens
	u.TotalTokens += used.PromptTokens + used.CompletionTokens
	u.CachedTokens += used.Prompt.CachedTokens
}

// Source is a page that research cited.
type Source struct {
	N      int     `json:"n"`
	Title  string  `json:"title" doc:"Untrusted."`
	URL    string  `json:"url"`
	Quotes []Quote `json:"quotes"`
}

// Quote is what the model says that a page says.
type Quote struct {
	Text     string `json:"text" doc:"Untrusted."`
	Verified bool   `json:"verified" doc:"It was found in the text that the run read."`
}

// BuiltScript is the script that an automation wrote, or a repair changed.
type BuiltScript struct {
	Name         string            `json:"name"`
	Version      int               `json:"version" doc:"0 when it was not stored, as the run did not succeed."`
	Parameters   []ScriptParameter `json:"parameters"`
	Verification *ScriptTest       `json:"verification,omitempty"`
	RunWith      string            `json:"run_with,omitempty" doc:"The call that runs it."`
}

// ScriptParameter is one input of a script. Its type may be left out, to be inferred from its example.
type ScriptParameter parameter.Declaration[any]

func (p ScriptParameter) isSecret() bool { return parameter.Declaration[any](p).IsSecret() }

// UnmarshalJSON keeps the digits of the default and the example, for the script's own check to judge.
func (p *ScriptParameter) UnmarshalJSON(data []byte) error {
	type plain ScriptParameter
	return exactjson.Unmarshal(data, (*plain)(p))
}

// ScriptTest is how a script did in a fresh session.
type ScriptTest struct {
	Passed bool            `json:"passed"`
	Params json.RawMessage `json:"params"`
	Output json.RawMessage `json:"output,omitempty" doc:"Untrusted."`
	Error  string          `json:"error,omitempty" doc:"Untrusted."`
}

// Step is one turn of the model, with what came of it.
type Step struct {
	N          int       `json:"n"`
	StartedAt  time.Time `json:"started_at"`
	DurationMS int64     `json:"duration_ms"`
	Reasoning  string    `json:"reasoning,omitempty" doc:"Untrusted."`
	Said       string    `json:"said,omitempty" doc:"What the model wrote beside its calls. Untrusted."`
	Calls      []Call    `json:"calls"`
	Usage      Usage     `json:"usage"`
}

// Call is a tool call in a step.
type Call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments" doc:"With passwords hidden. Untrusted."`
	Result    string          `json:"result" doc:"Untrusted."`
	Failed    bool            `json:"failed"`
}

// Summary says in one line what the step did.
func (s Step) Summary() string {
	if len(s.Calls) == 0 {
		return "called no tool"
	}
	var parts []string
	for _, call := range s.Calls {
		part := strings.TrimSuffix(call.Tool+" "+line(string(call.Arguments), 120), " {}")
		if call.Failed {
			part += " failed: " + line(call.Result, 120)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func (s Step) tool() string {
	if len(s.Calls) == 0 {
		return ""
	}
	return s.Calls[0].Tool
}

package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/agent"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/script"
)

// RunOptions is what every call that starts a run may set.
type RunOptions struct {
	Login       string   `json:"login,omitempty"`
	Domains     []string `json:"domains,omitempty" maxItems:"100" doc:"To reach besides the login's"`
	MaxSteps    int      `json:"max_steps,omitempty" minimum:"1" maximum:"500"`
	WaitSeconds *int     `json:"wait_seconds,omitempty" minimum:"0" maximum:"3600"`
}

type taskInput struct {
	Body struct {
		Task         string         `json:"task" maxLength:"20000"`
		Output       string         `json:"output,omitempty" maxLength:"20000" doc:"What to return."`
		OutputFormat string         `json:"output_format,omitempty" enum:"text,json"`
		OutputSchema map[string]any `json:"output_schema,omitempty"`
		RunOptions
	}
}

type automationInput struct {
	Body struct {
		Task       string                  `json:"task" maxLength:"20000"`
		Output     string                  `json:"output,omitempty" maxLength:"20000" doc:"What the script returns."`
		Parameters []agent.ScriptParameter `json:"parameters,omitempty"`
		ScriptName string                  `json:"script_name,omitempty"`
		Overwrite  bool                    `json:"overwrite,omitempty"`
		RunOptions
	}
}

type researchInput struct {
	Body struct {
		Objective  string `json:"objective" maxLength:"20000"`
		MinSources int    `json:"min_sources,omitempty" minimum:"1" maximum:"20"`
		RunOptions
	}
}

type runCancelInput struct {
	ID   string `path:"run_id"`
	Body struct {
		WaitSeconds *int `json:"wait_seconds,omitempty" minimum:"0" maximum:"3600" doc:"How long to wait for it to stop."`
	}
}

type runWaitInput struct {
	ID   string `path:"run_id"`
	Body struct {
		WaitSeconds *int `json:"wait_seconds,omitempty" minimum:"0" maximum:"3600"`
		After       *int `json:"after,omitempty" minimum:"0" doc:"Report the steps after this one as progress, and not only new ones."`
	}
}

type runStatusInput struct {
	ID      string `query:"run_id"`
	Limit   int    `query:"limit" minimum:"1" maximum:"200" default:"20"`
	After   string `query:"after" doc:"The last run of the page before."`
	Results bool   `query:"results" doc:"Give each listed run the start of its result, as answer."`
}

type runHistoryInput struct {
	ID    string `path:"run_id"`
	After int    `query:"after" minimum:"0" doc:"Leave out the steps up to this one."`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"1000"`
}

// RunReply is a run, finished or not.
type RunReply struct {
	agent.Run
	reply
}

// RunHistoryReply is a run with its steps.
type RunHistoryReply struct {
	agent.Run
	History []agent.Step `json:"history"`
	reply
}

// runStatusReply is one run, or else the recent ones.
type runStatusReply struct {
	*agent.Run
	Runs []agent.Run `json:"runs,omitzero" doc:"Without run_id: those in progress and then the newest, without their results."`
	More bool        `json:"more,omitempty" doc:"Whether a later page has more."`
	reply
}

// TransformSchema makes the fields of both forms optional.
func (r runStatusReply) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Required = []string{"text"}
	return r.reply.TransformSchema(registry, schema)
}

// ModelInUse is the model that this server's runs use.
type ModelInUse struct {
	ID              string `json:"id" doc:"Empty until the endpoint has named it."`
	Endpoint        string `json:"endpoint"`
	Source          string `json:"source" doc:"The file or the setting that configures it."`
	ContextTokens   int    `json:"context_tokens"`
	MaxOutputTokens int    `json:"max_output_tokens"`
}

func (s *Server) modelInUse() *ModelInUse {
	if s.options.Runs == nil || s.options.Runs.Options().Model == nil {
		return nil
	}
	model := s.options.Runs.Options().Model.Model()
	return &ModelInUse{model.ID, model.Endpoint(), model.Source, model.ContextTokens, model.MaxOutputTokens}
}

func (s *Server) registerRuns() {
	var off error
	if s.options.Runs == nil {
		off = fault.New(fault.Unavailable, "runs need a model. Set SPYGLASS_AGENT_LLM_URL to an OpenAI-compatible endpoint, or put a models.json in the data folder, and restart.")
	}
	// A wait is endless so that a server which stops still tells its caller the run's id.
	tool := func(id, path, description string) operation {
		return operation{
			id: id, method: http.MethodPost, path: "/v1/runs" + path, group: "agents", structured: true, endless: true, redact: activity.Plain,
			off: off, description: description,
		}
	}
	register(s, tool("agent_run", "/task", "Hand a whole web task to a sub-agent, and get only its result."), s.startTask)
	register(s, tool("agent_find", "/research", "Have a sub-agent research a question, with checked quotes."), s.startResearch)

	automate := tool("agent_automate", "/automation", "Have a sub-agent turn a web task into a tested script.")
	automate.destructive = true // It may overwrite a script.
	register(s, automate, s.startAutomation)

	repair := tool("script_repair", "", "Have a sub-agent fix a script that failed. Its test does the job for real.")
	repair.path, repair.destructive, repair.redact = "/v1/scripts/{name}/repair", true, activity.Standing
	repair.unoffered = []string{"domains", "max_steps", "wait_seconds"}
	register(s, repair, s.startRepair)

	cancel := tool("agent_cancel", "/{run_id}/cancel", "Stop a run.")
	cancel.destructive, cancel.unoffered = true, []string{"wait_seconds"}
	register(s, cancel, s.cancelRun)

	wait := tool("agent_wait", "/{run_id}/wait", "Wait for a run's result.")
	wait.readOnly, wait.unoffered = true, []string{"after"}
	register(s, wait, s.waitForRun)
	register(s, operation{
		id: "agent_status", method: http.MethodGet, path: "/v1/runs", group: "agents", readOnly: true, structured: true, off: off,
		description: "Show a run, or list the recent ones.", unoffered: []string{"limit", "after", "results"},
	}, s.runStatus)
	register(s, operation{
		id: "agent_history", method: http.MethodGet, path: "/v1/runs/{run_id}", readOnly: true, off: off,
		description: "Show a run with every step.",
	}, s.runHistory)
}

func (s *Server) startTask(ctx context.Context, in *taskInput) (RunReply, error) {
	request := agent.Request{Kind: agent.Task, Task: in.Body.Task, Output: in.Body.Output, JSON: in.Body.OutputFormat == "json"}
	if in.Body.OutputSchema != nil {
		var err error
		if request.Schema, err = json.Marshal(in.Body.OutputSchema); err != nil {
			return RunReply{}, err
		}
	}
	return s.startRun(ctx, request, in.Body.RunOptions)
}

func (s *Server) startAutomation(ctx context.Context, in *automationInput) (RunReply, error) {
	body := in.Body
	if err := script.CheckName(body.ScriptName); body.ScriptName != "" && err != nil {
		return RunReply{}, err
	}
	return s.startRun(ctx, agent.Request{
		Kind: agent.Automation, Task: body.Task, Output: body.Output, Parameters: body.Parameters, ScriptName: body.ScriptName, Overwrite: body.Overwrite,
	}, body.RunOptions)
}

func (s *Server) startResearch(ctx context.Context, in *researchInput) (RunReply, error) {
	return s.startRun(ctx, agent.Request{Kind: agent.Research, Task: in.Body.Objective, MinSources: in.Body.MinSources}, in.Body.RunOptions)
}

func (s *Server) startRun(ctx context.Context, request agent.Request, options RunOptions) (RunReply, error) {
	request.MaxSteps, request.Login, request.Domains = options.MaxSteps, options.Login, trimmed(options.Domains)
	if off := s.browserOff(); off != nil && request.Login != "" {
		return RunReply{}, off
	}
	run, err := s.options.Runs.Start(ctx, request)
	if err != nil {
		return RunReply{}, err
	}
	return newRunReply(s.options.Runs.Wait(ctx, run.ID, 0, s.waitTimeout(options.WaitSeconds)))
}

func (s *Server) waitForRun(ctx context.Context, in *runWaitInput) (RunReply, error) {
	after := agent.FromNow
	if in.Body.After != nil {
		after = *in.Body.After
	}
	return newRunReply(s.options.Runs.Wait(ctx, in.ID, after, s.waitTimeout(in.Body.WaitSeconds)))
}

func (s *Server) waitTimeout(seconds *int) time.Duration {
	if seconds == nil {
		return s.options.Runs.Options().Wait
	}
	return time.Duration(*seconds) * time.Second
}

func (s *Server) cancelRun(ctx context.Context, in *runCancelInput) (RunReply, error) {
	timeout := 10 * time.Second
	if in.Body.WaitSeconds != nil {
		timeout = s.waitTimeout(in.Body.WaitSeconds)
	}
	out, err := newRunReply(s.options.Runs.Cancel(ctx, in.ID, timeout))
	switch {
	case !out.Status.Ended():
		out.Text = "It was told to stop, and has yet to.\n" + out.Text
	case out.Status != jobs.Cancelled:
		out.Text = "Nothing was cancelled: the run had ended.\n" + out.Text
	}
	return out, err
}

func (s *Server) runStatus(ctx context.Context, in *runStatusInput) (runStatusReply, error) {
	if in.ID != "" {
		run, _, err := s.options.Runs.Get(ctx, in.ID, 0, 0)
		return runStatusReply{Run: &run, reply: reply{runText(run)}}, err
	}
	runs, err := s.options.Runs.Recent(ctx, in.After, in.Limit+1, in.Results)
	shown := first(runs, in.Limit)
	return runStatusReply{Runs: shown, More: len(runs) > len(shown), reply: listing(shown, "No runs yet.", runLine)}, err
}

func (s *Server) runHistory(ctx context.Context, in *runHistoryInput) (RunHistoryReply, error) {
	run, steps, err := s.options.Runs.Get(ctx, in.ID, in.After, in.Limit)
	return RunHistoryReply{run, steps, reply{runHistoryText(run, steps)}}, err
}

func newRunReply(run agent.Run, err error) (RunReply, error) {
	return RunReply{run, reply{runText(run)}}, err
}

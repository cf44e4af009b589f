package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/exactjson"
	"spyglass/internal/likeness"
	"spyglass/openapi"
	"spyglass/script"
)

// maxOutputShown bounds a script's output in a reply's text. The JSON has all of it.
const maxOutputShown = 20_000

type scriptNameInput struct {
	Name string `path:"name"`
}

type scriptGetInput struct {
	Name    string `path:"name"`
	Version int    `query:"version" minimum:"1"`
}

type scriptListInput struct {
	Limit int `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

type scriptSaveInput struct {
	Name string `path:"name"`
	Body struct {
		Source       string               `json:"source"`
		Description  string               `json:"description,omitempty" maxLength:"2000"`
		Parameters   []script.Parameter   `json:"parameters,omitempty"`
		Returns      string               `json:"returns,omitempty" maxLength:"2000"`
		Overwrite    *bool                `json:"overwrite,omitempty" doc:"With false, a name that is taken is a conflict."`
		Verification *script.Verification `json:"verification,omitempty" doc:"How this source did in a test."`
		Elements     []likeness.Element   `json:"elements,omitempty" maxItems:"1000" doc:"What its selectors found in a trial, for healing. Without them, its first successful run learns them."`
		Reason       script.Reason        `json:"reason,omitempty" enum:"saved,recorded,repaired" doc:"Why this version is made, for the history."`
		Replaces     string               `json:"replaces,omitempty" doc:"A revision from script_get. If the script has changed since, that is a conflict."`
	}
}

type scriptRunInput struct {
	Name string `path:"name"`
	Body struct {
		Params exactjson.Object `json:"params,omitempty"`
		Login  string           `json:"login,omitempty" doc:"A saved login to start with"`
	}
}

type scriptTrialInput struct {
	Body struct {
		Source     string             `json:"source"`
		Parameters []script.Parameter `json:"parameters,omitempty"`
		Params     exactjson.Object   `json:"params,omitempty"`
		Login      string             `json:"login,omitempty" doc:"A saved login to start with."`
		CheckOnly  bool               `json:"check_only,omitempty" doc:"Check the syntax and the declared parameters, and run nothing."`
		Elements   []likeness.Element `json:"elements,omitempty" maxItems:"1000" doc:"What its selectors found before, for healing."`
		InSession  string             `json:"in_session,omitempty" doc:"Run it in this session, which is left open where the script ended."`
	}
}

type scriptListReply struct {
	Scripts []script.Summary `json:"scripts"`
	Total   int              `json:"total" doc:"How many there are, whatever the limit."`
	reply
}

type scriptReply struct {
	script.Script
	script.History
	Edited   bool   `json:"edited,omitempty" doc:"A person has changed the source since this version was saved."`
	Revision string `json:"revision" doc:"It changes with every save or edit."`
	reply
}

type scriptSavedReply struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	reply
}

type scriptRunReply struct {
	Output     json.RawMessage    `json:"output" doc:"What run returned. It may hold untrusted text from the web."`
	Log        []string           `json:"log" doc:"The latest lines that it logged. They may hold untrusted text from the web."`
	Warnings   []string           `json:"warnings,omitempty" doc:"The notices of its calls. They may quote untrusted text from the web."`
	Files      []script.File      `json:"files,omitempty" doc:"What it downloaded or saved."`
	DurationMS int64              `json:"duration_ms"`
	Healed     []script.Healing   `json:"healed,omitempty" doc:"The steps whose selector failed, and that went on with an element that was clearly the same."`
	Version    int                `json:"healed_version,omitempty" doc:"The new version that keeps their better selectors, if one was stored."`
	Elements   []likeness.Element `json:"elements,omitempty" doc:"From a trial: what its selectors found, to give to script_save."`
	reply
}

func (s *Server) registerScripts() {
	const path = "/v1/scripts/{name}"
	register(s, operation{
		id: "script_list", method: http.MethodGet, path: "/v1/scripts", group: "scripts", readOnly: true, structured: true,
		description: "List saved scripts. One may already do the job.",
	}, s.listScripts)
	register(s, operation{
		id: "script_get", method: http.MethodGet, path: path, group: "scripts", readOnly: true, structured: true,
		description: "Show a script's source, versions and last run.",
	}, s.getScript)
	register(s, operation{
		id: "script_save", method: http.MethodPut, path: path, group: "scripts", destructive: true, structured: true, redact: activity.Plain,
		description: "Save a job to replay: `async function run(params)` that awaits browser.goto(url), click(selector), " +
			"fill(selector, value), text(selector), extract(fields, {each}) and the like, and returns JSON.",
		unoffered: []string{"overwrite", "verification", "elements", "reason", "replaces"},
	}, s.saveScript)
	register(s, operation{
		id: "script_run", method: http.MethodPost, path: path + "/run", group: "scripts", structured: true, redact: activity.Plain,
		description: "Run a saved script in a fresh session.", slow: openapi.SlowJob,
	}, s.runScript)
	register(s, operation{
		id: "script_delete", method: http.MethodDelete, path: path, group: "scripts", destructive: true, structured: true, redact: activity.Plain,
		description: "Delete a saved script.",
	}, s.deleteScript)
	register(s, operation{
		id: "script_trial", method: http.MethodPost, path: "/v1/script-trials", redact: activity.Plain,
		description: "Run a script's source in a fresh session, without saving it.",
	}, s.tryScript)
	s.registerVersions()
}

func (s *Server) listScripts(ctx context.Context, in *scriptListInput) (scriptListReply, error) {
	entries, err := s.options.Scripts.List(ctx)
	out := scriptListReply{Scripts: first(entries, in.Limit), Total: len(entries)}
	var lines []string
	for _, entry := range out.Scripts {
		line := fmt.Sprintf("%s(%s) %.200s", entry.Name, entry.Signature(), entry.Description)
		lines = append(lines, strings.Join(strings.Fields(cmp.Or(entry.Problem, line)), " "))
	}
	if left := out.Total - len(out.Scripts); left > 0 {
		lines = append(lines, fmt.Sprintf("%d more. Raise limit to see them.", left))
	}
	out.Text = cmp.Or(strings.Join(lines, "\n"), "No scripts are saved.")
	return out, err
}

func (s *Server) getScript(ctx context.Context, in *scriptGetInput) (scriptReply, error) {
	found, history, err := s.options.Scripts.GetWithHistory(ctx, in.Name, in.Version)
	var text strings.Builder
	fmt.Fprintf(&text, "%s(%s)\nVersion: %d. Runs: %d.\n", found.Name, found.Signature(), found.Version, found.Runs)
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", label, value)
		}
	}
	line("Does", found.Description)
	for _, parameter := range found.Parameters {
		about := parameter.Description
		if parameter.Secret {
			about = "(secret) " + about
		}
		if example, _ := json.Marshal(parameter.Example); string(example) != "null" {
			about += fmt.Sprintf(" (such as %s)", example)
		}
		line("- "+parameter.Name, strings.TrimSpace(about))
	}
	line("Returns", found.Returns)
	line("Recorded with the login", found.RecordedWith)
	if len(found.Domains) > 0 {
		line("Stays on", strings.Join(found.Domains, ", ")+", as a sub-agent wrote it. Saving it lifts that.")
	}
	if test := found.Verification; test != nil && test.Passed {
		line("Test", "passed")
	} else if test != nil {
		line("Test", cmp.Or(test.Error, "failed"))
	}
	if found.Edited && found.Version > 0 {
		line("Edited", "by hand, since that version")
	}
	line("Versions", versionsText(history.Versions))
	line("Last run", lastRunText(history.LastRun))
	return scriptReply{found, history, found.Edited, found.Revision(), reply{text.String() + "\n" + found.Source}}, err
}

func (s *Server) saveScript(ctx context.Context, in *scriptSaveInput) (scriptSavedReply, error) {
	body := in.Body
	saved, err := s.options.Scripts.Save(ctx, script.Script{Name: in.Name, Source: body.Source, Elements: body.Elements, Reason: body.Reason, Replaces: body.Replaces, Details: script.Details{
		Description: body.Description, Parameters: body.Parameters, Returns: body.Returns, Verification: body.Verification,
		Domains: egress.FenceFrom(ctx).Rules(), // Only a sub-agent's call has a fence.
	}}, body.Overwrite == nil || *body.Overwrite)
	text := fmt.Sprintf("Saved %s(%s) as version %d. Run it with script_run.", saved.Name, saved.Signature(), saved.Version)
	return scriptSavedReply{saved.Name, saved.Version, reply{text}}, err
}

func (s *Server) deleteScript(ctx context.Context, in *scriptNameInput) (reply, error) {
	return reply{"Deleted " + in.Name + "."}, s.options.Scripts.Delete(ctx, in.Name)
}

func (s *Server) runScript(ctx context.Context, in *scriptRunInput) (scriptRunReply, error) {
	result, err := s.options.Scripts.Replay(ctx, in.Name, script.RunOptions{Params: in.Body.Params, Login: in.Body.Login})
	return newScriptRunReply(result), err
}

func (s *Server) tryScript(ctx context.Context, in *scriptTrialInput) (scriptRunReply, error) {
	draft := script.Script{Source: in.Body.Source, Elements: in.Body.Elements, Details: script.Details{Parameters: in.Body.Parameters}}
	if in.Body.CheckOnly {
		return scriptRunReply{Log: []string{}, reply: reply{"The syntax is valid. Nothing was run."}}, s.options.Scripts.Check(ctx, draft)
	}
	result, err := s.options.Scripts.Run(ctx, draft, script.RunOptions{Params: in.Body.Params, Login: in.Body.Login, Session: in.Body.InSession})
	out := newScriptRunReply(result)
	out.Elements = result.Elements
	return out, err
}

func newScriptRunReply(result script.Result) scriptRunReply {
	text := string(result.Output)
	if len(text) > maxOutputShown {
		text = fmt.Sprintf("%s…\nCut at %d of %d bytes. The JSON reply's output has it all.",
			strings.ToValidUTF8(text[:maxOutputShown], ""), maxOutputShown, len(text))
	}
	text += script.ListFiles(result.Files) + script.ListHealed(result.Healed)
	if result.Version > 0 {
		text += fmt.Sprintf("\nVersion %d has the better selectors.", result.Version)
	}
	if len(result.Warnings) > 0 {
		text += "\nWarnings:\n" + script.Indent(result.Warnings)
	}
	if len(result.Log) > 0 {
		text += "\nLog:\n" + script.Indent(result.Log)
	}
	return scriptRunReply{
		Output: result.Output, Log: result.Log, Warnings: result.Warnings, Files: result.Files, DurationMS: result.Duration.Milliseconds(),
		Healed: result.Healed, Version: result.Version, reply: reply{text},
	}
}

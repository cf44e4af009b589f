package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/words"
	"spyglass/recorder"
	"spyglass/script"
	"spyglass/script/binding"
)

type stepsInput struct {
	InSession
	Format    string `query:"format" enum:"list,script,playwright"`
	FromStep  int    `query:"from_step" minimum:"1"`
	SkipSteps []int  `query:"skip_steps" maxItems:"500"`
	PartQuery
}

type recordBody struct {
	Name        string           `json:"name"`
	Parameters  exactjson.Object `json:"parameters,omitempty" doc:"Name to the value used"`
	FromStep    int              `json:"from_step,omitempty" minimum:"1"`
	SkipSteps   []int            `json:"skip_steps,omitempty" maxItems:"500"`
	Login       string           `json:"login,omitempty" doc:"Leaves out signing in"`
	Verify      bool             `json:"verify,omitempty" doc:"Does the job again"`
	Overwrite   bool             `json:"overwrite,omitempty"`
	Description string           `json:"description,omitempty" maxLength:"2000"`
	EnteredAt   map[string][]int `json:"entered_at,omitempty" doc:"A parameter's name to the only steps that type or choose it. Other fields with its value, and earlier steps, stay as they are."`
	Preview     bool             `json:"preview,omitempty" doc:"Reply with the script, and store nothing."`
	Partial     bool             `json:"partial,omitempty" doc:"The steps are only part of a job, and need not use every parameter."`
}

type loggedStep struct {
	Number    int            `json:"number"`
	Operation string         `json:"operation"`
	Element   string         `json:"element,omitempty" doc:"The role and the name of what it acted on. Untrusted text from the web."`
	Arguments map[string]any `json:"arguments,omitempty" doc:"With selectors for refs, and passwords hidden. Untrusted text from the web."`
	URL       string         `json:"url,omitempty" doc:"Where the tab was afterwards. Untrusted text from the web."`
	ByPerson  bool           `json:"by_person,omitempty" doc:"Someone who had taken over did it."`
	Obstacle  string         `json:"obstacle,omitempty" doc:"Why it can't be replayed, where its operation doesn't say."`
	Failure   string         `json:"failure,omitempty" doc:"The error's code, if it failed."`
}

type loggedStepsReply struct {
	Steps     []loggedStep `json:"steps"`
	SignInEnd int          `json:"sign_in_end,omitempty" doc:"The last of the steps that sign in, which a recording with a login leaves out."`
	Source    string       `json:"source,omitempty" doc:"The script or the test, if format asks for one. It is whole even when the text is cut."`
	Continued
	reply
}

type recordedReply struct {
	script.Script
	Steps    []int           `json:"steps" doc:"The numbers of the steps that it replays."`
	Warnings []string        `json:"warnings,omitempty"`
	Output   json.RawMessage `json:"output,omitempty" doc:"What the test returned, with verify. It may hold untrusted text from the web."`
	// Draft is no string, so that a password spelled like a word of the script doesn't garble it. The recorder writes none out.
	Draft json.RawMessage `json:"draft,omitempty" doc:"With preview: the source, parameters and elements to give to script_save, and the steps as a fragment of another script."`
	reply
}

func (s *Server) registerRecording() {
	inSession(s, operation{
		id: "browser_steps", method: http.MethodGet, path: "/steps", group: "scripts", readOnly: true, unoffered: []string{"max_chars", "skip_steps"},
		description: "List what was done in this session, or show it as a script.",
	}, s.listSteps)
	inSession(s, operation{
		id: "script_record", method: http.MethodPost, path: "/record", group: "scripts", destructive: true, structured: true,
		unoffered:   []string{"description", "preview", "partial", "entered_at"},
		redact:      activity.Plain,
		description: "Save what was just done in the browser as a script that replays with no model.",
	}, s.record)
}

func (s *Server) recording(ctx context.Context, session browser.Handle, options recorder.Options) (*recorder.Recording, error) {
	steps, err := session.Steps(ctx)
	if err != nil {
		return nil, err
	}
	options.Secrets, options.Methods = session, map[string]binding.Method{}
	for _, b := range s.bindings {
		options.Methods[b.Operation] = b.Method
	}
	return recorder.Record(steps, options)
}

func (s *Server) listSteps(ctx context.Context, session browser.Handle, in stepsInput) (out loggedStepsReply, err error) {
	steps, err := session.Steps(ctx)
	if err != nil {
		return out, err
	}
	out.Steps, out.SignInEnd = []loggedStep{}, recorder.SignInEnd(steps)
	for _, step := range steps {
		if step.Number >= in.FromStep && !slices.Contains(in.SkipSteps, step.Number) {
			out.Steps = append(out.Steps, newLoggedStep(step))
		}
	}
	text := listing(out.Steps, "There are no such steps.", stepLine).Text
	if in.Format != "" && in.Format != "list" {
		recording, err := s.recording(ctx, session, recorder.Options{FromStep: in.FromStep, SkipSteps: in.SkipSteps})
		if err != nil {
			return out, err
		}
		if out.Source = recording.Script(); in.Format == "playwright" {
			if out.Source, err = recording.Playwright(); err != nil {
				return out, err
			}
		}
		text = out.Source
	}
	_, out.Continued, out.reply, err = in.cut(session.Mask().Text(text), nil)
	return out, err
}

func newLoggedStep(step steplog.Step) loggedStep {
	shown := loggedStep{Number: step.Number, Operation: step.Operation, URL: snapshot.Shorten(step.After.URL, 2000), ByPerson: step.ByPerson, Failure: step.Failure, Obstacle: step.Obstacle}
	if e, ok := step.Arguments["selector"].(*steplog.Element); ok && e.Name != "" {
		shown.Element = e.Role + " " + snapshot.Quote(e.Name)
	}
	// This makes texts of elements and passwords, and a copy that masking may change.
	if encoded, err := json.Marshal(step.Arguments); err == nil {
		_ = exactjson.Unmarshal(encoded, &shown.Arguments)
	}
	return shown
}

func stepLine(step loggedStep) string {
	line := fmt.Sprintf("%d. %s", step.Number, strings.TrimPrefix(step.Operation, "browser_"))
	if selector, ok := step.Arguments["selector"].(string); ok {
		line += " " + snapshot.Escape(selector)
	}
	rest := map[string]any{}
	for name, value := range step.Arguments {
		if name != "selector" {
			rest[name] = value
		}
	}
	if encoded, _ := exactjson.MarshalLine(rest); len(rest) > 0 {
		line += " " + words.Shorten(strings.TrimSpace(string(encoded)), 400)
	}
	if step.ByPerson {
		line += " (by a person)"
	}
	if step.Obstacle != "" {
		line += " (can't be replayed: " + step.Obstacle + ")"
	}
	if step.Failure != "" {
		line += " (failed: " + step.Failure + ")"
	}
	return line
}

func (s *Server) record(ctx context.Context, session browser.Handle, in withBody[recordBody]) (out recordedReply, err error) {
	body := in.Body
	if err := s.checkRecord(ctx, body); err != nil {
		return out, err
	}
	recording, err := s.recording(ctx, session, recorder.Options{FromStep: body.FromStep, SkipSteps: body.SkipSteps, SignedIn: body.Login != "", Parameters: body.Parameters, EnteredAt: body.EnteredAt, Partial: body.Partial})
	if err != nil {
		return out, err
	}
	out.Script, out.Steps, out.Warnings = recordedScript(body, recording), recording.Steps, recording.Warnings
	if body.Verify {
		if err := s.verifyRecording(ctx, &out, recording, body.Login); err != nil {
			return out, err
		}
	}
	if body.Preview {
		if err = s.options.Scripts.Check(ctx, out.Script); err == nil {
			out.Draft, err = json.Marshal(map[string]any{"source": out.Source, "parameters": out.Parameters, "elements": out.Elements, "fragment": recording.Fragment()})
		}
	} else {
		out.Script, err = s.options.Scripts.Save(ctx, out.Script, body.Overwrite)
	}
	out.Text = recordedText(out, body, recording)
	return out, err
}

// checkRecord refuses what would otherwise show only after verify had done the job again.
func (s *Server) checkRecord(ctx context.Context, body recordBody) error {
	if err := script.CheckName(body.Name); err != nil {
		return err
	}
	if _, err := s.options.Scripts.Get(ctx, body.Name); fault.CodeOf(err) != fault.NotFound && !body.Overwrite && !body.Preview {
		return fault.New(fault.Conflict, "a script named %q exists. Choose another name, or pass overwrite=true.", body.Name)
	}
	if body.Login == "" {
		return nil
	}
	_, _, err := s.options.Logins.Get(ctx, body.Login)
	return err
}

// recordedScript makes each parameter required: with the recorded value as its default, a call that forgot it would do the old job again.
func recordedScript(body recordBody, recording *recorder.Recording) script.Script {
	recorded := script.Script{Name: body.Name, Source: recording.Script(), Elements: recording.Elements(), Reason: script.Recorded, Details: script.Details{Description: body.Description, RecordedWith: body.Login}}
	for _, p := range recording.Parameters {
		declared := script.Parameter{Name: p.Name, Type: p.Type, Required: true}
		if p.Secret {
			declared.Secret, declared.Description = true, "A password or a code, or {{secret:NAME}}."
		} else {
			declared.Example, _ = json.Marshal(p.Value) // It came from JSON.
		}
		recorded.Parameters = append(recorded.Parameters, declared)
	}
	return recorded
}

func (s *Server) verifyRecording(ctx context.Context, out *recordedReply, recording *recorder.Recording, login string) error {
	params, kept := map[string]any{}, exactjson.Object{}
	for _, p := range recording.Parameters {
		if params[p.Name] = p.Value; !p.Secret {
			kept[p.Name] = p.Value
		}
	}
	result, err := s.options.Scripts.Run(ctx, out.Script, script.RunOptions{Params: params, Login: login})
	if code := fault.CodeOf(err); err != nil && code != fault.Internal {
		return fault.New(code, "Nothing was saved, as the test failed. If the job can't be done twice with these values, record it without verify.\n%w", err)
	}
	out.Output, out.Warnings = result.Output, append(out.Warnings, result.Warnings...)
	out.Verification = &script.Verification{Passed: true, Params: kept, Time: time.Now()}
	return err
}

func recordedText(out recordedReply, body recordBody, recording *recorder.Recording) string {
	lines := []string{fmt.Sprintf("Saved %s(%s) as version %d, from %s. Run it with script_run.", out.Name, out.Signature(), out.Version, words.Count(len(out.Steps), "step"))}
	if body.Preview {
		lines[0] = fmt.Sprintf("This would be %s(%s). Nothing was saved.", out.Name, out.Signature())
	}
	if body.Login != "" {
		lines[0] += fmt.Sprintf(" Pass login=%q.", body.Login)
	} else if recording.SignInEnd > 0 {
		lines = append(lines, fmt.Sprintf("It signs in, up to step %d. To start signed in instead, call login_save, and record again with login.", recording.SignInEnd))
	}
	if body.Verify {
		lines = append(lines, "Its test passed, and returned "+words.Shorten(cmp.Or(string(out.Output), "null"), 1000))
	}
	for _, warning := range out.Warnings {
		lines = append(lines, "! "+warning)
	}
	return strings.Join(append(lines, words.Shorten(out.Source, maxOutputShown)), "\n")
}

package api

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"spyglass/browser"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

type stepsBody struct {
	Steps   []batchStep `json:"steps" minItems:"1" maxItems:"50"`
	Confirm bool        `json:"confirm,omitempty" doc:"Allow steps that close or clear"`
}

type batchStep struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"`
}

type stepsReply struct {
	Results []map[string]any `json:"results" doc:"Each step's own reply, in order. Untrusted text from the web."`
	reply
}

func (s *Server) registerSteps() {
	inSession(s, operation{
		id: "browser_batch", method: http.MethodPost, path: "/batch", group: "forms", delegable: true,
		description: "Run several browser tools in one call, stopping at a failure.",
	}, s.runSteps)
}

// runSteps calls each step as any client would, so each is validated, confined and logged as itself.
func (s *Server) runSteps(ctx context.Context, session browser.Session, in withBody[stepsBody]) (out stepsReply, err error) {
	steps := in.Body.Steps
	for i := range steps {
		if err := s.checkStep(ctx, &steps[i], in); err != nil {
			return out, stepFailure(err, "Nothing was run. Step %d (%.60s) is wrong: ", i+1, steps[i].Tool)
		}
	}
	var told strings.Builder
	err = session.Hold(ctx, func(ctx context.Context) error {
		for i, step := range steps {
			result, err := s.client.Call(ctx, step.Tool, step.Arguments)
			if err != nil {
				return stepFailure(err, "%sStep %d of %d (%s) failed, and none after it was run: ", &told, i+1, len(steps), step.Tool)
			}
			var fields map[string]any
			if err := json.Unmarshal(result.JSON, &fields); err != nil {
				return err
			}
			out.Results = append(out.Results, fields)
			fmt.Fprintf(&told, "%d. %s\n", i+1, result.Text)
		}
		return nil
	})
	out.Text = strings.TrimSuffix(told.String(), "\n")
	return out, err
}

// checkStep binds a step to the batch's session, and validates it without running it.
func (s *Server) checkStep(ctx context.Context, step *batchStep, in withBody[stepsBody]) error {
	if !strings.HasPrefix(step.Tool, "browser_") {
		step.Tool = "browser_" + step.Tool
	}
	op, known := s.steps[step.Tool]
	switch named := step.Arguments["session"]; {
	case !known:
		return fault.New(fault.InvalidArgument, "a batch has no such tool. It takes %s.", strings.Join(s.stepsOpenTo(openapi.CallerFrom(ctx)), ", "))
	case op.off != nil:
		return op.off
	case op.destructive && !in.Body.Confirm:
		return fault.New(fault.InvalidArgument, "it closes, clears or overwrites something. Pass confirm=true if you mean that.")
	case named != nil && named != in.Session:
		return fault.New(fault.InvalidArgument, "all steps run in the batch's session. Leave session out of them.")
	}
	if step.Arguments == nil {
		step.Arguments = map[string]any{}
	}
	step.Arguments["session"] = in.Session
	return s.client.Check(ctx, step.Tool, step.Arguments)
}

func (s *Server) stepsOpenTo(caller openapi.Caller) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.steps)), func(id string) bool {
		return s.steps[id].off != nil || !s.steps[id].openTo(caller)
	})
}

func stepFailure(err error, format string, args ...any) error {
	p := problemFor(err)
	return fault.New(fault.Code(p.Code), "%s%s", fmt.Sprintf(format, args...), p.Detail)
}

package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

const (
	// defaultStepsChars holds two pages, and the actions between them.
	defaultStepsChars = 30_000
	// maxStepsBytes bounds the steps' JSON, which is never cut: a program would take a part for the whole.
	maxStepsBytes = 16 << 20
)

type stepsBody struct {
	Steps    []batchStep `json:"steps" minItems:"1" maxItems:"50"`
	Confirm  bool        `json:"confirm,omitempty" doc:"Allow steps that close or clear"`
	MaxChars int         `json:"max_chars,omitempty" minimum:"1" maximum:"2000000"`
}

type batchStep struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments,omitempty"`
}

type stepsReply struct {
	Results []map[string]any `json:"results" doc:"Each step's own reply, in order. They are whole even when the text is cut. Untrusted text from the web."`
	reply
}

func (s *Server) registerSteps() {
	inSession(s, operation{
		id: "browser_batch", method: http.MethodPost, path: "/batch", group: "forms", delegable: true, unoffered: []string{"max_chars"},
		redact: activity.Steps, quotes: openapi.QuotesNothing,
		description: "Run several browser tools in one call, stopping at a failure.",
	}, s.runSteps)
}

// runSteps calls each step as any client would, so each is validated, confined and logged as itself.
func (s *Server) runSteps(ctx context.Context, session browser.Handle, in withBody[stepsBody]) (out stepsReply, err error) {
	steps := in.Body.Steps
	for i := range steps {
		if err := s.checkStep(ctx, &steps[i], in); err != nil {
			return out, stepFailure(err, "Nothing was run. Step %d (%.60s) is wrong: ", i+1, steps[i].Tool)
		}
	}
	var texts []string
	told := func() string { return stepsText(texts, session.Mask(), cmp.Or(in.Body.MaxChars, defaultStepsChars)) }
	err = session.Hold(ctx, func(ctx context.Context) error {
		size := 0
		for i, step := range steps {
			result, err := s.client.Call(ctx, step.Tool, step.Arguments)
			if err != nil {
				return stepFailure(err, "%sStep %d of %d (%s) failed, and none after it was run: ", told(), i+1, len(steps), step.Tool)
			}
			texts = append(texts, result.Text)
			if size += len(result.JSON); size > maxStepsBytes {
				return fault.New(fault.TooLarge, "%sStep %d of %d (%s) ran, and none after it: the replies have passed %d MB. Read less in one batch.",
					told(), i+1, len(steps), step.Tool, maxStepsBytes>>20)
			}
			var fields map[string]any
			if err := json.Unmarshal(result.JSON, &fields); err != nil {
				return err
			}
			out.Results = append(out.Results, fields)
		}
		return nil
	})
	out.Text = strings.TrimSuffix(told(), "\n")
	return out, err
}

// stepsText numbers the steps' texts, and cuts the longest until all fit. It gives no cursor, as that would run them again.
func stepsText(texts []string, mask *secret.Mask, maxChars int) string {
	share := fairShare(texts, maxChars)
	var told strings.Builder
	for i, text := range texts {
		if utf8.RuneCountInString(text) > share {
			text = snapshot.Shorten(mask.Text(text), share) + "\n[Cut to fit the batch's max_chars. Read the page in a call of its own.]"
		}
		fmt.Fprintf(&told, "%d. %s\n", i+1, text)
	}
	return told.String()
}

// fairShare is how many characters each text may keep, when what a short one leaves goes to the longer ones.
func fairShare(texts []string, room int) int {
	lengths := make([]int, len(texts))
	for i, text := range texts {
		lengths[i] = utf8.RuneCountInString(text)
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := room / (len(lengths) - i); length > share {
			return share
		}
		room -= length
	}
	return math.MaxInt
}

// checkStep binds a step to the batch's session, and validates it without running it.
func (s *Server) checkStep(ctx context.Context, step *batchStep, in withBody[stepsBody]) error {
	step.Tool = activity.StepOperation(step.Tool)
	op, known := s.steps[step.Tool]
	caller := openapi.CallerFrom(ctx)
	switch named := step.Arguments["session"]; {
	case !known:
		return fault.New(fault.InvalidArgument, "a batch has no such tool. It takes %s.", strings.Join(s.stepsOpenTo(caller), ", "))
	case op.off != nil:
		return op.off
	case !caller.Offered(op.group):
		return fault.New(fault.Forbidden, "it is in the toolset %s, which this client is not offered. Use one of your tools, "+
			"or add that toolset to SPYGLASS_TOOLSETS, --toolsets or ?toolsets=.", op.group)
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
		op := s.steps[id]
		return op.off != nil || !op.openTo(caller) || !caller.Offered(op.group)
	})
}

func stepFailure(err error, format string, args ...any) error {
	p := problemFor(err)
	return fault.New(fault.Code(p.Code), "%s%s", fmt.Sprintf(format, args...), p.Detail)
}

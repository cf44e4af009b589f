package agent

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"

	"spyglass/internal/activity"
	"spyglass/openapi"
)

//go:embed prompts
var prompts embed.FS

// goal is all that differs between the kinds of run. It writes its results in the run's record.
type goal interface {
	// brief is the job, as the model is told it.
	brief() string
	// essentials are the operations to offer first when the window is too small for all.
	essentials() []string
	// kit is what a small model is offered. With none, it is treated as any other.
	kit() []kitTool
	// cue ends each message to a small model.
	cue() string
	// tools returns finish first. It ends the run unless it returns an error, which the model is told.
	tools() []ownTool
	// recall is what the model must still know when its earlier steps have gone.
	recall() string
}

// reader is a goal that is shown what each operation returned.
type reader interface {
	read(ctx context.Context, op operation, args arguments, reply *openapi.Result)
}

// ordered is a goal whose kit has tools that only make sense at some points.
type ordered interface {
	// premature names those that can't help now.
	premature() []string
}

// hider is a goal that knows of passwords which the model must not be shown.
type hider interface {
	hide(text string) string
}

func newGoal(request Request, run *Run, api Operations, stream *activity.Stream) (goal, error) {
	switch request.Kind {
	case Task:
		return newTask(request, run)
	case Automation:
		if request.Repair != nil {
			return newRepairer(request.Repair, run, api, stream)
		}
		return newAutomation(request, run, api, stream), nil
	case Research:
		return newResearch(request, run, api), nil
	}
	return nil, fmt.Errorf("this version of Spyglass has no %q runs", request.Kind)
}

func systemPrompt(run *Run, small bool) string {
	name := string(run.Kind)
	if run.Repairs != "" {
		name = "repair"
	}
	shared := "common"
	if small {
		shared, name = "small", "small-"+name
	}
	common, _ := prompts.ReadFile("prompts/" + shared + ".txt")
	own, _ := prompts.ReadFile("prompts/" + name + ".txt")
	return strings.TrimSpace(string(common) + "\n" + string(own))
}

// finishWithOutput is the finish of every kind but research.
func finishWithOutput(run *Run, accept func(ctx context.Context, output string, success bool) error) ownTool {
	return ownTool{
		name: "finish", description: "End the job and hand over its result.",
		schema: `{"type":"object","properties":{"output":{"type":"string"},"success":{"type":"boolean"},"notes":{"type":"string"}},"required":["output","success"]}`,
		use: func(ctx context.Context, args arguments) (string, error) {
			success, given := args.flag("success")
			if !run.Forced && (!given || args.text("output") == "") {
				return "", errors.New("finish needs output, and success as true or false")
			}
			return "Finished.", accept(ctx, args.text("output"), success)
		},
	}
}

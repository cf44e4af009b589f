package api

import (
	"context"
	"fmt"
	"slices"

	"spyglass/agent"
	"spyglass/browser/steplog"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/repair"
	"spyglass/script"
	"spyglass/script/binding"
)

type repairInput struct {
	Name string `path:"name"`
	Body struct {
		Params exactjson.Object `json:"params,omitempty"`
		RunOptions
	}
}

func (s *Server) startRepair(ctx context.Context, in *repairInput) (RunReply, error) {
	if off := s.browserOff(); off != nil {
		return RunReply{}, off
	}
	options := in.Body.RunOptions
	input, err := s.options.Scripts.PrepareRepair(ctx, in.Name, script.RunOptions{Params: in.Body.Params, Login: options.Login})
	if err != nil {
		return RunReply{}, err
	}
	input.Effects, options.Domains = s.effects, slices.Concat(input.Domains, trimmed(options.Domains))
	if len(options.Domains) == 0 && options.Login == "" {
		return RunReply{}, fault.New(fault.InvalidArgument, "a repair stays on the hosts of the script and of its failed run, and they have none. Name its site in domains.")
	}
	return s.startRun(ctx, agent.Request{Kind: agent.Automation, Task: fmt.Sprintf("Repair the script %s.", in.Name), Repair: input}, options)
}

// effect is what a call is to the review of a repair. It is empty for one that only moves, or pauses.
func (op operation) effect() repair.Effect {
	switch kind := op.stepKind(); {
	case op.setsField:
		return repair.Entry
	case kind == steplog.Wait:
		return repair.Check
	case kind == steplog.Evaluation, op.readOnly && kind != steplog.Pause:
		return repair.Read
	case kind == steplog.Action, kind == steplog.Unreplayable, op.script.Returns != "": // The last saves a file.
		return repair.Commit
	}
	return ""
}

// declareEffect files it under every name by which a script can call the operation.
func (s *Server) declareEffect(op operation) {
	if !op.delegable && !op.scriptable {
		return
	}
	if s.effects == nil {
		s.effects = repair.Effects{}
	}
	for _, name := range []string{op.id, op.script.Name, binding.CustomMethods[op.id]} {
		if name != "" {
			s.effects[name] = op.effect()
		}
	}
}

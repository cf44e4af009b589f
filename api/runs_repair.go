package api

import (
	"context"
	"fmt"

	"spyglass/agent"
	"spyglass/internal/exactjson"
	"spyglass/script"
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
	broken, err := s.options.Scripts.Breakage(ctx, in.Name, script.RunOptions{Params: in.Body.Params, Login: options.Login})
	if err != nil {
		return RunReply{}, err
	}
	options.Login = broken.Login
	return s.startRun(ctx, agent.Request{Kind: agent.Automation, Task: fmt.Sprintf("Repair the script %s.", in.Name), Broken: broken}, options)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"spyglass/agent/llm"
	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/exactjson"
	"spyglass/internal/jobs"
	"spyglass/openapi"
)

type agentCommand struct {
	Task []string `arg:"" sep:"none" help:"What to do, in plain words."`

	Login    string   `help:"A saved login to start with. The run stays on its domains." placeholder:"NAME"`
	Domains  []string `help:"Domains that it may reach, besides the login's. * means any." placeholder:"DOMAIN"`
	MaxSteps int      `help:"How many turns the model may have."`
	JSON     bool     `help:"Print the whole result as JSON."`
}

func (agentCommand) Help() string {
	return `The steps go to standard error, and the result to standard output. It exits with 1 unless the task succeeded.

It runs on the data folder's server, if that has a model. Otherwise it starts a browser of its own, and with no model configured it looks for LM Studio and Ollama on this machine.`
}

func (c agentCommand) Run(ctx context.Context, settings *config.Config) error {
	client, done, err := connectForRuns(ctx, settings)
	if err != nil {
		return err
	}
	defer done()

	arguments := map[string]any{"task": strings.Join(c.Task, " "), "wait_seconds": 0}
	if c.MaxSteps != 0 {
		arguments["max_steps"] = c.MaxSteps
	}
	if c.Login != "" {
		arguments["login"] = c.Login
	}
	if len(c.Domains) > 0 {
		arguments["domains"] = c.Domains
	}
	ctx = openapi.WithProgress(ctx, func(step string) { fmt.Fprintln(os.Stderr, printable(step)) })
	run, err := openapi.CallFor[api.RunReply](context.WithoutCancel(ctx), client, "agent_run", arguments)
	id := run.ID
	for err == nil && !run.Status.Ended() {
		run, err = openapi.CallFor[api.RunReply](ctx, client, "agent_wait", map[string]any{"run_id": id, "after": run.Steps, "wait_seconds": 600})
		if ctx.Err() != nil {
			run, err = openapi.CallFor[api.RunReply](context.WithoutCancel(ctx), client, "agent_cancel", map[string]any{"run_id": id})
			break
		}
	}
	if err != nil {
		return err
	}
	return c.print(run)
}

func (c agentCommand) print(run api.RunReply) error {
	if c.JSON {
		if err := exactjson.NewEncoder(os.Stdout).Encode(run); err != nil {
			return err
		}
	} else {
		fmt.Fprintln(os.Stderr, printable(api.RunHeadline(run.Run)))
		fmt.Println(printable(strings.Join(api.RunSections(run.Run), "\n\n")))
	}
	if run.Status != jobs.Completed || !run.Success {
		return errors.New("the task was not done")
	}
	return nil
}

// connectForRuns reaches a running server that offers runs, or else makes one in this process.
func connectForRuns(ctx context.Context, settings *config.Config) (client *openapi.Client, done func(), err error) {
	if client, err := dialRunning(ctx, settings); err == nil {
		if tools, err := client.Tools(ctx); err == nil && has(tools, "agent_run") {
			return client, func() {}, nil
		}
	}
	own := *settings
	own.DatabaseURL, own.Agent.MaxConcurrent = "", 1
	if _, err := resolveModel(&own); errors.Is(err, llm.ErrNoModel) {
		if own.Agent.URL, err = findLocalModel(ctx, own); err != nil {
			return nil, nil, err
		}
	}
	// With a database of its own, it takes none of the runs that wait for the server.
	scratch, err := os.MkdirTemp("", "spyglass-run")
	if err != nil {
		return nil, nil, err
	}
	p, err := assemble(&own, new(activity.Stream), nil, func(p *parts) { p.database = filepath.Join(scratch, "run.db") })
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(scratch))
	}
	p.jobs.Start()
	return p.client, func() {
		p.close()
		_ = os.RemoveAll(scratch)
	}, nil
}

func findLocalModel(ctx context.Context, settings config.Config) (address string, err error) {
	var tried []string
	for _, address := range settings.Agent.LocalURLs {
		settings.Agent.URL, settings.Agent.APIKey = address, ""
		model, err := resolveModel(&settings)
		if err != nil {
			return "", err
		}
		client := llm.New(model, new(activity.Stream))
		if _, err := client.Describe(ctx); err == nil {
			fmt.Fprintf(os.Stderr, "Using %s at %s. Choose another with SPYGLASS_AGENT_LLM_MODEL.\n", printable(client.Model().ID), model.Endpoint())
			return address, nil
		}
		tried = append(tried, model.Endpoint())
	}
	return "", fmt.Errorf(`no model is configured, and none answers at %s. Do one of these:
  start LM Studio's server, or Ollama, with a model that can call tools
  set SPYGLASS_AGENT_LLM_URL to an OpenAI-compatible endpoint, and SPYGLASS_AGENT_LLM_MODEL and SPYGLASS_AGENT_LLM_API_KEY if it needs them
  describe your models in %s`, strings.Join(tried, " or "), filepath.Join(settings.DataDir, "models.json"))
}

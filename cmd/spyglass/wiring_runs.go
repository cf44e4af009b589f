package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"spyglass/agent"
	"spyglass/agent/llm"
	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
)

func resolveModel(settings *config.Config) (*llm.Model, error) {
	s := settings.Agent
	if s.ModelsFile == "none" {
		s.ModelsFile = ""
	}
	return llm.Resolve(llm.Settings{
		ModelsFile: s.ModelsFile, FileRequired: s.ModelsFile != filepath.Join(settings.DataDir, "models.json"),
		URL: s.URL, APIKey: s.APIKey, Model: s.Model,
		Temperature: s.Temperature, TopP: s.TopP, ReasoningEffort: s.ReasoningEffort, Thinking: s.Thinking, Streaming: s.Streaming,
		Vision: s.Vision, Small: s.Small,
		MaxTokensField: s.MaxTokensField, ExtraBody: s.ExtraBody, ContextTokens: s.ContextTokens, MaxOutputTokens: s.MaxOutputTokens,
	})
}

// wireRuns registers runs even without a model, so that old ones are still settled and pruned.
func (p *parts) wireRuns(options *api.Options) error {
	s := p.settings.Agent
	runs := agent.Options{MaxSteps: s.MaxSteps, MaxRuntime: s.MaxRuntime, MaxConcurrent: s.MaxConcurrent, Wait: s.Wait}
	if s.Transcripts {
		runs.TranscriptDir = filepath.Join(p.settings.DataDir, "logs", "agent-runs")
	}
	switch model, err := resolveModel(p.settings); {
	case err == nil:
		runs.Model = llm.New(model, p.stream)
	case !errors.Is(err, llm.ErrNoModel):
		return err
	}
	p.runs = agent.New(runs, p.jobs, p.client, p.stream)
	p.storedGauge("run_queue_depth", "Agent runs that wait for their turn.", func(ctx context.Context) (int, error) { return p.jobs.Waiting(ctx, "run") })
	// A server that leaves runs to workers needs no model of its own.
	if runs.Model != nil || s.MaxConcurrent == 0 && p.settings.DatabaseURL != "" {
		options.Runs = p.runs
	}
	return nil
}

// watchRuns runs only in a server. It logs whether the model answers, and follows other processes' runs.
func (p *parts) watchRuns() {
	ctx, cancel := context.WithCancel(context.Background())
	p.onClose = append(p.onClose, cancel)
	if p.settings.DatabaseURL != "" {
		go p.runs.Relay(ctx)
	}
	model := p.runs.Options().Model
	if model == nil {
		return
	}
	go func() {
		event := activity.Event{Component: activity.Agent}
		var err error
		if event.Message, err = model.Describe(ctx); err != nil {
			event.Level, event.Message = slog.LevelWarn, err.Error()
		} else if p.settings.Agent.MaxConcurrent == 0 && p.settings.DatabaseURL == "" {
			event.Level, event.Message = slog.LevelWarn, event.Message+", but runs will stay queued: SPYGLASS_AGENT_MAX_CONCURRENT is 0, and workers need SPYGLASS_DATABASE_URL"
		}
		if ctx.Err() == nil {
			p.stream.Publish(event)
		}
	}()
}

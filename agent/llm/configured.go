package llm

import (
	"path/filepath"

	"spyglass/internal/config"
)

// Configured returns the model that Spyglass's settings describe, or [ErrNoModel].
func Configured(settings *config.Config) (*Model, error) {
	s := settings.Agent
	if s.ModelsFile == "none" {
		s.ModelsFile = ""
	}
	return Resolve(Settings{
		ModelsFile: s.ModelsFile, FileRequired: s.ModelsFile != filepath.Join(settings.DataDir, "models.json"),
		URL: s.URL, APIKey: s.APIKey, Model: s.Model,
		Temperature: s.Temperature, TopP: s.TopP, ReasoningEffort: s.ReasoningEffort, Thinking: s.Thinking, Streaming: s.Streaming,
		MaxTokensField: s.MaxTokensField, ExtraBody: s.ExtraBody, ContextTokens: s.ContextTokens, MaxOutputTokens: s.MaxOutputTokens,
	})
}

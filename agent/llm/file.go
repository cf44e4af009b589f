package llm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"spyglass/internal/jsonfile"
)

// provider is an entry of VS Code's list of model providers.
type provider struct {
	Name     string        `json:"name"`
	Vendor   string        `json:"vendor"`
	APIKey   string        `json:"apiKey"`
	APIType  string        `json:"apiType"`
	Models   []listedModel `json:"models"`
	Settings map[string]struct {
		ReasoningEffort string `json:"reasoningEffort"`
	} `json:"settings"`
}

type listedModel struct {
	ID                      string         `json:"id"`
	Name                    string         `json:"name"`
	URL                     string         `json:"url"`
	APIType                 string         `json:"apiType"`
	ToolCalling             *bool          `json:"toolCalling"`
	Streaming               *bool          `json:"streaming"`
	Vision                  bool           `json:"vision"`
	ContextWindow           *int           `json:"contextWindow"`
	MaxInputTokens          *int           `json:"maxInputTokens"`
	MaxOutputTokens         *int           `json:"maxOutputTokens"`
	SupportsReasoningEffort []string       `json:"supportsReasoningEffort"`
	ReasoningEffortFormat   string         `json:"reasoningEffortFormat"`
	ModelOptions            map[string]any `json:"modelOptions"`
}

// entry is a model with its provider, and its place in the file.
type entry struct {
	listedModel
	provider *provider
	place    string
}

// readFile takes the chosen model's entry from the models file, if there is one.
func (m *Model) readFile(settings Settings) error {
	path := settings.ModelsFile
	if path == "" {
		return nil
	}
	var providers []provider
	switch err := jsonfile.Read(path, &providers); {
	case errors.Is(err, fs.ErrNotExist) && settings.FileRequired:
		return fmt.Errorf("SPYGLASS_AGENT_MODELS_FILE names %s, which does not exist", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	}

	var usable []string
	var chosen *entry
	for _, e := range chatEntries(providers) {
		if err := e.validate(); err != nil {
			return fmt.Errorf("%s, %s: %w", path, e.place, err)
		}
		named := settings.Model != "" && (e.ID == settings.Model || e.Name == settings.Model)
		if e.ToolCalling != nil && !*e.ToolCalling {
			if named {
				return fmt.Errorf(`%s, %s: "toolCalling" is false, and a run needs tools. Name another model in SPYGLASS_AGENT_LLM_MODEL`, path, e.place)
			}
			continue
		}
		usable = append(usable, e.ID)
		if chosen == nil && (named || settings.Model == "") {
			chosen = &e
		}
	}
	switch {
	case chosen != nil:
		m.Source = path
		return m.take(chosen)
	case settings.URL != "" || len(providers) == 0:
		return nil
	case len(usable) == 0:
		return fmt.Errorf(`%s lists no model with a chat-completions "url" and "toolCalling". Add one under "models", or set SPYGLASS_AGENT_MODELS_FILE=none`, path)
	}
	return fmt.Errorf("%s has no model %q. Set SPYGLASS_AGENT_LLM_MODEL to one of: %s", path, settings.Model, strings.Join(usable, ", "))
}

// chatEntries leaves out the models of vendors and APIs that Spyglass doesn't speak to.
func chatEntries(providers []provider) []entry {
	var entries []entry
	for i := range providers {
		p := &providers[i]
		custom := slices.Contains([]string{"", "customendpoint", "customoai"}, p.Vendor)
		for j, model := range p.Models {
			otherAPI := cmp.Or(model.APIType, p.APIType, "chat-completions") != "chat-completions" ||
				strings.HasSuffix(model.URL, "/responses") || strings.HasSuffix(model.URL, "/messages")
			if !otherAPI && (custom || model.URL != "") {
				entries = append(entries, entry{model, p, fmt.Sprintf("provider %d (%q), model %d", i+1, p.Name, j+1)})
			}
		}
	}
	return entries
}

func (e *entry) validate() error {
	if e.ID == "" {
		return errors.New(`"id" is missing. Give the name that the endpoint knows the model by`)
	}
	if _, err := parseBase(e.URL); err != nil {
		return fmt.Errorf(`"url" %w`, err)
	}
	if e.MaxOutputTokens != nil && *e.MaxOutputTokens < 1 {
		return errors.New(`"maxOutputTokens" must be at least 1`)
	}
	return nil
}

func (m *Model) take(e *entry) error {
	m.ID, m.Vision = e.ID, e.Vision
	m.base, _ = parseBase(e.URL)
	// VS Code writes such a reference when the key is in its own secret store.
	if !strings.HasPrefix(e.provider.APIKey, "${input:") {
		m.key = e.provider.APIKey
	}
	m.streaming = e.Streaming == nil || *e.Streaming
	if e.MaxOutputTokens != nil {
		m.MaxOutputTokens = min(m.MaxOutputTokens, *e.MaxOutputTokens)
	}
	if window := cmp.Or(e.ContextWindow, e.MaxInputTokens); window != nil {
		if *window < MinWindow {
			return fmt.Errorf(`%s, %s: "contextWindow" must be at least %d`, m.Source, e.place, MinWindow)
		}
		m.ContextTokens = min(m.ContextTokens, *window)
	}
	if effort := e.provider.Settings[e.ID].ReasoningEffort; effort != "" && e.ReasoningEffortFormat != leaveOut {
		if len(e.SupportsReasoningEffort) > 0 && !slices.Contains(e.SupportsReasoningEffort, effort) {
			return fmt.Errorf(`%s, %s: its "reasoningEffort" under "settings" is %q, and must be one of: %s`,
				m.Source, e.place, effort, strings.Join(e.SupportsReasoningEffort, ", "))
		}
		m.options["reasoning_effort"] = effort
	}
	if err := m.addOptions(e.ModelOptions); err != nil {
		return fmt.Errorf(`%s, %s: "modelOptions" %w`, m.Source, e.place, err)
	}
	return nil
}

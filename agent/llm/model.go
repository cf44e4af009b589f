package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"strconv"
	"strings"
)

const (
	// leaveOut is the value of a setting that keeps its field out of requests.
	leaveOut = "none"
	// MinWindow is the fewest tokens that hold a prompt, a few tools and a piece of a page.
	MinWindow = 2048
)

// Settings are the SPYGLASS_AGENT_* settings that choose and tune the model. Empty means unset.
type Settings struct {
	// ModelsFile is read when it exists. FileRequired makes its absence an error.
	ModelsFile   string
	FileRequired bool

	URL, APIKey, Model                 string
	Temperature, TopP, ReasoningEffort string
	Thinking, Streaming, Vision, Small string
	MaxTokensField, ExtraBody          string
	ContextTokens, MaxOutputTokens     int
}

// Model is a model, and how to reach it.
type Model struct {
	// ID is empty when the endpoint is to name the model.
	ID string
	// Source says where the model was configured.
	Source string
	// ContextTokens bounds a request: its prompt and its reply together.
	ContextTokens   int
	MaxOutputTokens int
	// Vision is set for a model that takes pictures.
	Vision bool

	base           *url.URL
	key            string
	streaming      bool
	maxTokensField string
	// small overrules what the name says of the size.
	small *bool
	// options go into each request. A nil value takes its field out.
	options map[string]any
	// guessed are the fields that Spyglass chose for the user, and changes if the server refuses them.
	guessed map[string]bool
}

// insistsOn reports whether the user set a field of the request.
func (m *Model) insistsOn(field string) bool {
	return !m.guessed[field] && (m.options[field] != nil || field == m.maxTokensField)
}

// Endpoint is the base address, without the parts that can hold a key.
func (m Model) Endpoint() string {
	return m.base.Scheme + "://" + m.base.Host + m.base.Path
}

// ErrNoModel says that the settings configure none.
var ErrNoModel = errors.New("no model is configured. Set SPYGLASS_AGENT_LLM_URL to an OpenAI-compatible endpoint, such as http://127.0.0.1:1234/v1, or put a models.json in the data folder")

// Resolve returns the model that the settings and the models file describe, or [ErrNoModel].
func Resolve(settings Settings) (*Model, error) {
	model := &Model{
		ID: settings.Model, ContextTokens: settings.ContextTokens, MaxOutputTokens: settings.MaxOutputTokens,
		streaming: true, options: map[string]any{}, guessed: map[string]bool{},
	}
	if err := model.readFile(settings); err != nil {
		return nil, err
	}
	if settings.URL != "" {
		base, err := parseBase(settings.URL)
		if err != nil {
			return nil, fmt.Errorf("SPYGLASS_AGENT_LLM_URL %w", err)
		}
		// The file's key is for the file's host.
		if model.base != nil && model.base.Hostname() != base.Hostname() {
			model.key = ""
		}
		model.base, model.Source = base, "SPYGLASS_AGENT_LLM_URL"
	}
	if model.base == nil {
		return nil, ErrNoModel
	}
	if model.ContextTokens < MinWindow {
		return nil, fmt.Errorf("SPYGLASS_AGENT_CONTEXT_TOKENS must be at least %d", MinWindow)
	}
	model.key = strings.TrimSpace(cmp.Or(settings.APIKey, model.key))
	model.maxTokensField = cmp.Or(settings.MaxTokensField, usualMaxTokensField(model.base))
	model.guessed[model.maxTokensField] = settings.MaxTokensField == "" && model.options[model.maxTokensField] == nil
	if err := model.override(settings); err != nil {
		return nil, err
	}
	return model, nil
}

// parseBase takes a base URL, or the full address of the chat endpoint.
func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("must be an http or https address, such as http://127.0.0.1:8000/v1")
	}
	base.Path = strings.TrimSuffix(cmp.Or(strings.TrimRight(base.Path, "/"), "/v1"), "/chat/completions")
	base.RawPath, base.Fragment = "", ""
	return base, nil
}

// usualMaxTokensField is the first guess. OpenAI's reasoning models refuse max_tokens, and some local servers know nothing else.
func usualMaxTokensField(base *url.URL) string {
	if host := base.Hostname(); host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com") {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func (m *Model) override(settings Settings) error {
	err := errors.Join(
		m.setNumber("temperature", "TEMPERATURE", settings.Temperature),
		m.setNumber("top_p", "TOP_P", settings.TopP),
		m.setThinking(settings.Thinking),
		setFlag(&m.streaming, "STREAMING", settings.Streaming),
		setFlag(&m.Vision, "VISION", settings.Vision),
	)
	if settings.Small != "" {
		m.small = new(bool)
		err = errors.Join(err, setFlag(m.small, "SMALL", settings.Small))
	}
	switch settings.ReasoningEffort {
	case "":
	case leaveOut:
		m.options[effortField] = nil
	default:
		m.options[effortField], m.guessed[effortField] = settings.ReasoningEffort, false
	}
	return errors.Join(err, m.setExtraBody(settings.ExtraBody))
}

func (m *Model) setNumber(field, setting, value string) error {
	switch number, err := strconv.ParseFloat(value, 64); {
	case value == "":
	case value == leaveOut:
		m.options[field] = nil
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0) || number < 0:
		return fmt.Errorf("SPYGLASS_AGENT_LLM_%s must be a number such as 0.4, or none, not %q", setting, value)
	default:
		m.options[field] = number
	}
	return nil
}

func (m *Model) setThinking(value string) error {
	const field, flag = templateField, "enable_thinking"
	given, _ := m.options[field].(map[string]any)
	arguments := map[string]any{}
	maps.Copy(arguments, given)
	switch enabled, err := strconv.ParseBool(value); {
	case value == "":
		return nil
	case value == leaveOut:
		delete(arguments, flag)
	case err != nil:
		return fmt.Errorf("SPYGLASS_AGENT_LLM_THINKING must be true, false or none, not %q", value)
	default:
		arguments[flag], m.guessed[field] = enabled, len(given) == 0
		// Ollama ignores that field, and goes by this one.
		if !enabled {
			m.options[effortField], m.guessed[effortField] = "none", true
		}
	}
	if m.options[field] = arguments; len(arguments) == 0 {
		delete(m.options, field)
	}
	return nil
}

func setFlag(flag *bool, setting, value string) (err error) {
	if value == "" {
		return nil
	}
	if *flag, err = strconv.ParseBool(value); err != nil && value != leaveOut {
		return fmt.Errorf("SPYGLASS_AGENT_LLM_%s must be true or false, not %q", setting, value)
	}
	return nil
}

func (m *Model) setExtraBody(value string) error {
	if value == "" || value == leaveOut {
		return nil
	}
	var extra map[string]any
	if json.Unmarshal([]byte(value), &extra) != nil {
		return errors.New(`SPYGLASS_AGENT_LLM_EXTRA_BODY must be a JSON object, such as {"top_k": 20}`)
	}
	if err := m.addOptions(extra); err != nil {
		return fmt.Errorf("SPYGLASS_AGENT_LLM_EXTRA_BODY %w", err)
	}
	return nil
}

func (m *Model) addOptions(options map[string]any) error {
	for _, field := range []string{"messages", "tools"} {
		if _, set := options[field]; set {
			return fmt.Errorf("can't set %q, which a run fills in. Remove it", field)
		}
	}
	for field, value := range options {
		m.options[field], m.guessed[field] = value, false
	}
	return nil
}

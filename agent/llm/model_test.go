package llm

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sampleFile = "testdata/models.json"

func resolve(settings Settings) (*Model, error) {
	settings.ContextTokens, settings.MaxOutputTokens = 65536, 8192
	return Resolve(settings)
}

func saveModels(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "models.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsOverrideTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		settings            Settings
		endpoint, key, body string
	}{
		"the first model that calls tools": {
			Settings{ModelsFile: sampleFile}, "http://127.0.0.1:8000/v1", "key-of-the-workstation",
			`{"max_tokens":9,"model":"qwen3-32b","reasoning_effort":"low","stream":true,"stream_options":{"include_usage":true},"temperature":0.4,"top_k":20,"top_p":null}`,
		},
		"a named model": {
			Settings{ModelsFile: sampleFile, Model: "plain", APIKey: "mine"}, "http://127.0.0.1:8001/v1", "mine",
			`{"max_tokens":9,"model":"plain","stream":false}`,
		},
		"every override": {
			Settings{
				ModelsFile: sampleFile, Temperature: "0", TopP: "0.9", ReasoningEffort: "none", Thinking: "false",
				Streaming: "false", MaxTokensField: "none", ExtraBody: `{"top_k":null,"seed":1}`,
			}, "http://127.0.0.1:8000/v1", "key-of-the-workstation",
			`{"chat_template_kwargs":{"enable_thinking":false},"model":"qwen3-32b","reasoning_effort":null,"seed":1,"stream":false,"temperature":0,"top_k":null,"top_p":0.9}`,
		},
		"another host gets no key from the file": {
			Settings{ModelsFile: sampleFile, Model: "plain", URL: "https://api.openai.com/v1/?key=secret"}, "https://api.openai.com/v1", "",
			`{"max_completion_tokens":9,"model":"plain","stream":false}`,
		},
	} {
		model, err := resolve(c.settings)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		body, _ := json.Marshal(New(model, nil).fields(Request{MaxTokens: 9}))
		if model.Endpoint() != c.endpoint || model.key != c.key || string(body) != c.body {
			t.Errorf("%s: got %s with key %q and\n%s", name, model.Endpoint(), model.key, body)
		}
	}
}

func TestTheFileCapsTheBudgets(t *testing.T) {
	model, err := resolve(Settings{ModelsFile: sampleFile})
	if err != nil || model.ContextTokens != 32768 || model.MaxOutputTokens != 4096 || model.Source != sampleFile {
		t.Errorf("got %+v, %v", model, err)
	}
}

func TestAListPastedFromVSCode(t *testing.T) {
	model, err := resolve(Settings{ModelsFile: saveModels(t, "\ufeff[ // mine\r\n"+`
		{"name": "Ollama", "vendor": "ollama", "url": "http://localhost:11434"},
		{"name": "Claude", "vendor": "customendpoint", "apiType": "messages", "models": [{"id": "c", "url": "http://a.test/v1/messages"}]},
		{"name": "Own", "vendor": "customendpoint", "apiKey": "${input:chat.lm.secret.1f}",
		 "models": [{"id": "m", "url": "http://b.test/v1", "maxInputTokens": 9000,},],},
	]`)})
	if err != nil || model.ID != "m" || model.key != "" || model.ContextTokens != 9000 {
		t.Errorf("got %+v, %v", model, err)
	}
}

func TestAWrongFileNamesThePlaceAndTheField(t *testing.T) {
	for models, want := range map[string]string{
		`{"url": "http://a.test"}`: `provider 1 ("P"), model 1: "id" is missing`,
		`{"id": "a", "url": "http://a.test"}, {"id": "b", "url": "a.test:1"}`: `model 2: "url" must be an http or https address`,
		`{"id": "a", "url": "http://a.test",` + "\n" + `"contextWindow": ""}`: `line 2: "models.contextWindow" must be a whole number`,
		`{"id": "a", "url": "http://a.test", "contextWindow": 128}`:           `model 1: "contextWindow" must be at least 2048`,
		`{"id": "a", "url": "http://a.test", "modelOptions": {"tools": []}}`:  `model 1: "modelOptions" can't set "tools"`,
		`{"id": "a", "url": "http://a.test", "toolCalling": false}`:           `lists no model`,
		`{"id": "a" "url": "http://a.test"}`:                                  `line 1, column`,
	} {
		path := saveModels(t, `[{"name": "P", "models": [`+models+`]}]`)
		if _, err := resolve(Settings{ModelsFile: path}); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want the path and %q", models, err, want)
		}
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	const url = "http://a.test"
	for want, settings := range map[string]Settings{
		"SPYGLASS_AGENT_LLM_URL":         {URL: "localhost:1234"},
		"SPYGLASS_AGENT_LLM_TEMPERATURE": {URL: url, Temperature: "0,4"},
		"SPYGLASS_AGENT_LLM_THINKING":    {URL: url, Thinking: "hard"},
		"SPYGLASS_AGENT_LLM_STREAMING":   {URL: url, Streaming: "maybe"},
		"SPYGLASS_AGENT_LLM_EXTRA_BODY":  {URL: url, ExtraBody: "top_k=20"},
		"SPYGLASS_AGENT_MODELS_FILE":     {ModelsFile: "absent.json", FileRequired: true},
		"one of: qwen3-32b, plain":       {ModelsFile: sampleFile, Model: "qwen"},
		`"toolCalling" is false`:         {ModelsFile: sampleFile, Model: "tiny"},
	} {
		if _, err := resolve(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := resolve(Settings{ModelsFile: "absent.json"}); !errors.Is(err, ErrNoModel) {
		t.Errorf("with no file and no address: got %v", err)
	}
}

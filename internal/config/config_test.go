package config_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"spyglass/internal/config"
)

// load reads a settings file and a command line, and none of the user's variables.
func load(t *testing.T, file string, env map[string]string, args ...string) (*config.Config, error) {
	t.Helper()
	for _, s := range config.Settings() {
		t.Setenv(s.Variable, env[strings.TrimPrefix(s.Variable, "SPYGLASS_")])
	}
	path := filepath.Join(t.TempDir(), "spyglass.json")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SPYGLASS_CONFIG", path)
	flags, _, err := config.SplitFlags(args, nil)
	if err != nil {
		return nil, err
	}
	return config.Load(flags)
}

func TestAFlagBeatsAVariableBeatsTheFile(t *testing.T) {
	c, err := load(t, `{"http": {"port": 1, "max_concurrent": 1, "max_body_bytes": 1}, "security": {"allow_eval": true}}`,
		map[string]string{"HTTP_PORT": "2", "HTTP_MAX_CONCURRENT": "2", "ALLOW_EVAL": "false"}, "--http-port", "3")
	if err != nil {
		t.Fatal(err)
	}
	if want := (config.HTTP{Host: "127.0.0.1", Port: 3, MaxConcurrent: 2, MaxBodyBytes: 1, MaxMCPSessions: 256}); c.HTTP != want || c.Security.AllowEval {
		t.Errorf("got %+v, and AllowEval %v", c.HTTP, c.Security.AllowEval)
	}
}

func TestValuesOfEachKind(t *testing.T) {
	c, err := load(t, `{"data_dir": "data", "agent": {"llm_extra_body": {"a": 1}, "llm_temperature": 0, "models_file": "none", "llm_url": null}}`,
		map[string]string{"BLOCKED_DOMAINS": " a.example, *.b.example,", "LOG_LEVEL": "WARN", "AGENT_WAIT_SECONDS": "7\r"},
		"--allow-private-network", "--browser-headless", "false", "--action-timeout-ms=250")
	if err != nil {
		t.Fatal(err)
	}
	data := filepath.Join(filepath.Dir(os.Getenv("SPYGLASS_CONFIG")), "data")
	for what, right := range map[string]bool{
		"a path beside the file": c.DataDir == data,
		"paths in DATA_DIR":      slices.Equal(c.Security.AllowedFileRoots, []string{filepath.Join(data, "files"), filepath.Join(data, "downloads")}),
		"a list":                 slices.Equal(c.Security.BlockedDomains, []string{"a.example", "*.b.example"}),
		"switches":               c.Security.AllowPrivateNetwork && !c.Browser.Headless,
		"durations":              c.Browser.ActionTimeout == 250*time.Millisecond && c.Agent.Wait == 7*time.Second,
		"a level":                c.Log.Level == slog.LevelWarn,
		"JSON as text":           c.Agent.ExtraBody == `{"a": 1}` && c.Agent.Temperature == "0",
		"none and null":          c.Agent.ModelsFile == "none" && c.Agent.URL == "",
	} {
		if !right {
			t.Errorf("%s: got %+v", what, c)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, test := range []struct{ file, arg, want string }{
		{`{}`, "--http-port=70000", "SPYGLASS_HTTP_PORT (from --http-port) must be a whole number from 0 to 65535"},
		{`{}`, "--max-tabs=0", "SPYGLASS_MAX_TABS"},
		{`{}`, "--allow-eval=maybe", "must be true or false"},
		{`{}`, "--browser-mode=remote", "one of managed, launch, connect, disabled"},
		{`{}`, "--browser-mode=connect", "needs SPYGLASS_BROWSER_URL"},
		{`{}`, "--allowed-origins=example.com", "SPYGLASS_ALLOWED_ORIGINS"},
		{`{}`, "--data-dir", "--data-dir needs a value"},
		{`{"http": {"port": [1]}}`, "", `"http.port" must be`},
		{`{"http": {"host": ["a"]}}`, "", "takes one value"},
		{`{"http": {"maxBodyBytes": 1}}`, "", `Did you mean "http.max_body_bytes"?`},
		{`{"SPYGLASS_AUTH_TOKEN": "a"}`, "", `Did you mean "security.auth_token"?`},
		{`{"browser": {"colour": 1}}`, "", `unknown key "browser.colour"`},
		{`{"browsr": {}}`, "", `unknown key "browsr"`},
		{`{"security": {"allowed_domains": [""]}}`, "", "SPYGLASS_ALLOWED_DOMAINS"},
		{`{}`, "--allowed-domains=,", "SPYGLASS_ALLOWED_DOMAINS"},
	} {
		if _, err := load(t, test.file, nil, test.arg); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %s: got %v, want %s", test.file, test.arg, err, test.want)
		}
	}
}

func TestACommandKeepsItsOwnArguments(t *testing.T) {
	flags, rest, err := config.SplitFlags([]string{"install", "--toolsets", "core", "--allow-eval", "cursor", "--", "--http-port=1"}, []string{"--toolsets"})
	if err != nil || len(flags) != 1 || !slices.Equal(rest, []string{"install", "--toolsets", "core", "cursor", "--", "--http-port=1"}) {
		t.Errorf("got %v and %q, %v", flags, rest, err)
	}
}

func TestEverySettingIsDistinctAndExplained(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range config.Settings() {
		if seen[s.Key] || seen[s.Variable] || !strings.HasSuffix(s.Help, ".") {
			t.Errorf("%s is defined twice, or has no help", s.Variable)
		}
		seen[s.Key], seen[s.Variable] = true, true
	}
}

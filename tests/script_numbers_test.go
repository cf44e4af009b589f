package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/harness"
)

func TestALongIntegerIsNeverRounded(t *testing.T) {
	t.Parallel()
	const source = `function run({ ids }) { return String(ids[0].id); }`
	server := harness.Start(t, nil)
	declared := func(extra string) json.RawMessage {
		return json.RawMessage(`[{"name": "ids", "type": "array"` + extra + `}]`)
	}
	server.Call("script_save", harness.Args{"name": "ids", "source": source, "parameters": declared("")})
	client := server.MCP(harness.Revision2026, "?toolsets=scripts")
	bridge := harness.Stdio(t, server.Settings, "--toolsets", "scripts")

	// As a float, the second would pass for 1e24.
	for _, id := range []string{"1234567890123456789", "1000000000000000000000001"} {
		ids, refusal := `[{"id": `+id+`}]`, "holds "+id+", which is too large"
		params := json.RawMessage(`{"ids": ` + ids + `}`)
		harness.Contains(t, server.HTTP(http.MethodPost, "/v1/scripts/ids/run", `{"params": `+string(params)+`}`).Body, refusal)
		server.Fails("script_trial", harness.Args{"source": source, "parameters": declared(""), "params": params}, "invalid_argument", refusal)
		server.Fails("script_batch_start", harness.Args{"name": "ids", "params": []any{params}}, "invalid_argument", "item 1", refusal)
		for _, key := range []string{"default", "example"} {
			server.Fails("script_save", harness.Args{"name": "new", "source": source, "parameters": declared(`, "` + key + `": ` + ids)}, "invalid_argument", refusal)
		}
		for _, mcp := range []*harness.MCP{client, bridge} {
			text, _ := mcp.Try("script_run", harness.Args{"name": "ids", "params": params})
			harness.Contains(t, text, refusal)
		}
		for _, args := range [][]string{
			{"script", "run", "ids", "ids=" + ids},
			{"script", "run", "ids", "--each", settingsFile(t, string(params), 0o600)},
			{"call", "script_run", "name=ids", "params=" + string(params)},
		} {
			harness.Contains(t, harness.Run(t, server.Settings, args...).Stderr, refusal)
		}
	}

	kept := harness.Run(t, server.Settings, "script", "run", "ids", "--each", settingsFile(t, `{"ids": [{"id": 9007199254740991}]}
		{"ids": [{"id": "1234567890123456789"}]}
		{"ids": [{"id": 1.5e18}]}`, 0o600))
	harness.Contains(t, kept.Stdout, `"output":"9007199254740991"`, `"output":"1234567890123456789"`, `"output":"1500000000000000000"`)

	// A file with such a default opens, and only a run that would use it is refused.
	stored := `{"parameters": ` + string(declared(`, "default": [{"id": 1234567890123456789}]`)) + `}`
	if err := os.WriteFile(filepath.Join(server.DataDir, "scripts", "ids.json"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	server.Call("script_get", harness.Args{"name": "ids"}).Has("1234567890123456789")
	server.Fails("script_run", harness.Args{"name": "ids"}, "invalid_argument", "holds 1234567890123456789")
	server.Call("script_run", harness.Args{"name": "ids", "params": harness.Args{"ids": `[{"id": 7}]`}}).Has(`"7"`)
}

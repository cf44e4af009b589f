package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/api"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func developerTool(t *testing.T, args ...string) harness.Outcome {
	t.Helper()
	return harness.Finish(t, exec.Command(filepath.Join(harness.Root(), ".ci", "tool"), args...))
}

func TestTheAPIOnlyGrows(t *testing.T) {
	t.Parallel()
	current, err := api.Specification().YAML()
	if err != nil {
		t.Fatal(err)
	}
	compare := func(specification string) harness.Outcome {
		path := filepath.Join(t.TempDir(), "openapi.yaml")
		if err := os.WriteFile(path, []byte(specification), 0o600); err != nil {
			t.Fatal(err)
		}
		return developerTool(t, "oasdiff", "breaking", "testdata/openapi-baseline.yaml", path,
			"--fail-on", "WARN", "--severity-levels", "testdata/openapi-severities.txt")
	}
	if outcome := compare(string(current)); outcome.ExitCode != 0 {
		t.Fatalf("this would break clients of the API:\n%s%s", outcome.Stdout, outcome.Stderr)
	}

	for name, complaint := range map[string]string{
		"operationId: script_run": "api-operation-id-removed",
		"/v1/scripts/{name}/run":  "api-path-removed",
		"name: limit":             "request-parameter-removed",
		"\n        session":       "response-optional-property-removed",
	} {
		harness.Contains(t, compare(strings.ReplaceAll(string(current), name, name+"_renamed")).Stdout, complaint)
	}
}

func TestAGeneratedClientFillsInAForm(t *testing.T) {
	t.Parallel()
	module := t.TempDir()
	if err := os.CopyFS(module, os.DirFS("testdata/generated-client")); err != nil {
		t.Fatal(err)
	}
	printed(t, developerTool(t, "oapi-codegen", "-generate", "types,client", "-package", "main",
		"-o", filepath.Join(module, "client.go"), "../openapi/openapi.yaml"))

	server, shop := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"}), site.Start(t)
	program := exec.Command("go", "run", ".", server.URL, shop.URL+"/task/form")
	program.Dir = module
	harness.Contains(t, printed(t, harness.Finish(t, program)),
		"opened "+shop.URL+"/task/form", "a dead ref is stale_ref", "Received Zoë Example / zoe@example.com / store", "1,Ada,completed,Hello Ada")
}

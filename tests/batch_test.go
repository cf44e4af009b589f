package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/tests/harness"
)

var tenfold = harness.Args{
	"name":   "tenfold",
	"source": "async function run({ n, unit }) { if (n < 0) throw new Error('negative'); return `${n * 10}${unit}` }",
	"parameters": []harness.Args{
		{"name": "n", "type": "integer", "required": true},
		{"name": "unit", "type": "string", "default": ""},
	},
}

func TestBatchOverREST(t *testing.T) {
	t.Parallel()
	jobstest.OnBoth(t, func(t *testing.T, database jobs.Options) {
		server := harness.Start(t, harness.Settings{"DATABASE_URL": database.URL})
		server.Call("script_batch_list", nil).Has("No batches yet.")
		server.Call("script_save", tenfold)

		const route = "/v1/scripts/tenfold/batches"
		for body, want := range map[string]string{
			`{"params": [{"n": 1}, {"m": 2}]}`:         `item 2: unknown parameter \"m\"`,
			`{"params": [{"n": 1}, 2]}`:                "params[1]",
			`{"params": []}`:                           "empty",
			`{"params": [{"n": 1}], "retries": 11}`:    "retries",
			`{"params": [{"n": 1}], "concurrency": 0}`: "concurrency",
		} {
			if reply := server.HTTP(http.MethodPost, route, body); reply.Status != http.StatusUnprocessableEntity || !strings.Contains(reply.Body, want) {
				t.Errorf("%s: got %d %s, want %s", body, reply.Status, reply.Body, want)
			}
		}

		id := server.Call("script_batch_start", harness.Args{"name": "tenfold", "params": []harness.Args{{"n": 1}, {"n": -1}, {"n": 3}}}).Field("batch_id")
		server.Call("script_batch_get", harness.Args{"batch_id": id, "wait_seconds": 100}).Has("is completed", "2 completed, 1 failed")
		server.Call("script_batch_results", harness.Args{"batch_id": id, "limit": 2}).Has(`1 completed "10"`, "2 failed", "negative", "after=2")
		server.Call("script_batch_results", harness.Args{"batch_id": id, "after": 2}).Has(`3 completed "30"`).Lacks("after=")
		server.Call("script_batch_cancel", harness.Args{"batch_id": id}).Has("is completed")
		server.Fails("script_batch_results", harness.Args{"batch_id": "batch-none"}, "not_found")
		if batches := server.Call("script_batch_list", nil).Has(id.(string)).Field("batches"); len(batches.([]any)) != 1 {
			t.Errorf("a refused batch was stored: %v", batches)
		}
		harness.Contains(t, server.HTTP(http.MethodGet, "/metrics", "").Body, "spyglass_batch_items_unfinished 0")
	})
}

func TestEachLineFromTheCommandLine(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	server.Call("script_save", tenfold)
	each := func(lines string, args ...string) harness.Outcome {
		file := filepath.Join(t.TempDir(), "input.jsonl")
		if err := os.WriteFile(file, []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
		return harness.Run(t, server.Settings, append([]string{"script", "run", "tenfold", "--each", file}, args...)...)
	}
	expect := func(outcome harness.Outcome, exitCode int, want string) {
		t.Helper()
		var got []string
		for line := range strings.Lines(outcome.Stdout) {
			var item struct {
				Item           int
				Status, Output string
			}
			if err := json.Unmarshal([]byte(line), &item); err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(item))
		}
		if outcome.ExitCode != exitCode || strings.Join(got, "") != want {
			t.Errorf("got %+v, want exit code %d and %s", outcome, exitCode, want)
		}
	}

	refused := each("{\"n\": 1}\n\n{\"n\": \"two\"}\n")
	expect(refused, 2, "")
	harness.Contains(t, refused.Stderr, `input.jsonl, line 3: parameter "n"`, "Nothing was run")
	server.Call("script_batch_list", nil).Has("No batches yet.")

	const good = "\ufeff{\"n\": 1}\r\n{\"n\": 2, \"unit\": \"m\"}\r\n"
	expect(each(good, "unit=kg", "--url", server.URL), 0, "{1 completed 10kg}{2 completed 20m}")
	harness.Contains(t, each(`{"n": 1}`).Stderr, ": 1 item\n")
	server.Call("script_batch_list", nil).Has("Of 1 item:", "Of 2 items:")
	server.Stop()
	expect(each(good+`{"n": -1}`, "--concurrency=1"), 1, "{1 completed 10}{2 completed 20m}{3 failed }")
}

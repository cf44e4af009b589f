package tests

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// restoreRuns makes the sample database in a data folder, and returns the runs in it by their task.
func restoreRuns(t *testing.T, dataDir, expiredTask string) map[string]map[string]any {
	t.Helper()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dump, err := os.ReadFile("testdata/runs-v1.sql")
	must(nil, err)
	must(nil, os.Mkdir(dataDir, 0o700))
	db, err := sql.Open("sqlite", filepath.Join(dataDir, "spyglass.db"))
	must(nil, err)
	defer db.Close()
	must(db.ExecContext(t.Context(), string(dump)))
	must(db.ExecContext(t.Context(), `UPDATE runs SET changed_ms = IIF(record ->> 'task' = $1, $2, $3)`,
		expiredTask, time.Now().AddDate(0, 0, -31).UnixMilli(), time.Now().AddDate(0, 0, -29).UnixMilli()))
	// The sample's queued job must not lie in the future of a machine whose clock is behind.
	must(db.ExecContext(t.Context(), `UPDATE river_job SET scheduled_at = '2000-01-01 00:00:00'`))

	var all string
	must(nil, db.QueryRowContext(t.Context(), `SELECT json_group_object(record ->> 'task', json_set(record, '$.history',
		json((SELECT json_group_array(json(step)) FROM run_steps WHERE run_id = id)))) FROM runs`).Scan(&all))
	var runs map[string]map[string]any
	must(nil, json.Unmarshal([]byte(all), &runs))
	return runs
}

func TestAnOlderRunsDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	const expired = "Use a model without tools"
	dataDir := filepath.Join(t.TempDir(), "data")
	stored := restoreRuns(t, dataDir, expired)
	model := startModel(t, scripted.Options{})
	model.Play("Their names.", scripted.Finish("A saw."), scripted.Finish(`["saw"]`))
	server := harness.Start(t, harness.Settings{"DATA_DIR": dataDir, "AGENT_LLM_URL": model.URL})
	idOf := func(task string) harness.Args { return harness.Args{"run_id": stored[task]["run_id"]} }

	for _, task := range []string{"Price the hammer", "When was the wheel rebuilt?", "Echo an item", "Think it over"} {
		var served map[string]any
		server.Call("agent_history", idOf(task)).Decode(&served)
		for field, value := range stored[task] {
			if !reflect.DeepEqual(served[field], value) {
				t.Errorf("%s: %s was stored as %v, and is served as %v", task, field, value, served[field])
			}
		}
	}
	server.Call("agent_wait", idOf("List the tools")).Has("succeeded (2 steps", `["saw"]`)
	server.Call("agent_wait", idOf("Buy a saw")).Has("was interrupted", "It costs £9.50.")
	server.Fails("agent_history", idOf(expired), "not_found", "kept for 30 days")
}

package tests

import (
	"encoding/json"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// Each call has a password of its own, which no field ever gets: only the declaration can hide it.
func TestASecretParameterIsNeverShown(t *testing.T) {
	data := t.TempDir()
	r := deskRig{startAgents(t, scripted.Options{}, harness.Settings{"ACTION_TIMEOUT_MS": "1000", "LOG_LEVEL": "debug", "SCRIPTS_DIR": data}), startHelpDesk(t), "job", data}
	r.desk.change(`<label>Kennwort <input type=password id=p></label>`)
	r.Call("browser_navigate", harness.Args{"url": r.desk.URL + "/new"})
	r.Call("browser_fill", harness.Args{"selector": "#p", "value": "Gehe1m!recorded"})
	r.Call("script_record", harness.Args{"name": "job"})
	r.desk.change(`<p>Down</p>`)
	with := func(use string) harness.Args { return harness.Args{"kennwort": "Gehe1m!" + use} }

	r.Fails("script_run", harness.Args{"name": "job", "params": with("run")}, "script_failed", `"(hidden)"`)
	r.Fails("script_run", harness.Args{"name": "misspelt", "params": with("unknown")}, "not_found")
	r.Call("script_save", harness.Args{"name": "echo", "source": "function run({ kennwort }) { log(kennwort); return [kennwort] }",
		"parameters": []harness.Args{{"name": "kennwort", "type": "string", "secret": true, "example": "Gehe1m!example"}}})
	r.mcp.Call("script_run", harness.Args{"name": "echo", "params": with("mcp")})

	for _, name := range []string{"job", "echo"} {
		var batch struct {
			ID string `json:"batch_id"`
		}
		if err := json.Unmarshal(r.Call("script_batch_start", harness.Args{"name": name, "params": []harness.Args{with("batch-" + name)}}).JSON, &batch); err != nil {
			t.Fatal(err)
		}
		r.Call("script_batch_get", harness.Args{"batch_id": batch.ID, "wait_seconds": 60})
		items := string(r.Call("script_batch_results", harness.Args{"batch_id": batch.ID}).JSON)
		harness.Contains(t, items, `"kennwort":"(hidden)"`)
		csv := r.HTTP("GET", "/v1/batches/"+batch.ID+"/results?format=csv", "").Body
		harness.Contains(t, csv, "1,(hidden),")
		harness.Lacks(t, items+csv, "Gehe1m")
	}

	in := startInbox(t)
	saved := r.Call("schedule_save", harness.Args{
		"name": "nightly", "script": "job", "params": with("schedule"), "cron": "@every 1000h", "webhook": in.url, "webhook_secret": signingSecret,
	})
	harness.Contains(t, string(saved.JSON), `"kennwort":"(hidden)"`)
	r.Call("schedule_run", harness.Args{"name": "nightly"}).Lacks("Gehe1m")
	text := in.next(signingSecret, "schedule.failed").Text
	harness.Contains(t, text, `"(hidden)"`)
	r.Call("script_delete", harness.Args{"name": "job"})
	r.Call("schedule_get", harness.Args{"name": "nightly"}).Has(`"kennwort":"(hidden)"`)

	logged := string(r.Call("log_search", harness.Args{"contains": "kennwort", "limit": 500}).JSON)
	harness.Contains(t, logged, "script_run")
	harness.Lacks(t, text+logged+r.Output(), "Gehe1m")
}

package tests

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"spyglass/api"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func (r *agentRig) automate(task string, args harness.Args, turns ...scripted.Turn) api.RunReply {
	r.t.Helper()
	r.model.Play(task, turns...)
	args["task"] = task
	return r.call("agent_automate", args)
}

func saveDraft(source string) scripted.Turn {
	return scripted.Call("script_save", "name", "Order item.js", "source", source, "parameters", `[{"name": "item", "example": "saw"}]`)
}

func TestAnAutomationLeavesATestedScript(t *testing.T) {
	r := startAgents(t, scripted.Options{}, harness.Settings{"ACTION_TIMEOUT_MS": "2000"})
	page := r.site.Page(site.Shop("Order", orderForm))
	const field = `input[name="item"]`
	source := func(button string) string {
		return fmt.Sprintf(`async function run({ item }) {
			await browser.goto('%s');
			await browser.fill('%s', item);
			await browser.click('%s');
			return browser.text('text=Received');
		}`, page, field, button)
	}
	untouched := scripted.Turn{Decide: func(*scripted.Request) scripted.Turn {
		if reply, err := r.Try("script_list", nil); err != nil || !strings.Contains(reply.Text, "No scripts") {
			t.Errorf("a draft reached the store: %v %v", reply.Result, err)
		}
		return scripted.Finish("It orders an item.")
	}}
	run := r.automate("Order things", harness.Args{},
		scripted.Call("browser_navigate", "url", page), scripted.On("Item", "browser_fill", "value", "saw"),
		saveDraft("async function run( {"), saveDraft(source("#absent")), scripted.Finish("Untested."),
		saveDraft(source("button")), scripted.Call("script_test", "params", harness.Args{"item": "file"}), untouched)
	mustSucceed(t, run)
	for turn, want := range map[int]string{3: `Selector: role=textbox[name="Item"`, 4: "line 1", 6: "the script failed its test", 8: "Received file"} {
		harness.Contains(t, r.told("Order things", turn), want)
	}
	if script := run.Script; script.Name != "order-item" || script.Version != 1 || !script.Verification.Passed || script.Parameters[0].Type != "string" {
		t.Errorf("got %+v", script)
	}

	tool, arguments, _ := strings.Cut(run.Script.RunWith, " ")
	var args harness.Args
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, r.mcp.Call(tool, args), "Received file")
	r.Call("script_run", harness.Args{"name": "order-item", "params": harness.Args{"item": "vice"}}).Has("Received vice")
	r.Call("script_get", harness.Args{"name": "order-item"}).Has("Test: passed")
}

func TestAnAutomationNeverHarmsAWorkingScript(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	r.Call("script_save", harness.Args{"name": "mine", "source": `async function run() { return "first" }`})
	working, broken := saveDraft(`async function run({ item }) { return "new " + item }`), saveDraft(`async function run() { throw new Error("no luck") }`)
	runMine := func() harness.Reply { return r.Call("script_run", harness.Args{"name": "mine"}) }

	run := r.automate("Fail", harness.Args{"script_name": "mine", "overwrite": true, "max_steps": 1}, broken, scripted.Finish("It works."))
	if run.Success || run.Script.Version != 0 || run.Script.Verification.Passed {
		t.Errorf("got %+v", run.Run)
	}
	harness.Contains(t, run.Text, "No script is saved", "no luck")
	r.automate("Give up", harness.Args{"script_name": "mine", "overwrite": true}, working, scripted.Call("finish", "output", "No.", "success", false))
	runMine().Has("first")

	run = r.automate("Add", harness.Args{"script_name": "mine", "parameters": []harness.Args{{"name": "item", "example": "awl"}}}, working, scripted.Finish("Done."))
	harness.Contains(t, run.Text, "Saved the script mine-2", "new awl")
	runMine().Has("first")

	run = r.automate("Replace", harness.Args{"script_name": "mine", "overwrite": true}, working, scripted.Finish("Done."))
	harness.Contains(t, run.Text, "Saved the script mine, version 2")
	runMine().Has("new")

	r.Fails("agent_automate", harness.Args{"task": "x", "script_name": "../up"}, "invalid_argument", "can't be a script's name")
	r.Fails("agent_automate", harness.Args{"task": "x", "parameters": []harness.Args{{"name": "a b"}}}, "invalid_argument", "can't be a parameter's name")
}

func TestAScriptIsSavedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	const password = "correct-horse"
	r := startAgents(t, scripted.Options{}, nil)
	page := r.site.Page(`<label>Phrase <input type="password"></label>`)
	save := func(value string) scripted.Turn {
		return scripted.Call("script_save", "parameters", []harness.Args{{"name": "phrase", "example": password}}, "source",
			fmt.Sprintf(`async function run({ phrase }) { await browser.goto('%s'); await browser.fill('input', %s); return 'in'; }`, page, value))
	}
	run := r.automate("Sign in with "+password, harness.Args{},
		scripted.Call("browser_navigate", "url", page), scripted.On("Phrase", "browser_fill", "value", password),
		save("'"+password+"'"), save("phrase"), scripted.Finish("Done."))
	mustSucceed(t, run)
	harness.Contains(t, r.told("Sign in", 4), "holds a password")

	r.Stop()
	restarted := harness.Start(t, r.Settings)
	restarted.Call("script_get", harness.Args{"name": run.Script.Name}).Has("phrase: string").Lacks(password)
	restarted.Call("agent_history", harness.Args{"run_id": run.ID}).Lacks(password)
}

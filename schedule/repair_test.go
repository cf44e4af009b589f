package schedule

import (
	"fmt"
	"testing"

	"spyglass/internal/jobs"
	"spyglass/openapi"
)

const (
	agentStarted  = `{"run_id": "run-1", "status": "queued"}`
	agentRepaired = `{"run_id": "run-1", "status": "completed", "success": true, "script": {"version": 4}}`
)

func (f *fixture) failIntoRepair() apiCall {
	f.t.Helper()
	f.makeDue(0)
	f.expect("script_run").answer <- broken
	return f.expect("script_repair")
}

func TestARepairComesOnceAStreakAndHoldsBackTheNextRun(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.put(Definition{Repair: true, Login: "shop"})
		start := f.failIntoRepair()
		contains(t, fmt.Sprint(start.arguments), "login:shop name:prices")
		start.answer <- agentStarted
		f.expect("agent_wait")

		// The sub-agent outlives this process, and the next one follows it.
		f.makeDue(0)
		f.restart(2)
		wait := f.expect("agent_wait")
		contains(t, fmt.Sprint(wait.arguments), "run_id:run-1")
		f.settle(1)
		wait.answer <- agentRepaired
		want := RepairAttempt{Status: jobs.Completed, RunID: "run-1", Version: 4}
		post := receive(t, f.posts)
		if run := f.await(1); run.Status != jobs.Failed || *run.Repair != want || *post.Data.Repair != want {
			t.Errorf("got %+v, and %s", run, post.body)
		}
		contains(t, post.Text, "no #price", "was repaired: version 4")

		f.expect("script_run").answer <- broken
		if run := f.await(2); run.Repair != nil {
			t.Errorf("got %+v", run)
		}
		contains(t, receive(t, f.posts).Text, "has failed 2 times in a row")
		f.tick(output("1"))
		receive(t, f.posts)
		f.failIntoRepair().answer <- `{"run_id": "run-2", "status": "completed", "output": "The shop is <gone>.", "script": {"version": 0}}`
		contains(t, receive(t, f.posts).Text, "was not repaired", "The shop is &lt;gone&gt;.")
	})
}

func TestOnlyTheScriptsOwnFailureIsRepaired(t *testing.T) {
	f := onSQLite(t)
	f.put(Definition{Repair: true})
	if run := f.tick(&openapi.Problem{Code: "busy", Detail: "no turn"}); run.Repair != nil {
		t.Errorf("got %+v", run.Repair)
	}
	receive(t, f.posts)
	f.failIntoRepair().answer <- &openapi.Problem{Code: "unavailable", Detail: "runs need a model."}
	contains(t, receive(t, f.posts).Text, "was not repaired", "runs need a model.")
}

func TestARepairThatMayHaveStartedIsNotStartedAgain(t *testing.T) {
	f := onSQLite(t)
	f.put(Definition{Repair: true})
	f.failIntoRepair()
	f.restart(2)
	if run := f.await(1); run.Repair.Status != jobs.Failed || len(f.api) > 0 {
		t.Errorf("got %+v", run.Repair)
	}
}

func TestPausingOrDeletingStopsARepair(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		const cancelled = `{"run_id": "run-1", "status": "cancelled"}`
		f.put(Definition{Repair: true})
		f.failIntoRepair().answer <- agentStarted
		f.expect("agent_wait")
		must(t, f.Delete(t.Context(), "job"))
		stopping := f.expect("agent_cancel")

		// Until it has stopped, it holds back a new schedule of the same name.
		f.put(Definition{Repair: true})
		f.makeDue(0)
		_, err := f.releaseRuns(t.Context())
		if last := f.get().LastRun; err != nil || last != nil {
			t.Fatalf("got %+v, %v", last, err)
		}
		stopping.answer <- cancelled
		f.expect("script_run").answer <- broken
		f.expect("script_repair").answer <- agentStarted
		f.expect("agent_wait")

		_, err = f.SetPaused(t.Context(), "job", true)
		must(t, err)
		f.expect("agent_cancel").answer <- cancelled
		if run := f.await(1); run.Repair.Status != jobs.Cancelled || len(f.posts) != 1 {
			t.Errorf("got %+v, and %d posts", run.Repair, len(f.posts))
		}
	})
}

package tests

import (
	"bufio"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"spyglass/api"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// startHeld starts a task whose model opens a page, takes a note and then thinks until it is released.
func (r *agentRig) startHeld(task string) (id harness.Args, hold *scripted.Hold) {
	r.t.Helper()
	hold = scripted.NewHold()
	last := scripted.Finish(task + " is done.").Held(hold)
	last.Reasoning = "Let me think about this. "
	run := r.play(task, harness.Args{"wait_seconds": 0},
		scripted.Call("browser_navigate", "url", r.site.Page("<p>The page of "+task)), scripted.Call("note", "text", task+" began."), last)
	harness.Contains(r.t, run.Text, "agent_wait", run.ID)
	return harness.Args{"run_id": run.ID}, hold
}

func awaitSignal(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(harness.Timeout):
		t.Fatalf("still waiting for %s", what)
	}
}

// followRuns returns a function that reads the event stream up to a line that holds each of some texts.
func followRuns(t *testing.T, server *harness.Server) (until func(...string)) {
	t.Helper()
	stream := server.Open(t.Context(), http.MethodGet, "/v1/events", "")
	overdue := time.AfterFunc(harness.Timeout, func() { stream.Body.Close() })
	t.Cleanup(func() { overdue.Reset(0) })
	lines := bufio.NewScanner(stream.Body)
	lines.Buffer(nil, 1<<20)
	return func(texts ...string) {
		t.Helper()
		for lines.Scan() {
			found := true
			for _, text := range texts {
				found = found && strings.Contains(lines.Text(), text)
			}
			if found {
				return
			}
		}
		t.Fatalf("no event with %q", texts)
	}
}

func TestTwoRunsWorkAtOnceAndAThirdQueues(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	before := r.Call("browser_navigate", harness.Args{"url": r.site.Page("<p>The user's own page")}).Field("url")
	until := followRuns(t, r.Server)
	first, firstHold := r.startHeld("First")
	until("run.thinking", "Let me think")
	second, secondHold := r.startHeld("Second")
	third, thirdHold := r.startHeld("Third")
	fourth, _ := r.startHeld("Fourth")
	awaitSignal(t, "the second run", secondHold.Reached)

	harness.Contains(t, r.call("agent_wait", harness.Args{"run_id": third["run_id"], "wait_seconds": 1}).Text, "is queued")
	running := r.call("agent_status", first)
	harness.Contains(t, running.Text, "still running (2 steps", "First began.")
	r.Call("browser_snapshot", harness.Args{"session": running.Session}).Has("The page of First")
	if after := r.Call("browser_snapshot", nil).Has("own page").Field("url"); after != before {
		t.Errorf("default moved to %v", after)
	}
	harness.Contains(t, r.call("agent_cancel", fourth).Text, "was cancelled (0 steps")

	asked := time.Now()
	cancelled := r.call("agent_cancel", first)
	awaitSignal(t, "the model's stream to stop", firstHold.Dropped)
	r.Call("browser_session_list", nil).Lacks(cancelled.Session)
	t.Logf("the stream had stopped and the session was closed after %v", time.Since(asked))
	harness.Contains(t, cancelled.Text, "was cancelled", "First began.")

	awaitSignal(t, "the third run", thirdHold.Reached)
	secondHold.Release()
	thirdHold.Release()
	mustSucceed(t, r.call("agent_wait", second))
	mustSucceed(t, r.call("agent_wait", third))
	harness.Contains(t, r.call("agent_cancel", third).Text, "Nothing was cancelled", "succeeded")
	if requests := r.model.Requests("Fourth"); len(requests) > 0 {
		t.Error("a run that was cancelled in the queue began")
	}
}

func TestRunsOutliveARestart(t *testing.T) {
	t.Parallel()
	for how, stop := range map[string]func(*harness.Server){"killed": (*harness.Server).Kill, "stopped": func(s *harness.Server) { s.Stop() }} {
		t.Run(how, func(t *testing.T) {
			r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_MAX_CONCURRENT": "1"})
			finished := runHistory(r.Server, r.play("Finished", nil, scripted.Call("note", "text", "Kept."), scripted.Finish("Whole.")).ID)
			interrupted, hold := r.startHeld("Interrupted")
			queued, queuedHold := r.startHeld("Queued")
			queuedHold.Release()
			awaitSignal(t, "the run to be in its third step", hold.Reached)
			stop(r.Server)

			server := harness.Start(t, r.Settings)
			if again := runHistory(server, finished.ID); !reflect.DeepEqual(again, finished) || len(again.History) != 2 {
				t.Errorf("was %+v\nis %+v", finished, again)
			}
			server.Call("agent_wait", queued).Has("succeeded", "Queued is done.")
			server.Call("agent_wait", interrupted).Has("failed (2 steps", "was interrupted", "Interrupted began.")
			server.Call("agent_history", interrupted).Has("1. browser_navigate", "2. note")
			if asked := len(r.model.Requests("Interrupted")); asked != 3 {
				t.Errorf("the model was asked %d times", asked)
			}
		})
	}
}

func TestAnyServerFollowsARunOnAWorker(t *testing.T) {
	t.Parallel()
	postgres := jobstest.StartPostgres(t)
	shared := harness.Settings{"DATABASE_URL": postgres.URL, "AGENT_MAX_CONCURRENT": "0"}
	r := startAgents(t, scripted.Options{}, shared)
	other := harness.Start(t, shared)
	harness.Eventually(t, "the database", func() bool { _, err := other.Try("agent_status", nil); return err == nil })
	until := followRuns(t, other)

	first, firstHold := r.startHeld("First")
	other.Call("agent_wait", harness.Args{"run_id": first["run_id"], "wait_seconds": 1}).Has("is queued")
	settings := maps.Clone(shared)
	maps.Copy(settings, harness.Settings{"AGENT_MAX_CONCURRENT": "2", "AGENT_LLM_URL": r.model.URL, "ALLOW_PRIVATE_NETWORK": "true"})
	worker := harness.Start(t, settings, "worker")
	until("run.changed", "running")
	until("run.stepped", "browser_navigate")
	until("run.stepped", "First began.")
	awaitSignal(t, "the run", firstHold.Reached)
	other.Call("agent_cancel", first).Has("was cancelled", "First began.")
	awaitSignal(t, "the model's stream to stop", firstHold.Dropped)
	until("run.changed", "cancelled")

	second, secondHold := r.startHeld("Second")
	awaitSignal(t, "the run", secondHold.Reached)
	postgres.Stop()
	secondHold.Release()
	if reply := other.HTTP(http.MethodPost, "/v1/runs/task", `{"task": "x"}`); reply.Status != http.StatusServiceUnavailable {
		t.Errorf("with the database down: %+v", reply)
	}
	other.Fails("agent_status", nil, "unavailable", "SPYGLASS_DATABASE_URL")
	postgres.Start()
	var run api.RunReply
	harness.Eventually(t, "the run to outlast the outage", func() bool {
		reply, err := other.Try("agent_wait", second)
		return err == nil && json.Unmarshal(reply.JSON, &run) == nil && run.Status != jobs.Running
	})
	mustSucceed(t, run)
	until("run.changed", "completed")

	third, thirdHold := r.startHeld("Third")
	awaitSignal(t, "the run", thirdHold.Reached)
	worker.Kill()
	other.Call("agent_wait", third).Has("was interrupted", "Third began.")
	r.Call("agent_status", nil).Has("was cancelled, step 2: First", "succeeded, step 4: Second", "failed, step 2: Third")
	harness.Lacks(t, other.HTTP(http.MethodGet, "/metrics", "").Body, `status="completed"`)
}

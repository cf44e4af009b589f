package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/openapi"
)

func TestEachTickRunsOnceAmongProcesses(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.start(2)
		f.start(2)
		f.put(Definition{Cron: "* * * * * *", Login: "shop", Params: map[string]any{"sku": "A1"}})
		for range 4 {
			call := f.expect("script_run")
			contains(t, fmt.Sprint(call.arguments), "login:shop name:prices params:map[sku:A1]")
			call.answer <- output("1")
		}
		f.await(4)
		runs, _, err := f.Runs(t.Context(), "job", 5, 10)
		must(t, err)
		for i, run := range runs {
			if run.Status != jobs.Completed || run.StartedAt.Before(run.DueAt) {
				t.Errorf("got %+v", run)
			}
			if i > 0 && (!runs[i-1].DueAt.After(run.DueAt) || runs[i-1].StartedAt.Before(run.FinishedAt)) {
				t.Errorf("%+v repeats or overlaps %+v", runs[i-1], run)
			}
		}
	})
}

func TestARunHoldsBackTheNext(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.put(Definition{})
		f.makeDue(0)
		first := f.expect("script_run")
		f.makeDue(0)
		f.settle(1)
		if _, err := f.RunNow(t.Context(), "job"); fault.CodeOf(err) != fault.Conflict {
			t.Errorf("got %v", err)
		}
		first.answer <- output("1")
		f.expect("script_run").answer <- output("1")
		f.await(2)
		f.settle(2)
	})
}

func TestOneRunCatchesUpAfterDowntime(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.restart(0)
		f.put(Definition{Cron: "@every 1h"})
		f.makeDue(72*time.Hour + time.Minute)
		f.restart(2)
		f.expect("script_run").answer <- output("1")
		if run := f.await(1); time.Since(run.DueAt) < 72*time.Hour {
			t.Errorf("it was due at %v", run.DueAt)
		}
		f.settle(1)

		// A run that was queued when the server went is the one that catches up.
		f.restart(0)
		f.makeDue(9 * time.Hour)
		f.settle(2)
		f.makeDue(8 * time.Hour)
		f.restart(2)
		f.expect("script_run").answer <- output("1")
		f.await(2)
		f.settle(2)
	})
}

func TestARunThatIsCutOffFailsAndIsNotRepeated(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.put(Definition{Repair: true})
		f.makeDue(0)
		f.expect("script_run")
		f.restart(2)
		if run := f.await(1); run.Status != jobs.Failed || run.Code != fault.Interrupted || run.Repair != nil {
			t.Errorf("got %+v", run)
		}
		contains(t, receive(t, f.posts).Text, "failed", "interrupted")
		f.settle(1)
	})
}

func TestEditsTakeEffectAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.restart(0)
		before, _ := f.put(Definition{Params: map[string]any{"sku": "old"}})
		_, err := f.RunNow(t.Context(), "job")
		must(t, err)
		if after, _ := f.put(Definition{Params: map[string]any{"sku": "new"}}); !after.NextRunAt.Equal(before.NextRunAt) {
			t.Errorf("the same cron moved the next run from %v to %v", before.NextRunAt, after.NextRunAt)
		}
		f.restart(2)
		call := f.expect("script_run")
		contains(t, fmt.Sprint(call.arguments), "sku:new")
		call.answer <- output("1")
		f.await(1)

		f.restart(0)
		f.makeDue(0)
		f.settle(2)
		paused, err := f.SetPaused(t.Context(), "job", true)
		must(t, err)
		f.restart(2)
		if run := f.await(2); run.Status != jobs.Cancelled || !paused.NextRunAt.IsZero() || len(f.api) > 0 {
			t.Errorf("got %+v of %+v", run, paused)
		}
		resumed, err := f.SetPaused(t.Context(), "job", false)
		if err != nil || time.Until(resumed.NextRunAt) < 999*time.Hour {
			t.Errorf("got %+v, %v", resumed, err)
		}

		f.put(Definition{Cron: "@every 1s"})
		running := f.expect("script_run")
		must(t, f.start(0).Delete(t.Context(), "job"))
		receive(t, running.abandoned)
		f.count(0, "schedule_runs")
		if again, _ := f.put(Definition{}); again.LastRun != nil || again.Failures > 0 {
			t.Errorf("got %+v", again)
		}
	})
}

func TestRunsAreBoundedAndListsPageToTheirEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.restart(0)
		f.put(Definition{})
		large := []byte(`"` + strings.Repeat("x", 600<<10) + `"`)
		for i := range keptRuns + 5 {
			must(t, f.edit(t.Context(), "job", func(tx *jobs.Tx, row *scheduleRow) error {
				row.Runs++
				run := &runRow{ScheduledRun: ScheduledRun{Number: row.Runs}}
				run.key, _ = insertRun(tx, "job", run.ScheduledRun)
				if i < keptRuns {
					return f.end(tx, row, run, outcome{Result: Result{Output: []byte("\"\\u0000 \xff\"")}})
				}
				return f.end(tx, row, run, outcome{Result: Result{Output: large}})
			}))
		}
		var sizes []int
		for after, more := 0, true; more; {
			runs, hasMore, err := f.Runs(t.Context(), "job", after, 60)
			must(t, err)
			sizes, after, more = append(sizes, len(runs)), runs[len(runs)-1].Number, hasMore
		}
		if fmt.Sprint(sizes) != "[2 2 60 36]" || f.get().LastRun.Output != nil {
			t.Errorf("the pages have %v runs", sizes)
		}

		for _, name := range []string{"a-b", "a_a", "ab", "z"} {
			_, _, err := f.Put(t.Context(), name, Definition{Script: "prices", Cron: rarely}, "")
			must(t, err)
		}
		seen := map[string]int{}
		for after, more := "", true; more; {
			page, hasMore, err := f.List(t.Context(), after, 2)
			must(t, err)
			for _, schedule := range page {
				after, more = schedule.Name, hasMore
				seen[after]++
			}
		}
		contains(t, fmt.Sprint(seen), "map[a-b:1 a_a:1 ab:1 job:1 z:1]")
	})
}

func TestPasswordsAreHiddenAndKept(t *testing.T) {
	f := onSQLite(t)
	passwords := []string{"hunter2!x", "tok-9f8e", "pa55-in-url", "w0rd-by-any-name"}
	_, secret := f.put(Definition{Notify: Always, Params: map[string]any{
		"user": "ada", "password": passwords[0], "account": map[string]any{"api_token": passwords[1]},
		"site": "https://ada:" + passwords[2] + "@shop.example/", "word": passwords[3], "pin": "{{secret:PIN}}",
	}})
	f.stream.Secrets.Add(passwords[3]) // As the browser does when it reaches a password field.
	all := "ada " + passwords[0] + " " + passwords[1] + " " + passwords[3]
	run := f.tick(fmt.Sprintf(`{"output": {"echo": %q}, "log": [%[1]q]}`, all))
	contains(t, string(run.Output), `{"echo":"ada (hidden) (hidden) (hidden)"}`)
	failed := f.tick(&openapi.Problem{Code: "script_failed", Detail: all + " https://ada:" + passwords[2] + "@shop.example/"})

	f.restart(2)
	shown := f.get()
	contains(t, fmt.Sprint(shown.Params), "user:ada", "pin:{{secret:PIN}}")
	lacks(t, []any{run, failed, shown, string(receive(t, f.posts).body), string(receive(t, f.posts).body)}, append(passwords, secret, "s3cr3t")...)

	if _, made := f.put(shown.Definition); made != "" {
		t.Error("the secret was replaced")
	}
	f.makeDue(0)
	call := f.expect("script_run")
	contains(t, fmt.Sprint(call.arguments), passwords...)
	call.answer <- output("1")
	contains(t, receive(t, f.posts).path, "/hook/s3cr3t")

	for _, copied := range []Definition{{Params: shown.Params}, {Webhook: shown.Webhook}} {
		copied.Cron = rarely
		if _, _, err := f.Put(t.Context(), "copy", copied, ""); err == nil || !strings.Contains(err.Error(), "(hidden) in place of") {
			t.Errorf("got %v", err)
		}
	}
}

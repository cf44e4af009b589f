package script

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
)

func (n node) retry(id string, cancelledToo bool) {
	n.t.Helper()
	if _, err := n.RetryFailed(n.t.Context(), id, cancelledToo); err != nil {
		n.t.Fatal(err)
	}
}

func TestRetryRunsJustTheFailures(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		var mu sync.Mutex
		visits := map[string]int{}
		// Page 2 fails both attempts of the first round, and the first of the second.
		n := newNode(t, options, 4, func(_ context.Context, page string) error {
			mu.Lock()
			defer mu.Unlock()
			if visits[page]++; page == "2" && visits[page] <= 3 || page == "4" && visits[page] <= 2 {
				return errors.New("down")
			}
			return nil
		})
		id := n.start(5, 2, 1)
		if batch, err := n.Get(t.Context(), id, time.Minute); err != nil || batch.Failed != 2 {
			t.Fatalf("got %+v, %v", batch, err)
		}
		n.retry(id, false)
		n.expect(id, jobs.Completed, "completed 1 10", "completed 4 20", "completed 1 30", "completed 3 40", "completed 1 50")
	})
}

func TestARetryCanBeCancelledAndTakenUpAgain(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		visited := make(chan struct{})
		n := newNode(t, options, 4, hangOn("hang", visited))
		n.save("if (params.n % 2) throw new Error('odd'); return 'first'")
		batch, err := n.Start(t.Context(), BatchPlan{Script: "visit", Params: countTo(4), Concurrency: 1})
		if err != nil {
			t.Fatal(err)
		}
		n.expect(batch.ID, jobs.Completed, "failed 1 script_failed", `completed 1 "first"`, "failed 1 script_failed", `completed 1 "first"`)

		n.save("await browser.goto('hang')")
		n.retry(batch.ID, false)
		<-visited
		if _, err := n.RetryFailed(t.Context(), batch.ID, true); fault.CodeOf(err) != fault.Conflict {
			t.Errorf("a retry of a running batch gave %v", err)
		}
		if _, err := n.Cancel(t.Context(), batch.ID); err != nil {
			t.Fatal(err)
		}
		n.expect(batch.ID, jobs.Cancelled, "cancelled 2", `completed 1 "first"`, "cancelled 1", `completed 1 "first"`)

		n.save("return 'last'")
		if _, err := n.RetryFailed(t.Context(), batch.ID, false); fault.CodeOf(err) != fault.Conflict {
			t.Errorf("a retry without failures gave %v", err)
		}
		n.retry(batch.ID, true)
		n.expect(batch.ID, jobs.Completed, `completed 3 "last"`, `completed 1 "first"`, `completed 2 "last"`, `completed 1 "first"`)
	})
}

func TestBatchesOfTheFirstReleaseOpenWholeAndGoOn(t *testing.T) {
	stored, err := os.ReadFile("testdata/batches-v1.sql")
	if err != nil {
		t.Fatal(err)
	}
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		old := jobstest.New(t, options)
		queue := old.Register(jobs.Kind{Name: "batch", Migrations: []string{string(stored)}})
		err := old.Write(t.Context(), func(tx *jobs.Tx) error {
			return errors.Join(queue.Add(tx, "batch-old/3"), tx.Exec(`UPDATE batches SET created_at = $1, changed_at = $1`, time.Now().UnixMilli()))
		})
		if err != nil {
			t.Fatal(err)
		}

		n := newNode(t, options, 2, answer)
		n.expect("batch-old", jobs.Completed, "completed 1 10", "failed 1 script_failed", "completed 1 30", "completed 1 40")
		n.save("return 'mended'")
		n.retry("batch-old", false)
		n.expect("batch-old", jobs.Completed, "completed 1 10", `completed 2 "mended"`, "completed 1 30", "completed 1 40")
	})
}

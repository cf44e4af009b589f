package script

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/openapi"
)

// node is one process of a cluster. Its script, "visit", opens the page named n.
type node struct {
	*Batches
	t *testing.T
}

func newNode(t *testing.T, options jobs.Options, concurrency int, visit func(ctx context.Context, page string) error) node {
	t.Helper()
	library := newLibrary(t, &fakeAPI{reply: func(ctx context.Context, _ string, arguments map[string]any) (any, error) {
		return map[string]any{}, visit(ctx, arguments["url"].(string))
	}})
	db := jobstest.New(t, options)
	n := node{NewBatches(library, db, concurrency), t}
	db.Start()
	return n
}

func (n node) save(statements string) {
	n.t.Helper()
	script := body(statements)
	script.Name, script.Parameters = "visit", []Parameter{{Name: "n", Type: "integer", Required: true}}
	if _, err := n.library.Save(n.t.Context(), script, true); err != nil {
		n.t.Fatal(err)
	}
}

func countTo(count int) (sets []map[string]any) {
	for n := 1; n <= count; n++ {
		sets = append(sets, map[string]any{"n": float64(n)})
	}
	return sets
}

func (n node) start(count, concurrency, retries int) string {
	n.t.Helper()
	n.save("await browser.goto(String(params.n)); return params.n * 10")
	batch, err := n.Start(n.t.Context(), BatchPlan{Script: "visit", Params: countTo(count), Concurrency: concurrency, Retries: retries})
	if err != nil {
		n.t.Fatal(err)
	}
	return batch.ID
}

// expect waits for a batch, and compares its items as "status attempts output-or-code".
func (n node) expect(id string, status jobs.Status, want ...string) {
	n.t.Helper()
	batch, err := n.Get(n.t.Context(), id, 2*time.Minute)
	if err != nil || batch.Status != status || batch.Ended() != len(want) || batch.FinishedAt.IsZero() {
		n.t.Fatalf("got %+v, %v", batch, err)
	}
	var got []string
	for more := true; more; {
		var items []Item
		if items, more, err = n.Results(n.t.Context(), id, "", len(got), 2); err != nil {
			n.t.Fatal(err)
		}
		for _, item := range items {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %d %s%s", item.Status, item.Attempts, item.Output, item.Code)))
		}
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		n.t.Errorf("got  %q\nwant %q", got, want)
	}
}

func answer(context.Context, string) error { return nil }

// hangOn answers every page but one, which tells of its visit and never loads.
func hangOn(page string, visited chan<- struct{}) func(context.Context, string) error {
	return func(ctx context.Context, asked string) error {
		if asked == page {
			visited <- struct{}{}
			<-ctx.Done()
		}
		return ctx.Err()
	}
}

func TestBatchKeepsItsSourceOrderAndConcurrencyAcrossWorkers(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		server := newNode(t, options, 0, nil)
		id := server.start(5, 2, 0)
		server.save("return 'a later version'")

		var open atomic.Int32
		lastDone := make(chan struct{})
		visit := func(_ context.Context, page string) error {
			defer open.Add(-1)
			if open.Add(1) > 2 {
				t.Error("more than two items ran at once")
			}
			switch page {
			case "1":
				<-lastDone
			case "3":
				return &openapi.Problem{Code: "navigation_failed", Detail: "a NUL \x00 and a stray \xff"}
			case "5":
				close(lastDone)
			}
			return nil
		}
		newNode(t, options, 3, visit)
		newNode(t, options, 3, visit)
		server.expect(id, jobs.Completed, "completed 1 10", "completed 1 20", "failed 1 script_failed", "completed 1 40", "completed 1 50")

		failed, more, err := server.Results(t.Context(), id, jobs.Failed, 0, 10)
		if err != nil || more || len(failed) != 1 || failed[0].Number != 3 || !strings.Contains(failed[0].Error, "a NUL") {
			t.Errorf("the failed items are %+v, %v", failed, err)
		}
	})
}

func TestBatchRetries(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		var recovered atomic.Bool
		n := newNode(t, options, 2, func(_ context.Context, page string) error {
			if page == "1" && recovered.Swap(true) {
				return nil
			}
			return &openapi.Problem{Code: "timeout"}
		})
		n.expect(n.start(2, 2, 1), jobs.Completed, "completed 2 10", "failed 2 script_failed")
	})
}

func TestBatchCancelKeepsResults(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		visited := make(chan struct{})
		server := newNode(t, options, 0, nil)
		newNode(t, options, 1, hangOn("2", visited))
		id := server.start(5, 2, 3)
		<-visited
		for range 2 {
			if _, err := server.Cancel(t.Context(), id); err != nil {
				t.Fatal(err)
			}
		}
		server.expect(id, jobs.Cancelled, "completed 1 10", "cancelled 1", "cancelled 0", "cancelled 0", "cancelled 0")
	})
}

func TestStoppedWorkerHandsBackOnlyWhatIsSafeToRepeat(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		visited := make(chan struct{})
		first := newNode(t, options, 2, hangOn("1", visited))
		once, repeatable := first.start(2, 1, 0), first.start(2, 1, 1)
		<-visited
		<-visited
		now, cancel := context.WithCancel(t.Context())
		cancel()
		if err := first.db.Stop(now); err != nil {
			t.Fatal(err)
		}
		second := newNode(t, options, 2, answer)
		second.expect(once, jobs.Completed, "failed 1 interrupted", "completed 1 20")
		second.expect(repeatable, jobs.Completed, "completed 1 10", "completed 1 20")
	})
}

func TestBatchIsCheckedBeforeAnythingIsStored(t *testing.T) {
	n := newNode(t, jobs.Options{File: t.TempDir() + "/spyglass.db"}, 1, answer)
	n.save("return 1")
	start := func(sets []map[string]any) error {
		_, err := n.Start(t.Context(), BatchPlan{Script: "visit", Params: sets, Concurrency: 1})
		return err
	}
	wantFault(t, start(nil), fault.InvalidArgument, "empty")
	wantFault(t, start(countTo(maxBatchItems+1)), fault.TooLarge, "10000")
	wantFault(t, start(append(countTo(2), map[string]any{"n": "three"}, nil)), fault.InvalidArgument, `item 3: parameter "n"`, "2 of 4")
	if n.db.Exists() {
		t.Error("a refused batch reached the database")
	}
}

func TestLargestBatchIsStoredCancelledAndPruned(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		n := newNode(t, options, 0, nil)
		unfinished, id := n.start(1, 1, 0), n.start(maxBatchItems, 4, 0)
		if batch, err := n.Cancel(t.Context(), id); err != nil || batch.Cancelled != maxBatchItems {
			t.Fatalf("got %+v, %v", batch, err)
		}
		for _, step := range []struct {
			before time.Time
			left   int
		}{{time.Now().Add(-time.Hour), 2}, {time.Now().Add(time.Hour), 1}} {
			if err := n.db.Write(t.Context(), func(tx *jobs.Tx) error { return pruneBatches(tx, step.before) }); err != nil {
				t.Fatal(err)
			}
			if left, err := n.List(t.Context(), "", false, 10); err != nil || len(left) != step.left || left[len(left)-1].ID != unfinished {
				t.Errorf("left %+v, %v", left, err)
			}
		}
		for _, gone := range []string{id, "batch-\x00\xff"} {
			_, err := n.Get(t.Context(), gone, 0)
			wantFault(t, err, fault.NotFound)
		}
	})
}

func TestLargeResultsComeInSmallerPages(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		n := newNode(t, options, 3, answer)
		n.save("return 'x'.repeat(600000)")
		batch, err := n.Start(t.Context(), BatchPlan{Script: "visit", Params: countTo(3), Concurrency: 3})
		if err == nil {
			_, err = n.Get(t.Context(), batch.ID, 2*time.Minute)
		}
		if err != nil {
			t.Fatal(err)
		}
		if items, more, err := n.Results(t.Context(), batch.ID, "", 0, 100); err != nil || len(items) != 2 || !more {
			t.Errorf("got %d items, more: %t, %v", len(items), more, err)
		}
	})
}

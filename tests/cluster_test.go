package tests

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"spyglass/api"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/script"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// cluster is PostgreSQL, a server that runs no jobs, and a site that counts its visits and can hold them.
type cluster struct {
	tb       testing.TB
	postgres *jobstest.Postgres
	site     *site.Site
	shared   harness.Settings
	server   *harness.Server

	mu     sync.Mutex
	visits map[int]int
	// While gate is set, a visit tells held and waits for gate to close.
	gate chan struct{}
	held chan struct{}
}

func newCluster(tb testing.TB) *cluster {
	tb.Helper()
	c := &cluster{tb: tb, postgres: jobstest.StartPostgres(tb), site: site.Start(tb), visits: map[int]int{}, held: make(chan struct{}, 100)}
	c.shared = harness.Settings{"DATABASE_URL": c.postgres.URL, "SCRIPTS_DIR": tb.TempDir(), "ALLOW_PRIVATE_NETWORK": "true"}
	c.site.HandleFunc("/item/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		c.mu.Lock()
		c.visits[n]++
		gate := c.gate
		c.mu.Unlock()
		if gate != nil {
			c.held <- struct{}{}
			<-gate
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, site.Shop("Item", fmt.Sprintf(`<p id="item">Item %d</p>`, n)))
	})
	return c
}

func startCluster(tb testing.TB) *cluster {
	tb.Helper()
	c := newCluster(tb)
	c.server = c.start(0, "serve")
	c.saveScript("")
	return c
}

func (c *cluster) saveScript(onThePage string) {
	c.server.Call("script_save", harness.Args{
		"name": "item", "source": "async function run({ url }) { await browser.goto(url); " + onThePage + "; return browser.text('#item') }",
		"parameters": []harness.Args{{"name": "url", "type": "string"}},
	})
}

func (c *cluster) start(concurrency int, args ...string) *harness.Server {
	settings := maps.Clone(c.shared)
	settings["SCRIPT_BATCH_MAX_CONCURRENT"] = strconv.Itoa(concurrency)
	return harness.Start(c.tb, settings, args...)
}

func (c *cluster) startBatch(items, retries int, delay time.Duration) (id any) {
	params := make([]harness.Args, items)
	for i := range params {
		params[i] = harness.Args{"url": fmt.Sprintf("%s/item/%d?delay=%d", c.site.URL, i+1, delay.Milliseconds())}
	}
	return c.server.Call("script_batch_start", harness.Args{"name": "item", "params": params, "concurrency": 100, "retries": retries}).Field("batch_id")
}

// hold returns once count pages are being held.
func (c *cluster) hold(count int, meanwhile func()) (release func()) {
	gate := make(chan struct{})
	c.mu.Lock()
	c.gate = gate
	c.mu.Unlock()
	release = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.gate = nil
		close(gate)
	})
	c.tb.Cleanup(release)
	meanwhile()
	harness.Eventually(c.tb, "pages to be held", func() bool { return len(c.held) >= count })
	return release
}

// until follows a batch through any outage, for as long as it makes progress.
func (c *cluster) until(id any, done func(script.Batch) bool) (batch script.Batch) {
	for reached := false; !reached; {
		before := batch.Ended()
		harness.Eventually(c.tb, "the batch to go on", func() bool {
			time.Sleep(100 * time.Millisecond) // Asking less often leaves the CPU to the workers.
			reply, err := c.server.Try("script_batch_get", harness.Args{"batch_id": id})
			if err != nil {
				return false
			}
			reply.Decode(&batch)
			reached = done(batch)
			return reached || batch.Ended() > before
		})
	}
	return batch
}

func finished(batch script.Batch) bool { return batch.Ended() == batch.Total }

// audit checks that there is one result for each item, in order, and that no page was opened
// except by an attempt that the results record. It counts the items that were interrupted or repeated.
func (c *cluster) audit(id any) (interrupted, repeated int) {
	c.tb.Helper()
	total, n := c.until(id, finished).Total, 0
	c.mu.Lock()
	defer c.mu.Unlock()
	for page := (api.BatchResultsReply{More: true}); page.More; {
		page = api.BatchResultsReply{}
		c.server.Call("script_batch_results", harness.Args{"batch_id": id, "after": n}).Decode(&page)
		for _, item := range page.Items {
			n++
			right := item.Status == jobs.Completed && string(item.Output) == fmt.Sprintf(`"Item %d"`, n)
			if item.Code == fault.Interrupted {
				interrupted++
			} else if !right || item.Number != n {
				c.tb.Errorf("result %d is %+v", n, item)
			}
			if c.visits[n] > 1 {
				repeated++
			}
			if c.visits[n] != item.Attempts {
				c.tb.Errorf("item %d had %d attempts and %d visits", n, item.Attempts, c.visits[n])
			}
		}
	}
	if n != total {
		c.tb.Errorf("%d results for %d items", n, total)
	}
	return interrupted, repeated
}

// surviveFailures kills one of two busy workers a third of the way through a batch, and
// restarts PostgreSQL. Without retries, it returns how long the loss took to show.
func surviveFailures(tb testing.TB, items, retries int) (noticed time.Duration) {
	tb.Helper()
	const concurrency = 2
	c := startCluster(tb)
	doomed, _ := c.start(concurrency, "worker"), c.start(concurrency, "worker")
	id := c.startBatch(items, retries, 0)
	c.until(id, func(batch script.Batch) bool { return batch.Completed >= items/3 })

	release := c.hold(2*concurrency, func() {})
	doomed.Kill()
	killed := time.Now()
	c.postgres.Stop()
	release() // The survivor gets results that it can't store yet.
	c.server.Fails("script_batch_get", harness.Args{"batch_id": id}, "unavailable")
	c.postgres.Start()

	wantInterrupted, wantRepeated := 0, concurrency
	if retries == 0 {
		c.until(id, func(batch script.Batch) bool { return batch.Failed >= concurrency })
		noticed, wantInterrupted, wantRepeated = time.Since(killed), concurrency, 0
	}
	if interrupted, repeated := c.audit(id); interrupted != wantInterrupted || repeated != wantRepeated {
		tb.Errorf("%d interrupted and %d repeated, want %d and %d", interrupted, repeated, wantInterrupted, wantRepeated)
	}
	return noticed
}

func TestBatchSurvivesAKilledWorkerAndADatabaseRestart(t *testing.T) {
	for _, retries := range []int{0, 1} {
		t.Run(fmt.Sprint("retries=", retries), func(t *testing.T) { surviveFailures(t, 30, retries) })
	}
}

func TestClusterStartsAtOnceOnAnEmptyDatabase(t *testing.T) {
	c := newCluster(t)
	harness.Binary(t)
	var other, worker *harness.Server
	var starting sync.WaitGroup
	starting.Go(func() { c.server = c.start(0, "serve") })
	starting.Go(func() { other = c.start(0, "serve") })
	starting.Go(func() { worker = c.start(2, "worker") })
	if starting.Wait(); t.Failed() {
		return
	}
	c.saveScript("")
	other.Call("script_get", harness.Args{"name": "item"})
	id := c.startBatch(2, 0, 0)
	other.Call("script_batch_get", harness.Args{"batch_id": id, "wait_seconds": 100}).Has("2 completed")
	for _, process := range []*harness.Server{c.server, other, worker} {
		harness.Lacks(t, process.Output(), `"level":"error"`, "can't be used")
	}

	harness.Contains(t, harness.Run(t, worker.Settings, "call", "server_health").Stdout, "is up")
	harness.Contains(t, worker.HTTP(http.MethodGet, "/metrics", "").Body, `spyglass_script_runs_total{outcome="success"} 2`)
	worker.Fails("script_list", nil, "not_found", "this is a worker")
}

func TestWorkerThatWouldFailItsJobsDoesNotStart(t *testing.T) {
	database := jobstest.StartPostgres(t).URL
	for want, settings := range map[string]harness.Settings{
		"SPYGLASS_DATABASE_URL":       nil,
		"not a PostgreSQL address":    {"DATABASE_URL": "postgres://me:se/cret@127.0.0.1/db"},
		"SPYGLASS_MAX_SESSIONS":       {"DATABASE_URL": database, "SCRIPT_BATCH_MAX_CONCURRENT": "40"},
		"SPYGLASS_BROWSER_MODE":       {"DATABASE_URL": database, "BROWSER_MODE": "disabled"},
		"SPYGLASS_BROWSER_EXECUTABLE": {"DATABASE_URL": database, "BROWSER_EXECUTABLE": filepath.Join(t.TempDir(), "none")},
	} {
		if outcome := harness.Run(t, settings, "worker"); outcome.ExitCode == 0 || !strings.Contains(outcome.Stderr, want) {
			t.Errorf("want %s, got %+v", want, outcome)
		}
	}
}

func TestStoppingWorkerFinishesWhatItHasAndTakesNoMore(t *testing.T) {
	c := startCluster(t)
	worker := c.start(2, "worker", "--drain=2m")
	var id any
	release := c.hold(2, func() { id = c.startBatch(5, 0, 0) })
	if err := worker.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the worker to begin its stop", func() bool { return strings.Contains(worker.Output(), "taking no more jobs") })
	release()
	if code := worker.Wait(); code != 0 {
		t.Errorf("it exited with %d", code)
	}
	c.server.Call("script_batch_get", harness.Args{"batch_id": id}).Has("2 completed, 0 failed", "3 queued")

	c.start(2, "worker")
	if interrupted, repeated := c.audit(id); interrupted+repeated > 0 {
		t.Errorf("%d interrupted and %d repeated", interrupted, repeated)
	}
}

func TestOnlyJobsNeedTheDatabase(t *testing.T) {
	c := newCluster(t)
	c.postgres.Stop()
	c.server = c.start(1, "serve")
	c.saveScript("")
	page := harness.Args{"url": c.site.URL + "/item/0"}
	c.server.Call("browser_navigate", page).Has("Item 0")
	c.server.Call("fetch_url", page).Has("Item 0")
	c.server.Call("script_run", harness.Args{"name": "item", "params": page}).Has("Item 0")
	refusal := c.server.Fails("script_batch_start", harness.Args{"name": "item", "params": []harness.Args{page}}, "unavailable", "SPYGLASS_DATABASE_URL")
	if refusal.Status != http.StatusServiceUnavailable {
		t.Errorf("the status is %d", refusal.Status)
	}
	harness.Contains(t, c.server.HTTP(http.MethodGet, "/metrics", "").Body, "spyglass_batch_items_unfinished NaN")

	c.postgres.Start()
	c.audit(c.startBatch(2, 0, 0))
}

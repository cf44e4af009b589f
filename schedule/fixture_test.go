package schedule

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/openapi"
)

const (
	testTimeout = time.Minute
	// rarely never comes during a test, which then starts each run itself.
	rarely = "@every 1000h"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(testTimeout):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

// fakeAPI hands each call to the test, and waits for its answer.
type fakeAPI chan apiCall

type apiCall struct {
	operation string
	arguments map[string]any
	abandoned <-chan struct{}
	answer    chan any
}

func (f fakeAPI) Call(ctx context.Context, operation string, arguments map[string]any) (*openapi.Result, error) {
	call := apiCall{operation, arguments, ctx.Done(), make(chan any, 1)}
	f <- call
	select {
	case answer := <-call.answer:
		if problem, ok := answer.(*openapi.Problem); ok {
			return nil, problem
		}
		return &openapi.Result{JSON: []byte(answer.(string))}, nil
	case <-ctx.Done():
		return nil, &openapi.Problem{Code: "cancelled", Detail: "the call was cancelled."}
	}
}

func output(value string) string { return `{"output": ` + value + `}` }

var broken = &openapi.Problem{Code: "script_failed", Detail: "the script failed at line 2: no #price"}

// fixture is a database, an API and a webhook that any number of processes share.
type fixture struct {
	*process
	t        *testing.T
	options  jobs.Options
	api      fakeAPI
	receiver *httptest.Server
	posts    chan received

	mu sync.Mutex
	// respond answers a post. Without it, the receiver takes each.
	respond http.HandlerFunc
}

type received struct {
	message
	path   string
	header http.Header
	body   []byte
}

type process struct {
	*Schedules
	stop func()
}

func onBoth(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	t.Parallel()
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) { test(t, newFixture(t, options)) })
}

func onSQLite(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	return newFixture(t, jobs.Options{File: filepath.Join(t.TempDir(), "spyglass.db")})
}

func newFixture(t *testing.T, options jobs.Options) *fixture {
	f := &fixture{t: t, options: options, api: make(fakeAPI, 1000), posts: make(chan received, 1000)}
	f.receiver = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		post := received{path: r.URL.Path, header: r.Header}
		post.body, _ = io.ReadAll(r.Body)
		_ = json.Unmarshal(post.body, &post.message)
		f.mu.Lock()
		respond := f.respond
		f.mu.Unlock()
		f.posts <- post
		if respond != nil {
			respond(w, r)
		}
	}))
	t.Cleanup(f.receiver.Close)
	f.process = f.start(2)
	return f
}

func (f *fixture) start(concurrency int) *process {
	db, stream := jobstest.New(f.t, f.options), new(activity.Stream)
	schedules := New(Options{
		Concurrency: concurrency, Guard: egress.New(egress.Policy{AllowPrivate: true}, stream),
		CheckRun:    func(context.Context, Definition) error { return nil },
		SecretNames: func(context.Context, string) []string { return nil },
	}, db, f.api, stream)
	db.Start()
	return &process{schedules, func() {
		atOnce, cancel := context.WithCancel(f.t.Context())
		cancel()
		must(f.t, db.Stop(atOnce))
	}}
}

func (f *fixture) restart(concurrency int) {
	f.stop()
	f.process = f.start(concurrency)
}

func (f *fixture) respondWith(respond http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.respond = respond
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// put stores the schedule "job", with the receiver as its webhook unless it has another.
func (f *fixture) put(d Definition) (Schedule, string) {
	f.t.Helper()
	d.Script = "prices"
	if d.Cron == "" {
		d.Cron = rarely
	}
	if d.Webhook == "" {
		d.Webhook = f.receiver.URL + "/hook/s3cr3t"
	}
	schedule, secret, err := f.Put(f.t.Context(), "job", d, "")
	must(f.t, err)
	return schedule, secret
}

func (f *fixture) expect(operation string) apiCall {
	f.t.Helper()
	call := receive(f.t, f.api)
	if call.operation != operation {
		f.t.Fatalf("got a call of %s, want %s", call.operation, operation)
	}
	return call
}

// makeDue stands for the passing of time.
func (f *fixture) makeDue(ago time.Duration) {
	f.t.Helper()
	must(f.t, f.edit(f.t.Context(), "job", func(tx *jobs.Tx, row *scheduleRow) error {
		row.nextAt = toMillis(now().Add(-ago))
		f.runs.Wake(tx)
		return row.save(tx)
	}))
}

// tick has the schedule run once, with this answer from its script.
func (f *fixture) tick(answer any) ScheduledRun {
	f.t.Helper()
	f.makeDue(0)
	call := f.expect("script_run")
	number := f.get().LastRun.Number
	call.answer <- answer
	return f.await(number)
}

func (f *fixture) get() Schedule {
	f.t.Helper()
	schedule, err := f.Get(f.t.Context(), "job")
	must(f.t, err)
	return schedule
}

func (f *fixture) await(number int) ScheduledRun {
	f.t.Helper()
	run, err := f.Run(f.t.Context(), "job", number, testTimeout)
	must(f.t, err)
	return run
}

// count waits until a query's count is right.
func (f *fixture) count(want int, from string) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), testTimeout)
	defer cancel()
	var got int
	err := f.db.Wait(ctx, func(tx *jobs.Tx) (bool, error) {
		err := tx.QueryRow(`SELECT COUNT(*) FROM ` + from).Scan(&got)
		return got == want, err
	})
	if err != nil {
		f.t.Fatalf("%s has %d rows, want %d: %v", from, got, want, err)
	}
}

// settle does at once what the timer would, and checks that this many runs were ever queued.
func (f *fixture) settle(runs int) {
	f.t.Helper()
	_, err := f.releaseRuns(f.t.Context())
	must(f.t, err)
	if last := f.get().LastRun; last.Number != runs {
		f.t.Fatalf("there are %d runs, want %d", last.Number, runs)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
}

func lacks(t *testing.T, value any, unwanted ...string) {
	t.Helper()
	text, _ := encode(value)
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

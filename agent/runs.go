package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/agent/llm"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/openapi"
)

const (
	idPrefix               = "run-"
	defaultSteps           = 40
	defaultAutomationSteps = 50
)

var validID = regexp.MustCompile(`^[\w-]{1,64}$`)

// Options are the budgets of runs, and where their transcripts go.
type Options struct {
	// Model is nil in a process that works on no runs.
	Model *llm.Client
	// MaxSteps is for a request that names none. 0 gives each kind its own default.
	MaxSteps   int
	MaxRuntime time.Duration
	// MaxConcurrent is how many runs this process works on at once. 0 leaves them to others.
	MaxConcurrent int
	// Wait is how long a call waits for its run, unless it says otherwise.
	Wait time.Duration
	// TranscriptDir is empty when none are kept.
	TranscriptDir string
}

// Runs starts and follows runs, whichever process works on them. It is safe for concurrent use.
type Runs struct {
	options Options
	api     Operations
	stream  *activity.Stream
	db      *jobs.DB
	queue   *jobs.Queue
	store   store
}

// New registers runs with a database that has yet to be started.
func New(options Options, db *jobs.DB, api Operations, stream *activity.Stream) *Runs {
	r := &Runs{options: options, api: api, stream: stream, db: db, store: store{process: rand.Text()}}
	kind := jobs.Kind{Name: "run", Migrations: migrations, Work: r.work, Interrupted: r.interrupted, Prune: r.prune}
	if options.Model != nil {
		kind.Concurrency = options.MaxConcurrent
	}
	r.queue = db.Register(kind)
	return r
}

// Options returns what it was made with.
func (r *Runs) Options() Options { return r.options }

// Start checks a request and queues its run.
func (r *Runs) Start(ctx context.Context, request Request) (Run, error) {
	if err := r.check(ctx, request); err != nil {
		return Run{}, err
	}
	id := idPrefix + strings.ToLower(rand.Text()[:12])
	run := Run{
		ID: id, Session: id, Kind: request.Kind, Status: jobs.Queued, Task: request.Task, Login: request.Login, CreatedAt: time.Now(), Notes: []string{},
		MaxSteps: cmp.Or(request.MaxSteps, r.options.MaxSteps, map[Kind]int{Automation: defaultAutomationSteps}[request.Kind], defaultSteps),
	}.masked(r.stream)
	if request.Repair != nil {
		run.Repairs = request.Repair.Name
	}
	return run, r.db.Write(ctx, func(tx *jobs.Tx) error {
		if err := r.store.insert(tx, run, request); err != nil {
			return err
		}
		tx.AfterCommit(func() { r.stream.Publish(changedEvent(&run)) })
		return r.queue.Add(tx, id)
	})
}

func (r *Runs) check(ctx context.Context, request Request) error {
	if strings.TrimSpace(request.Task) == "" {
		return fault.New(fault.InvalidArgument, "the job is empty. Say what to do, or what to find out.")
	}
	if _, err := fenceFor(ctx, r.api, request); err != nil {
		return err
	}
	if len(request.Parameters) > 0 {
		if err := checkScript(ctx, r.api, "function run() {}", declare(request.Parameters, nil)); err != nil {
			return fault.New(fault.InvalidArgument, "%v", err)
		}
	}
	_, err := newGoal(request, &Run{}, r.api, r.stream)
	return err
}

// Get returns a run, and up to limit of its steps after the given one.
func (r *Runs) Get(ctx context.Context, id string, after, limit int) (run Run, steps []Step, err error) {
	if err := r.mayExist(id); err != nil {
		return run, nil, err
	}
	err = r.db.Read(ctx, func(tx *jobs.Tx) (err error) {
		if run, err = r.store.get(tx, id); err == nil {
			steps, err = r.store.steps(tx, id, after, limit)
		}
		return err
	})
	return r.shown(run), steps, err
}

// mayExist rules out a malformed id, which the database might refuse, and avoids creating a database just to look in it.
func (r *Runs) mayExist(id string) error {
	if !validID.MatchString(id) || !r.db.Exists() {
		return unknownRun(id)
	}
	return nil
}

// shown brings a stored run up to date: its clock, and the passwords that were learned since.
func (r *Runs) shown(run Run) Run {
	if run.Status == jobs.Running {
		run.DurationMS = max(run.DurationMS, time.Since(run.StartedAt).Milliseconds())
	}
	run.Task = r.stream.Secrets.Text(run.Task)
	return run
}

// Recent lists the runs in progress, and then the newest, or goes on after one. Of a result it gives at most the start.
func (r *Runs) Recent(ctx context.Context, after string, limit int, results bool) ([]Run, error) {
	runs := []Run{}
	if !r.db.Exists() {
		return runs, nil
	}
	err := r.db.Read(ctx, func(tx *jobs.Tx) (err error) {
		if after == "" {
			runs, err = r.store.recent(tx, limit)
		} else {
			runs, err = r.store.older(tx, after, limit)
		}
		return err
	})
	for i, run := range runs {
		run = r.shown(run)
		answer := ""
		if results {
			answer = line(cmp.Or(run.Answer, gjson.ParseBytes(run.Output).String()), 300)
		}
		run.Task, run.Notes, run.Output, run.Answer = line(run.Task, 300), []string{}, nil, answer
		run.Conflicts, run.Sources, run.Script = nil, nil, nil
		runs[i] = run
	}
	return runs, err
}

// FromNow has [Runs.Wait] report only new steps.
const FromNow = -1

// Wait returns a run when it has ended, or as it is when the timeout passes or ctx ends.
// Meanwhile it reports each step after the given one as progress.
func (r *Runs) Wait(ctx context.Context, id string, after int, timeout time.Duration) (Run, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, err := r.follow(ctx, id, after)
	if fault.CodeOf(err) == fault.Unavailable {
		// The run may well outlast an outage, and its caller needs its id to go on.
		err = fault.New(fault.Unavailable, "%w The run is not lost: its run_id is %s.", err, id)
	}
	return run, err
}

func (r *Runs) follow(ctx context.Context, id string, after int) (Run, error) {
	if after == FromNow {
		run, _, err := r.Get(ctx, id, 0, 0)
		if err != nil {
			return run, err
		}
		after = run.Steps
	}
	for {
		run, steps, err := r.Get(ctx, id, after, maxSteps)
		for _, step := range steps {
			openapi.ReportProgress(ctx, stepLine(step))
			after = step.N
		}
		if err != nil || run.Status.Ended() || ctx.Err() != nil {
			return run, err
		}
		if err := r.awaitChange(ctx, id, after); err != nil && !errors.Is(err, ctx.Err()) {
			return run, err
		}
	}
}

// maxSteps is more than any run has.
const maxSteps = 1 << 20

func (r *Runs) awaitChange(ctx context.Context, id string, after int) error {
	return r.db.Wait(ctx, func(tx *jobs.Tx) (bool, error) {
		status, steps, err := r.store.progress(tx, id)
		return status.Ended() || steps > after, err
	})
}

// Cancel ends a run, and returns once it has stopped or the timeout has passed. A run that had ended stays as it is.
func (r *Runs) Cancel(ctx context.Context, id string, timeout time.Duration) (Run, error) {
	if err := r.mayExist(id); err != nil {
		return Run{}, err
	}
	err := r.db.Write(ctx, func(tx *jobs.Tx) error {
		run, err := r.store.lock(tx, id)
		if err != nil || run.Status.Ended() {
			return err
		}
		if running, err := r.queue.Cancel(tx, id); running || err != nil {
			return err
		}
		return r.interrupted(tx, id, jobs.ErrCancelled)
	})
	if err != nil {
		return Run{}, err
	}
	return r.Wait(ctx, id, FromNow, timeout)
}

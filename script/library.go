package script

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/likeness"
	"spyglass/internal/secret"
	"spyglass/openapi"
	"spyglass/script/sandbox"
)

// Options say where scripts are kept, and what a run may use.
type Options struct {
	Dir string
	// DataDir is where a failed run keeps what its page showed. Without it, nothing is kept.
	DataDir string
	// CacheDir keeps the compiled engine, which otherwise takes most of a second to build.
	CacheDir      string
	MemoryMB      int
	Timeout       time.Duration
	MaxCalls      int
	MaxConcurrent int
	Files         FileRoots
}

// FileRoots are the folders that a parameter of type file may lie in.
type FileRoots interface {
	// Resolve fails unless the path is that of a file inside them.
	Resolve(path string) (string, error)
}

// RunOptions are what the caller of one run chooses. The script has no say in them.
type RunOptions struct {
	// Params are the arguments as they were given, without the script's defaults.
	Params map[string]any
	// Login names the saved login that the run's session starts with.
	Login string
	// Session is one of the caller's to run in, which is left open. Without it the run has a fresh one.
	Session string

	// item is set for a run of a batch.
	item itemKey
}

// Operations is the API, as a script calls it. An [openapi.Client] is one.
type Operations interface {
	Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error)
}

// Result is what a run gave. A failed run has no output.
type Result struct {
	Output   json.RawMessage
	Log      []string
	Warnings []string
	// Files are those that it downloaded or saved, even if it then failed.
	Files    []File
	Duration time.Duration
	// Healed are the steps that went on with another selector's element. Version is the one that keeps those selectors, if one was stored.
	Healed  []Healing
	Version int
	// Elements are what the selectors found, after a success.
	Elements []likeness.Element
}

// maxChecks bounds the syntax checks at once. They have their own turns, so a save never waits for a run.
const maxChecks = 2

// Library keeps scripts and runs them. It is safe for concurrent use. The
// binary must give [sandbox.Program] to child.Dispatch.
type Library struct {
	options      Options
	api          Operations
	events       *activity.Stream
	store        *store
	sandboxes    *sandboxes
	runs, checks semaphore
}

// New starts nothing and touches no file until it is needed.
func New(options Options, api Operations, events *activity.Stream) *Library {
	return &Library{
		options:   options,
		api:       api,
		events:    events,
		store:     &store{dir: options.Dir},
		sandboxes: &sandboxes{setup: sandbox.Setup{CacheDir: options.CacheDir, MemoryMB: options.MemoryMB}},
		runs:      make(semaphore, options.MaxConcurrent),
		checks:    make(semaphore, maxChecks),
	}
}

// Close ends the sandbox that waits for the next run. Runs end with their contexts.
func (l *Library) Close() { l.sandboxes.close() }

// List returns the stored scripts, the damaged ones too.
func (l *Library) List(ctx context.Context) ([]Summary, error) { return l.store.list(ctx) }

// Get returns a stored script.
func (l *Library) Get(ctx context.Context, name string) (Script, error) {
	return l.store.get(ctx, name)
}

// Delete removes a stored script.
func (l *Library) Delete(ctx context.Context, name string) error { return l.store.delete(ctx, name) }

// Save checks a script and stores it as the next version, keeping its run count.
// Without overwrite, a name that is taken is a [fault.Conflict].
func (l *Library) Save(ctx context.Context, script Script, overwrite bool) (Script, error) {
	if err := CheckName(script.Name); err != nil {
		return Script{}, err
	}
	if err := l.Check(ctx, script); err != nil {
		return Script{}, err
	}
	if err := checkDeclaredNumbers(script.Parameters); err != nil {
		return Script{}, err
	}
	return l.store.save(ctx, script, overwrite)
}

// Check looks at a script's syntax and declared parameters, and runs none of it.
func (l *Library) Check(ctx context.Context, script Script) error {
	if err := script.validate(); err != nil {
		return err
	}
	if err := l.checks.take(ctx, l.options.Timeout); err != nil {
		return err
	}
	defer l.checks.release()
	_, err := l.newRun(script).execute(ctx, sandbox.Job{Source: script.Source, CheckOnly: true})
	return err
}

// Replay is [Library.Run] for a stored script. It counts a run that gets its turn.
func (l *Library) Replay(ctx context.Context, name string, options RunOptions) (Result, error) {
	script, err := l.Get(ctx, name)
	if err != nil {
		return Result{}, err
	}
	run, err := l.prepare(ctx, script, options)
	if err != nil {
		return Result{}, err
	}
	if err := l.runs.take(ctx, l.options.Timeout); err != nil {
		return Result{}, err
	}
	run.isStored = true
	// Counting writes to the disk, so it runs beside the script and holds up no other run.
	var counting sync.WaitGroup
	defer counting.Wait()
	counting.Go(func() { l.countRuns(ctx, name, 1) })
	defer l.runs.release()
	return run.start(ctx)
}

// countRuns only warns when it fails, so that scripts in a read-only folder still run.
func (l *Library) countRuns(ctx context.Context, name string, runs int) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := l.store.countRuns(ctx, name, runs); err != nil {
		l.events.Publish(activity.Event{
			Level: slog.LevelWarn, Component: activity.Script, Message: "run not counted",
			Fields: map[string]any{"name": name, "error": err.Error()},
		})
	}
}

// Run runs a script, stored or not, in a fresh session. Past MaxConcurrent it
// waits its turn. When the script fails, the error is a [*RunError], and the result still has its log, files and duration.
func (l *Library) Run(ctx context.Context, script Script, options RunOptions) (Result, error) {
	if err := script.validate(); err != nil {
		return Result{}, err
	}
	run, err := l.prepare(ctx, script, options)
	if err != nil {
		return Result{}, err
	}
	if err := l.runs.take(ctx, l.options.Timeout); err != nil {
		return Result{}, err
	}
	defer l.runs.release()
	return run.start(ctx)
}

// prepare checks all that the caller gave, and starts nothing.
func (l *Library) prepare(ctx context.Context, script Script, options RunOptions) (r *run, err error) {
	r = l.newRun(script)
	r.item = options.item
	if r.given = options.Params; options.Session != "" {
		r.caller.Session, r.isGuest = options.Session, true
	}
	if r.params, err = script.Bind(options.Params); err != nil {
		return nil, err
	}
	r.findSecrets()
	if r.caller.Uploads, err = l.uploads(ctx, script, options.Params, r.params); err != nil {
		return nil, err
	}
	r.login = openapi.Login{API: l.api, Name: options.Login, Session: r.caller.Session}
	return r, asFault(r.login.Check(ctx))
}

// findSecrets has the log hide them too. A call is logged when it ends, and so after this.
func (r *run) findSecrets() {
	r.secrets = secret.InParams(r.params, r.script.SecretNames(), &r.events.Secrets)
	r.secrets.HideIn(&r.events.Secrets)
}

// runNow is [Library.Run] for a caller that bounds its own runs, and so takes no turn.
func (l *Library) runNow(ctx context.Context, script Script, options RunOptions) (Result, error) {
	run, err := l.prepare(ctx, script, options)
	if err != nil {
		return Result{}, err
	}
	run.isStored = true
	return run.start(ctx)
}

func (r *run) start(ctx context.Context) (Result, error) {
	started := time.Now()
	r.tracker = r.newTracker()
	output, err := r.execute(ctx, sandbox.Job{Source: r.script.Source, Params: r.params})
	result := Result{Output: output, Log: r.log.last(keptLogLines), Warnings: r.warnings, Files: r.files, Duration: time.Since(started)}
	if result.Healed = r.tracker.Healed(); err == nil {
		result.Elements, result.Version = r.keepElements(ctx)
	}
	r.secrets.Apply(&result.Warnings)
	r.keepOutcome(ctx, result, err)
	r.publishEnd(result, err)
	return result, err
}

func (r *run) publishEnd(result Result, err error) {
	event := activity.Event{
		Component: activity.Script, Kind: activity.ScriptEnded, Message: "script ended", Session: r.caller.Session,
		Fields: map[string]any{"name": r.caller.Name, "success": err == nil, "duration_ms": result.Duration.Milliseconds()},
	}
	if r.item.batch != "" {
		event.Fields["batch_id"], event.Fields["item"] = r.item.batch, r.item.number
	}
	if err != nil {
		// The later lines quote the page and the script's log.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		event.Level, event.Fields["code"], event.Fields["error"] = slog.LevelWarn, fault.CodeOf(err), r.secrets.Hide(cause)
	}
	r.events.Publish(event)
}

// semaphore bounds how many scripts run, or are checked, at once.
type semaphore chan struct{}

func (s semaphore) take(ctx context.Context, timeout time.Duration) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return cancelled(ctx)
	case <-time.After(timeout):
		return fault.New(fault.Busy, "other scripts held every turn for %s. Try again, or raise SPYGLASS_SCRIPT_MAX_CONCURRENT.", timeout)
	}
}

func (s semaphore) release() { <-s }

func cancelled(ctx context.Context) error {
	return fault.New(fault.Cancelled, "the script was stopped: %w.", context.Cause(ctx))
}

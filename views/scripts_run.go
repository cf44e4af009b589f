package views

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"spyglass/internal/secret"
	"spyglass/openapi"
)

// formRunsKept bounds the memory of results, each of which may be a megabyte.
const formRunsKept = 32

// formRun is a run that a script's form started. It is no batch of one, which would store its passwords.
type formRun struct {
	// params have their passwords hidden.
	params         json.RawMessage
	login          string
	version        int
	started, ended time.Time
	stopped        bool
	result
	stop context.CancelFunc
}

func (f formRun) running() bool { return !f.started.IsZero() && f.ended.IsZero() }

// formRuns holds each script's latest, so that it outlives the page that started it.
type formRuns struct {
	mu       sync.Mutex
	byScript map[string]formRun
	running  sync.WaitGroup
}

func (f *formRuns) latest(script string) formRun {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byScript[script]
}

func (f *formRuns) start(script string, run formRun, work func() formRun) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byScript[script].running() {
		return errors.New("it is running already. Wait for its end, or stop it")
	}
	if f.byScript == nil {
		f.byScript = map[string]formRun{}
	}
	oldestFirst := slices.SortedFunc(maps.Keys(f.byScript), func(a, b string) int { return f.byScript[a].started.Compare(f.byScript[b].started) })
	for _, name := range oldestFirst {
		if len(f.byScript) >= formRunsKept && !f.byScript[name].running() {
			delete(f.byScript, name)
		}
	}
	f.byScript[script] = run
	f.running.Go(func() {
		ended := work()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.byScript[script] = ended
	})
	return nil
}

func (f *formRuns) stopAll() {
	f.mu.Lock()
	for _, run := range f.byScript {
		run.stop()
	}
	f.mu.Unlock()
	f.running.Wait()
}

func (d *Dashboard) startScript(r *http.Request) (outcome, error) {
	name, params := r.PathValue("name"), formParams(r)
	saved, err := call[script](d, r, "script_get", args{"name": name})
	if err != nil {
		return outcome{}, err
	}
	var passwords []string
	for _, p := range saved.Parameters {
		if p.isSecret() {
			passwords = append(passwords, p.Name)
		}
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(r.Context()))
	run := formRun{login: r.FormValue("login"), version: saved.Version, started: time.Now(), stop: stop}
	secrets := secret.InParams(params, passwords, nil)
	run.params, _ = json.Marshal(secrets.Shown) // They are texts.
	detached := r.WithContext(ctx)
	err = d.runs.start(name, run, func() formRun {
		defer stop()
		ended := run
		var err error
		ended.result, err = call[result](d, detached, "script_run", args{"name": name, "params": params, "login": run.login})
		ended.Output = secrets.HideInJSON(ended.Output) // Every window is shown it.
		if problem, ok := errors.AsType[*openapi.Problem](err); ok {
			ended.Failure = problem.Script
		}
		if ended.ended, ended.stopped = time.Now(), err != nil && ctx.Err() != nil; err != nil && !ended.stopped {
			ended.Error = err.Error()
		}
		return ended
	})
	if err != nil {
		stop()
	}
	return outcome{}, err
}

func (d *Dashboard) stopScript(r *http.Request) (outcome, error) {
	run := d.runs.latest(r.PathValue("name"))
	if !run.running() {
		return outcome{}, errors.New("nothing was stopped: the run had ended")
	}
	run.stop()
	return outcome{}, nil
}

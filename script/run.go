package script

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/internal/likeness"
	"spyglass/internal/replystyle"
	"spyglass/internal/secret"
	"spyglass/openapi"
	"spyglass/script/sandbox"
)

const (
	maxOutputBytes = 1 << 20
	// cleanupTimeout bounds what is still done for a run whose caller has gone.
	cleanupTimeout = 10 * time.Second
)

var errOutOfTime = errors.New("out of time")

// run is the server's side of one sandbox. It holds the script to its limits.
type run struct {
	*Library
	login  openapi.Login
	script Script
	params map[string]any
	// secrets are those among the params.
	secrets  *secret.Params
	files    []File
	caller   openapi.Caller
	log      runLog
	warnings warnings
	calls    int
	tracker  *likeness.Tracker
	// isStored is set when the script is the folder's, which a successful run may improve.
	isStored bool
	item     itemKey
	// isGuest is set when its session is its caller's.
	isGuest bool
	// given are the params without their defaults.
	given      map[string]any
	failedPage failedPage
	// expired says that the run's login no longer works, if it doesn't.
	expired string
	// latest is the call in progress, or else the one before.
	latest *sandbox.Call
}

func (l *Library) newRun(script Script) *run {
	return &run{Library: l, script: script, secrets: new(secret.Params), tracker: likeness.NewTracker(nil, nil, false), caller: openapi.Caller{
		Kind:    openapi.ByScript,
		Name:    cmp.Or(script.Name, "(trial)"),
		Session: "script-" + strings.ToLower(rand.Text()[:12]),
		Replies: replystyle.Quiet,
	}}
}

// execute leaves neither its process nor its session behind.
func (r *run) execute(ctx context.Context, job sandbox.Job) (json.RawMessage, error) {
	process, err := r.sandboxes.take()
	if err != nil {
		return nil, err
	}
	r.sandboxes.restock() // It gets ready while this run waits for its pages.
	ctx = r.script.fenced(openapi.WithCaller(ctx, r.caller))
	defer r.closeSession(ctx)

	limited, cancel := context.WithTimeoutCause(ctx, r.options.Timeout, errOutOfTime)
	defer cancel()
	context.AfterFunc(limited, process.Close)
	if err := r.login.Start(limited); err != nil {
		process.Close()
		return nil, asFault(err)
	}
	output, err := r.exchange(limited, process, job)
	process.Close()
	if deadline, _ := limited.Deadline(); err == nil {
		err = r.checkFinished(ctx, time.Until(deadline))
	} else if ctx.Err() == nil && limited.Err() != nil {
		err = r.pastLimit(fault.Timeout, "it ran longer than %s. Look for an endless loop, or raise SPYGLASS_SCRIPT_TIMEOUT_MS.", r.options.Timeout)
	}
	if ctx.Err() == nil {
		err = r.endLogin(ctx, err)
	}

	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, cancelled(ctx)
	}
	stopped, ok := errors.AsType[*failure](err)
	if !ok {
		stopped = &failure{code: fault.Unavailable, message: "its sandbox ended: " + err.Error()}
	}
	if job.CheckOnly && stopped.code == fault.ScriptFailed {
		return nil, stopped.refusal(r.script)
	}
	return nil, r.report(ctx, stopped)
}

func (r *run) exchange(ctx context.Context, process *child.Process, job sandbox.Job) (json.RawMessage, error) {
	if err := process.Send(job); err != nil {
		return nil, err
	}
	for {
		var message sandbox.Message
		if err := process.Receive(&message); err != nil {
			return nil, err
		}
		switch {
		case message.Log != nil:
			r.write(*message.Log)
		case message.Call != nil:
			if err := r.relay(ctx, process, message.Call); err != nil {
				return nil, err
			}
		case message.Failure != nil:
			return nil, thrown(message.Failure)
		case len(message.Output) > maxOutputBytes:
			return nil, &failure{code: fault.TooLarge, message: fmt.Sprintf(
				"its output is %d KB, and the limit is %d KB. Return less.", (len(message.Output)+1023)>>10, maxOutputBytes>>10)}
		default:
			return message.Output, nil
		}
	}
}

func (r *run) relay(ctx context.Context, process *child.Process, call *sandbox.Call) error {
	r.latest = call
	if r.calls++; r.calls > r.options.MaxCalls {
		return r.pastLimit(fault.ScriptFailed,
			"it made more than %d browser calls. Look for an endless loop, or raise SPYGLASS_SCRIPT_MAX_CALLS.", r.options.MaxCalls)
	}
	r.tracker.SetLine(lineIn(call.Stack))
	result, err := r.api.Call(likeness.WithTracker(ctx, r.tracker), call.Operation, call.Arguments)
	if ctx.Err() != nil {
		return ctx.Err() // A script must not catch this and carry on.
	}
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return process.Send(sandbox.Answer{Code: problem.Code, Detail: problem.Detail})
	}
	if err != nil {
		return err
	}
	if result.JSON == nil {
		return process.Send(sandbox.Answer{Code: string(fault.InvalidArgument),
			Detail: fmt.Sprintf("%s replies with %s, and a script can read only JSON.", call.Operation, result.MediaType)})
	}
	r.warnings.add(call, result.JSON)
	return process.Send(sandbox.Answer{Reply: result.JSON})
}

// pastLimit points at the latest call: the nearest known place to where the script was.
func (r *run) pastLimit(code fault.Code, format string, limit any) error {
	stopped := &failure{code: code, message: fmt.Sprintf(format, limit)}
	if r.latest != nil {
		stopped.message += fmt.Sprintf("\nIts latest call was %s, at line %d.", r.latest.Written, lineIn(r.latest.Stack))
	}
	return stopped
}

func (r *run) write(line string) {
	line = r.log.add(r.secrets.Hide(line))
	if r.log.total <= publishedLogLines {
		r.events.Publish(activity.Event{
			Level: slog.LevelDebug, Component: activity.Script, Message: line, Session: r.caller.Session,
			Fields: map[string]any{"name": r.caller.Name},
		})
	}
}

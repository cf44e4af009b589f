package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/openapi"
)

// startInBackground starts a server that outlives this process, with the same settings, and waits until the folder has one.
func startInBackground(ctx context.Context, settings *config.Config, flags config.Flags, idle time.Duration) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	variables, err := settings.Variables(flags)
	if err != nil {
		return err
	}
	var said bytes.Buffer
	command := exec.CommandContext(context.WithoutCancel(ctx), executable, "serve", "--until-idle="+idle.String())
	command.Env, command.Stderr, command.SysProcAttr = os.Environ(), &said, detached()
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf(`no server is running, and none could be started: %w. Run "spyglass serve"`, err)
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()
	for {
		select {
		case err := <-exited:
			if err != nil {
				return fmt.Errorf("no server is running, and one did not start: %s", cmp.Or(strings.TrimPrefix(strings.TrimSpace(said.String()), "spyglass: "), err.Error()))
			}
			return nil // Another got there first.
		case <-time.After(5 * time.Millisecond):
		}
		if _, err := datadir.Find(ctx, settings.DataDir); !errors.Is(err, datadir.ErrNoServer) || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}

// serveUntilIdle is that server. It does nothing if the folder has one by now.
func serveUntilIdle(ctx context.Context, settings *config.Config, idle time.Duration) error {
	// Its standard error closes with the command that started it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	lease, _, err := claim(ctx, settings)
	if lease == nil {
		return err
	}
	var inProgress, ended atomic.Int64
	s, err := startUnasked(ctx, *settings, new(activity.Stream), lease, true, func(s *server) {
		s.http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			inProgress.Add(1)
			defer inProgress.Add(-1)
			defer ended.Add(1)
			s.api.ServeHTTP(w, r)
		})
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		const looks = 10
		for quiet, seen := 0, int64(0); quiet < looks && ctx.Err() == nil; quiet++ {
			time.Sleep(idle / looks)
			if now := ended.Load(); now != seen || inProgress.Load() > 0 || hasWork(ctx, s.client) {
				quiet, seen = -1, now
			}
		}
	}()
	return s.wait(ctx)
}

// hasWork reports whether something goes on with no caller: a run, a batch, a script or a schedule.
func hasWork(ctx context.Context, client *openapi.Client) bool {
	ctx = openapi.WithCaller(ctx, openapi.Caller{Kind: openapi.ByDashboard}) // Its reads stay out of the log.
	finds := func(operation string, arguments map[string]any, paths ...string) bool {
		reply, err := client.Call(ctx, operation, arguments)
		if errors.Is(err, openapi.ErrOff) {
			return false
		}
		// A list that fails, as when the database is busy, may have work in it.
		return err != nil || slices.ContainsFunc(paths, func(path string) bool { return gjson.GetBytes(reply.JSON, path).Exists() })
	}
	return finds("script_batch_list", map[string]any{"unfinished": true}, "batches.0") ||
		finds("schedule_list", map[string]any{"limit": 200}, "schedules.#(paused==false)", `schedules.#(last_run.status=="running")`, "schedules.199") ||
		finds("agent_status", nil, `runs.#(status=="running")`, `runs.#(status=="queued")`) ||
		finds("browser_session_list", nil, `sessions.#(name%"script-*")`)
}

type stopCommand struct{}

func (stopCommand) Run(ctx context.Context, settings *config.Config) error {
	address, err := datadir.Find(ctx, settings.DataDir)
	if errors.Is(err, datadir.ErrNoServer) {
		fmt.Println("No server is running. Nothing was stopped.")
		return nil
	} else if err != nil {
		return err
	}
	process, err := os.FindProcess(address.PID)
	if err == nil {
		err = terminate(process)
	}
	if err != nil {
		return fmt.Errorf("process %d, which serves %s, could not be stopped: %w", address.PID, settings.DataDir, err)
	}
	// It takes its address back as it begins to stop, and gives up its lease when it has.
	for now := address; err == nil && now != nil && now.PID == address.PID; time.Sleep(10 * time.Millisecond) {
		var lease *datadir.Lease
		if lease, now, err = datadir.Claim(ctx, settings.DataDir); lease != nil {
			lease.Release()
		}
		err = cmp.Or(err, ctx.Err())
	}
	if err == nil {
		fmt.Printf("Stopped the server of %s.\n", settings.DataDir)
	}
	return err
}

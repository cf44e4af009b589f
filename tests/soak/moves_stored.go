//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/tests/harness"
)

// The moves in this file leave something behind: a recording, a login, a route, a trace or a schedule.

var (
	stepNumber = regexp.MustCompile(`(?m)^(\d+)\. navigate `)
	tracePath  = regexp.MustCompile(`to (\S+\.har)`)
)

// record does a job from its first page, and replays it with another value.
func (w *worker) record(ctx context.Context) error {
	typed, replayed := "first "+strconv.Itoa(1e6+w.random.IntN(1e6)), w.note()
	if err := w.navigate(ctx); err != nil {
		return err
	}
	if err := w.call(ctx, "browser_fill", harness.Args{"selector": "#note", "value": typed}, "Noted "+typed); err != nil {
		return err
	}
	if err := w.call(ctx, "browser_get_text", harness.Args{"selector": "#out"}, typed); err != nil {
		return err
	}
	steps, code := w.overREST().send(ctx, "browser_steps", harness.Args{"session": w.session, "max_chars": 2_000_000})
	opened := stepNumber.FindAllStringSubmatch(steps, -1)
	if code != "" || len(opened) == 0 {
		return &failure{"browser_steps", wrongReply, steps}
	}
	name := w.mark + "-recorded"
	if err := w.call(ctx, "script_record", harness.Args{
		"session": w.session, "name": name, "from_step": opened[len(opened)-1][1], "parameters": harness.Args{"note": typed}, "overwrite": true,
	}, "Saved "+name); err != nil {
		return err
	}
	return w.call(ctx, "script_run", harness.Args{"name": name, "params": harness.Args{"note": replayed}}, "Noted "+replayed)
}

// login has a script start with the session's cookie, which the page then shows.
func (w *worker) login(ctx context.Context) error {
	if err := w.call(ctx, "login_save", harness.Args{"session": w.session, "name": w.mark}, w.mark); err != nil {
		return err
	}
	w.hasLogin = true
	if err := w.saveReader(ctx); err != nil {
		return err
	}
	return w.call(ctx, "script_run", harness.Args{"name": w.mark + "-reader", "login": w.mark}, "Last here: "+w.mark)
}

func (w *worker) saveReader(ctx context.Context) error {
	source := "async function run() { await browser.goto(" + strconv.Quote(w.page()) + "); return browser.text('text=This is the page') }"
	return w.call(ctx, "script_save", harness.Args{"name": w.mark + "-reader", "source": source})
}

// route mocks an address that every worker mocks, with its own mark.
func (w *worker) route(ctx context.Context) error {
	note := w.note()
	if err := w.call(ctx, "browser_route", harness.Args{"url": "/soak-api", "body": note, "times": 1}); err != nil {
		return err
	}
	err := w.call(ctx, "browser_evaluate", harness.Args{"expression": "fetch('/soak-api').then(reply => reply.text())"}, note)
	if err != nil {
		w.send(ctx, "browser_route", harness.Args{"session": w.session, "remove": true}) // It would answer the next one.
	}
	return err
}

func (w *worker) trace(ctx context.Context) error {
	if err := w.call(ctx, "browser_trace", harness.Args{"action": "start"}); err != nil {
		return err
	}
	opened := w.navigate(ctx)
	saved, code := w.send(ctx, "browser_trace", harness.Args{"session": w.session, "action": "stop"})
	path := tracePath.FindStringSubmatch(saved)
	if path != nil {
		defer os.Remove(path[1])
	}
	switch {
	case opened != nil:
		return opened
	case code != "":
		return &failure{"browser_trace", code, saved}
	case path == nil:
		return &failure{"browser_trace", wrongReply, saved}
	}
	har, _ := os.ReadFile(path[1])
	if !strings.Contains(string(har), w.page()) || w.showsAnothers(string(har)) {
		return &failure{"browser_trace", wrongReply, saved + "\n" + string(har)}
	}
	return nil
}

func (w *worker) schedule(ctx context.Context) error {
	if err := w.saveReader(ctx); err != nil {
		return err
	}
	rest := w.overREST()
	if err := rest.call(ctx, "schedule_save", harness.Args{"name": w.mark, "script": w.mark + "-reader", "cron": "@every 10m"}); err != nil {
		return err
	}
	w.hasSchedule = true
	ran, err := w.server.Client.Call(ctx, "schedule_run", harness.Args{"name": w.mark, "wait_seconds": 110})
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Code == string(fault.Conflict) {
		return nil // Its own time has come.
	} else if ok {
		return &failure{"schedule_run", problem.Code, problem.Detail}
	}
	if code := gjson.GetBytes(ran.JSON, "code").Str; code != "" {
		return &failure{"schedule_run", code, ran.Text}
	}
	if !strings.Contains(gjson.GetBytes(ran.JSON, "output").Str, "the page of "+w.mark) {
		return &failure{"schedule_run", wrongReply, ran.Text}
	}
	return nil
}

// overREST is for what is no tool, or no tool's argument.
func (w *worker) overREST() *worker {
	rest := *w
	rest.mcp = nil
	return &rest
}

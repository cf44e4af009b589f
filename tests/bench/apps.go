//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"spyglass/tests/apps"
	"spyglass/tests/driver"
	"spyglass/tests/harness"
	"spyglass/tests/process"
)

// scope is a [harness.T] whose clean-ups can be run early.
type scope struct {
	harness.T
	cleanups []func()
}

func (s *scope) Cleanup(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *scope) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

// apps gives each server its own copy of each application, and each job a new server.
func (b *bench) apps(t harness.T) (trials []trial[job]) {
	for _, app := range apps.All {
		app.Jobs = slices.DeleteFunc(slices.Clone(app.Jobs), func(j apps.Job) bool { return !b.only.MatchString(app.Name + "/" + j.Name) })
		if len(app.Jobs) > 0 {
			trials = append(trials, func(ctx context.Context, s server) ([]job, error) { return b.playApp(ctx, t, s, app) })
		}
	}
	return trials
}

func (b *bench) playApp(ctx context.Context, t harness.T, s server, app apps.App) (jobs []job, err error) {
	running := &scope{T: t}
	t.Cleanup(running.end) // A fatal error runs no deferred call.
	site := app.Start(running)
	defer running.end()
	b.launch.spared = process.Descendants(os.Getpid())
	defer func() { b.launch.spared = nil }()
	for _, j := range app.Jobs {
		err := b.warm(ctx, s, func(player *driver.Player) error {
			measured := app.Measure(t, apps.Contender{Session: player.Session, Peer: s.peer, Files: player.Files}, site, j)
			jobs = append(jobs, b.appJob(app.Name+"/"+j.Name, measured))
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func (b *bench) appJob(name string, m apps.Measure) job {
	done := job{Name: name, MS: m.Time.Milliseconds(), FalseSuccess: m.FalseSuccess}
	if m.Problem != nil {
		done.Problem = fmt.Sprintf("%.200s", strings.Join(strings.Fields(m.Problem.Error()), " "))
	}
	for _, call := range m.Calls {
		if done.text += call.Raw + "\n"; !call.Free {
			done.Calls++
		}
	}
	if b.verbose {
		fmt.Fprintf(os.Stderr, "=== %s %s\n%s", name, done.Problem, apps.Transcript(m.Calls))
	}
	return done
}

// printApps also compares with each peer on the jobs that both did, since few are done by all.
func printApps(suite string, columns []column[job]) {
	printJobs(suite, columns)
	fmt.Println()
	printRow("false successes", each(columns, func(c column[job]) string {
		return fmt.Sprint(len(slices.DeleteFunc(slices.Clone(c.Rows), func(j job) bool { return !j.FalseSuccess })))
	}))
	if !hasRatio(columns) {
		return
	}
	for _, figure := range jobFigures {
		printRow(figure.unit+", ours over theirs where both pass", each(columns, func(c column[job]) string {
			both := passedByAll([]column[job]{columns[0], c})
			return fmt.Sprintf("%.2f", columns[0].mean(both, figure.of)/c.mean(both, figure.of))
		}))
	}
}

//go:build apps && linux

package apps

import (
	"cmp"
	"errors"
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"spyglass/tests/harness"
)

var transcript = flag.Bool("transcript", false, "print every call and reply of each job")

func TestApps(t *testing.T) {
	for _, app := range All {
		t.Run(app.Name, func(t *testing.T) { playAndReplay(t, app, app.Start, (*testing.T).Fatal) })
	}
}

// TestUpgrades records on an earlier major version, and replays on today's. A script may fail there, but never in silence.
func TestUpgrades(t *testing.T) {
	for _, app := range All {
		if app.StartEarlier != nil {
			app.Jobs = slices.DeleteFunc(slices.Clone(app.Jobs), func(job Job) bool { return job.Recent })
			t.Run(app.Name, func(t *testing.T) { playAndReplay(t, app, app.StartEarlier, (*testing.T).Log) })
		}
	}
}

func playAndReplay(t *testing.T, app App, start func(harness.T) *Site, onFailure func(*testing.T, ...any)) {
	site, server := start(t), StartSpyglass(t)
	for _, job := range app.Jobs {
		t.Run(job.Name, func(t *testing.T) { play(t, server, site, app, job) })
	}
	other := app.Start(t)
	app.SaveLogin(t, server, other)
	for _, job := range app.Jobs {
		t.Run(job.Name+"-replayed", func(t *testing.T) {
			text, err := app.Rerun(t, server.For(t), other, job)
			if t.Logf("%.1000s", text); err != nil {
				onFailure(t, err)
			}
		})
	}
}

func play(t *testing.T, server *harness.Server, site *Site, app App, job Job) {
	outcome := Outcome{Site: site, Downloads: filepath.Join(server.DataDir, "downloads")}
	if job.Check(outcome, job.Params) == nil {
		t.Fatal("the check passes before the job is played")
	}
	p, first, played := NewPlayer(t, server, site), 0, false
	defer func() {
		if !played {
			// An error may be as untrue as a success.
			t.Logf("the application says: %v", cmp.Or(job.Check(outcome, job.Params), errors.New("the job is done")))
		}
		calls := p.Calls[first:]
		t.Logf("%d calls, %d characters", len(calls), Characters(calls))
		switch {
		case *transcript:
			t.Logf("\n%s", Transcript(calls))
		case t.Failed():
			t.Logf("it ended with:\n%.4000s", Transcript(calls[max(0, len(calls)-2):]))
		}
	}()
	if app.SignIn != nil && !job.SignedOut {
		app.SignIn(p)
		first = len(p.Calls)
	}
	job.Play(p, job.Params)
	played, outcome.Answer = true, p.Answer
	job.Verify(t, outcome, job.Params)
	t.Log(app.Record(server.For(t), p, job))
}

//go:build linux

package apps

import (
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/harness"
)

// restAfterSignIn lets its page load for a server that replies before that.
const restAfterSignIn = time.Second

// Contender is a server that is measured on a job.
type Contender struct {
	Session *mcp.ClientSession
	// Peer is nil for Spyglass.
	Peer func(*Player) Peer
	// Files is the folder that it may upload from, and somewhere in which its downloads land.
	Files string
}

// Measure is what came of a job, without the sign-in before it.
type Measure struct {
	Calls []Call
	Time  time.Duration
	// Problem is why the job isn't done. FalseSuccess is set if nothing in the replies had said so.
	Problem      error
	FalseSuccess bool
}

// Measure plays a job, and asks the application whether it is done. A job whose last call failed may be done all the same.
func (a App) Measure(t harness.T, c Contender, site *Site, job Job) (m Measure) {
	p := &Player{URL: site.URL, session: "default", client: c.Session, files: c.Files}
	if c.Peer != nil {
		p.peer = c.Peer(p)
	}
	if a.SignIn != nil && !job.SignedOut {
		if err := attempt(t, p, a.SignIn); err != nil {
			return Measure{Calls: p.Calls, Problem: fmt.Errorf("signing in: %w", err)}
		}
		time.Sleep(restAfterSignIn)
	}
	first, start := len(p.Calls), time.Now()
	stopped := attempt(t, p, func(p *Player) { job.Play(p, job.Params) })
	m.Time, m.Calls = time.Since(start), p.Calls[first:]
	for _, guess := range p.guesses {
		if job.Check(Outcome{Site: site, Answer: guess}, job.Params) == nil {
			p.Answer = guess
		}
	}
	// A server may reply before the application has done the job, and the time runs until it has.
	check, isDone := job.Check, true
	job.Check = func(o Outcome, in Params) error {
		if !isDone {
			m.Time = time.Since(start)
		}
		err := check(o, in)
		isDone = err == nil
		return err
	}
	undone := attempt(t, p, func(p *Player) {
		job.Verify(p.t, Outcome{Site: site, Downloads: c.Files, Answer: p.Answer}, job.Params)
	})
	if m.Problem, m.FalseSuccess = undone, undone != nil && stopped == nil; undone != nil && stopped != nil {
		m.Problem = stopped
	}
	return m
}

// stopper ends a play, and not the whole benchmark.
type stopper struct{ harness.T }

type stop struct{ error }

func (stopper) Fatalf(format string, args ...any) { panic(stop{fmt.Errorf(format, args...)}) }

func attempt(t harness.T, p *Player, play func(*Player)) (err error) {
	defer func() {
		value := recover()
		if stopped, ok := value.(stop); ok {
			err = stopped.error
		} else if value != nil {
			panic(value)
		}
	}()
	p.t = stopper{t}
	play(p)
	return nil
}

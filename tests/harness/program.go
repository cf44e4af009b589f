package harness

import (
	"context"
	"fmt"
	"os"
	"os/signal"
)

// Main runs a program that is no test with a [T] of its own, cleans up after it, and exits.
func Main(run func(T)) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	p := &program{ctx: ctx, cleanups: []func(){stop}}
	run(p)
	p.exit(0)
}

type program struct {
	ctx      context.Context
	failed   bool
	cleanups []func()
}

func (p *program) Helper() {}

func (p *program) Failed() bool { return p.failed }

func (p *program) Context() context.Context { return p.ctx }

func (p *program) Cleanup(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }

func (p *program) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (p *program) Fatalf(format string, args ...any) {
	p.failed = true
	p.Logf(format, args...)
	p.exit(1)
}

func (p *program) TempDir() string {
	dir, err := os.MkdirTemp("", "spyglass")
	if err != nil {
		p.Fatalf("%v", err)
	}
	p.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (p *program) exit(code int) {
	// A cleanup that fails calls exit again, which must run the rest.
	for len(p.cleanups) > 0 {
		last := len(p.cleanups) - 1
		cleanup := p.cleanups[last]
		p.cleanups = p.cleanups[:last]
		cleanup()
	}
	os.Exit(code)
}

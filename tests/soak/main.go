//go:build linux

// Soak wears a server out on loopback. Many sessions work at once while
// renderers and browsers are killed, clients hang up and the dashboard comes
// and goes. It fails on a hang, a reply from the wrong session, an error that
// no kill explains, anything stored that was lost, or anything that leaked.
//
// With GOFLAGS=-race the server runs under the race detector.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"spyglass/tests/harness"
	"spyglass/tests/process"
	"spyglass/tests/site"
)

var (
	sessions   = flag.Int("sessions", 16, "sessions at work at once")
	operations = flag.Int64("operations", 20_000, "operations in all")
	killEvery  = flag.Int64("kill-every", 500, "operations between kills; 0 for none")
	seed       = flag.Uint64("seed", 1, "seeds each session's choice of operations")
	skip       = flag.String("skip", "", "moves to leave out, such as screenshot,script, to narrow a fault down")
	flat       = flag.Bool("flat", false, "instead, check that 1,000 navigations and 200 sessions leave nothing behind")
	limit      = flag.Duration("limit", time.Hour, "the longest that the work may take")
)

type soak struct {
	t      harness.T
	server *harness.Server
	site   *site.Site

	done  atomic.Int64
	chaos chaos

	mu     sync.Mutex
	faults map[string]*finding
	// excused counts the errors that followed a kill, by code.
	excused map[string]int
}

// finding is one kind of thing that went wrong.
type finding struct {
	count int
	first string
}

func main() {
	flag.Parse()
	harness.Main(func(t harness.T) {
		if *sessions < 1 || flag.NArg() > 0 {
			t.Fatalf("soak takes only flags, and one session or more. See -help")
		}
		moves = slices.DeleteFunc(moves, func(m move) bool { return slices.Contains(strings.Split(*skip, ","), m.name) })
		// A browser that outlives the one that started it must still be counted, and ended.
		if err := process.AdoptOrphans(); err != nil {
			t.Fatalf("%v", err)
		}
		t.Cleanup(process.EndDescendants)
		s := &soak{t: t, site: site.Start(t), faults: map[string]*finding{}, excused: map[string]int{}}
		s.site.HandleFunc("/soak/{owner}", servePage)
		s.server = harness.Start(t, harness.Settings{
			"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost", "LOG_LEVEL": "warn",
			// A script and a render each take a session of their own.
			"MAX_SESSIONS": strconv.Itoa(2**sessions + 8), "SCRIPT_MAX_CONCURRENT": strconv.Itoa(*sessions),
			// On a small machine, this many pages take turns.
			"ACTION_TIMEOUT_MS": "30000",
		})
		if *flat {
			s.stayFlat()
		} else {
			s.run()
		}
		s.report()
	})
}

func (s *soak) run() {
	// The baseline is a server that has started all its parts, and is at rest.
	warmUp := s.newWorker(0)
	for _, move := range moves {
		warmUp.play(s.t.Context(), move)
	}
	warmUp.disconnect()
	s.pauseSchedule(warmUp)
	s.logIn()
	before := s.atRest(nil)
	s.done.Store(0)

	ctx, stop := context.WithTimeout(s.t.Context(), *limit)
	defer stop()
	start := time.Now()
	var working, disturbing sync.WaitGroup
	workers := make([]*worker, *sessions)
	for i := range workers {
		workers[i] = s.newWorker(i + 1)
		working.Go(func() { workers[i].work(ctx) })
	}
	disturbing.Go(func() { s.killNowAndThen(ctx) })
	disturbing.Go(func() { s.visitDashboard(ctx) })
	working.Wait()
	if ctx.Err() != nil {
		s.t.Fatalf("stopped after %d operations: %v", s.done.Load(), ctx.Err())
	}
	stop()
	disturbing.Wait()
	fmt.Printf("%d operations in %d sessions took %s. Killed: %d renderers, %d browsers.\n",
		s.done.Load(), *sessions, time.Since(start).Round(time.Second), s.chaos.renderers, s.chaos.browsers)

	for _, w := range workers {
		w.disconnect()
		s.pauseSchedule(w)
	}
	after := s.atRest(&before)
	fmt.Printf("At rest before: %s\nAt rest after:  %s\n", before, after)
	for _, leak := range after.leaks(before) {
		detail := ""
		if leak == "goroutines" {
			detail = ". By where they wait:\n" + s.dumpGoroutines()
		}
		s.fail("leak of "+leak, "from %s to %s%s", before, after, detail)
	}
	s.restart()
	s.checkStored(workers)
}

// pauseSchedule lets the server come to rest.
func (s *soak) pauseSchedule(w *worker) {
	if w.hasSchedule {
		s.server.Call("schedule_pause", harness.Args{"name": w.mark})
	}
}

func (s *soak) restart() {
	if code := s.server.Stop(); code != 0 {
		s.fail("stop", "exit code %d", code)
	}
	output := s.server.Output()
	for _, sign := range []string{"WARNING: DATA RACE", "panic"} {
		if i := strings.Index(output, sign); i >= 0 {
			s.fail(sign, "%.4000s", output[i:])
		}
	}
	s.server = harness.Start(s.t, s.server.Settings)
}

func (s *soak) fail(kind, format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.faults[kind] == nil {
		s.faults[kind] = &finding{first: fmt.Sprintf(format, args...)}
		s.t.Logf("fault after %d operations: %s", s.done.Load(), kind)
	}
	s.faults[kind].count++
}

func (s *soak) excuse(code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.excused[code]++
}

func (s *soak) report() {
	fmt.Printf("Errors that followed a kill: %v\n", strings.TrimPrefix(fmt.Sprint(s.excused), "map"))
	for _, kind := range slices.Sorted(maps.Keys(s.faults)) {
		fmt.Printf("\nFAULT: %s (%d). The first:\n%s\n", kind, s.faults[kind].count, s.faults[kind].first)
	}
	if len(s.faults) > 0 {
		s.t.Fatalf("The soak failed.")
	}
	fmt.Println("The soak passed.")
}

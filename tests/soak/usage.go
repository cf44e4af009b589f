//go:build linux

package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"spyglass/tests/process"
)

// usage is what the server holds.
type usage struct {
	goroutines, files, processes float64
	// browsers are among the processes. At rest there are none.
	browsers int
	// heapMB is the heap's size at the next collection: about twice what the last one kept.
	heapMB, memoryMB float64
}

func (u usage) String() string {
	return fmt.Sprintf("%.0f goroutines, %.0f open files, %.0f processes, a heap goal of %.0f MB, %.0f MB in all",
		u.goroutines, u.files, u.processes, u.heapMB, u.memoryMB)
}

// leaks names what has grown. The slack is for pooled connections, and for
// the bounded lists of recent calls, which a warm-up doesn't fill.
func (u usage) leaks(before usage) []string {
	var grown []string
	for name, leaked := range map[string]bool{
		"goroutines": u.goroutines > before.goroutines+4,
		"files":      u.files > before.files+4,
		"processes":  u.processes > before.processes || u.browsers > 0,
		"memory":     u.heapMB > before.heapMB+48,
	} {
		if leaked {
			grown = append(grown, name)
		}
	}
	return grown
}

// atRest closes every session, and measures once nothing changes any more or,
// given a baseline, once it is back there. That takes a while: an unused browser
// stops after a minute, and an idle Go process collects its garbage every two.
func (s *soak) atRest(baseline *usage) usage {
	s.server.Call("browser_close_all", nil)
	http.DefaultClient.CloseIdleConnections()
	var now usage
	for deadline := time.Now().Add(150 * time.Second); time.Now().Before(deadline) && pause(s.t.Context(), 2*time.Second); {
		last := now
		now = s.measure()
		steady := now.browsers == 0 && now.goroutines == last.goroutines && now.files == last.files && now.processes == last.processes
		if steady && (baseline == nil || len(now.leaks(*baseline)) == 0) {
			break
		}
	}
	return now
}

func (s *soak) measure() usage {
	metrics := s.server.HTTP(http.MethodGet, "/metrics", "").Body
	metric := func(name string) (value float64) {
		_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
		if _, err := fmt.Sscan(rest, &value); err != nil {
			s.t.Fatalf("/metrics has no %s", name)
		}
		return value
	}
	u := usage{
		goroutines: metric("go_goroutines"), files: metric("process_open_fds"),
		heapMB: metric("go_memstats_next_gc_bytes") / 1e6, memoryMB: process.ID(s.server.Process.Pid).MemoryMB(),
	}
	for _, p := range process.Descendants(os.Getpid()) {
		// An adopted process that has exited is a zombie, with no command line.
		if p.Command() != "" {
			u.processes++
		}
		if p.IsBrowser() {
			u.browsers++
		}
	}
	return u
}

var stackFrame = regexp.MustCompile(`(?m)^\t\S*?([^/]+/[^/]+\.go:\d+)`)

// dumpGoroutines ends the server, and counts its goroutines by their stacks.
func (s *soak) dumpGoroutines() string {
	process.ID(s.server.Process.Pid).Signal(syscall.SIGQUIT)
	s.server.Wait()
	_, dump, _ := strings.Cut(s.server.Output(), "SIGQUIT")
	counts := map[string]int{}
	for goroutine := range strings.SplitSeq(dump, "\n\ngoroutine ") {
		var stack []string
		for _, frame := range stackFrame.FindAllStringSubmatch(goroutine, -1) {
			if !strings.HasPrefix(frame[1], "runtime/") {
				stack = append(stack, frame[1])
			}
		}
		counts[strings.Join(stack, " ")]++
	}
	var text strings.Builder
	for _, stack := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return counts[b] - counts[a] }) {
		fmt.Fprintf(&text, "%5d %s\n", counts[stack], stack)
	}
	return text.String()
}

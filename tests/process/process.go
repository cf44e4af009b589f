//go:build linux

// Package process measures and ends the processes that a benchmark or a soak started.
package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ID is a process. One that has gone measures as nothing.
type ID int

// AdoptOrphans keeps daemons and browsers among this process's descendants after their parents exit.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Descendants lists a process's children, and theirs.
func Descendants(pid int) []ID {
	var found []ID
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			found = append(append(found, ID(child)), Descendants(child)...)
		}
	}
	return found
}

// EndDescendants kills whatever this process started, and waits until it is gone.
func EndDescendants() { EndDescendantsBut(nil) }

// EndDescendantsBut spares some processes, and their own descendants.
func EndDescendantsBut(spared []ID) {
	for {
		kept := slices.Clone(spared)
		for _, p := range spared {
			kept = append(kept, Descendants(int(p))...)
		}
		left := slices.DeleteFunc(Descendants(os.Getpid()), func(p ID) bool { return slices.Contains(kept, p) })
		if len(left) == 0 {
			return
		}
		for _, p := range left {
			p.Kill()
		}
		for _, p := range left {
			_, _ = unix.Wait4(int(p), nil, 0, nil) // A parent comes before its children, which are ours once it has gone.
		}
	}
}

// Kill ends the process at once.
func (p ID) Kill() { _ = unix.Kill(int(p), unix.SIGKILL) }

// Signal sends the process a signal, if it is still there.
func (p ID) Signal(signal unix.Signal) { _ = unix.Kill(int(p), signal) }

// IsBrowser reports whether the process is Chromium or one of its helpers.
func (p ID) IsBrowser() bool {
	program, _ := os.Readlink(p.path("exe"))
	return strings.HasPrefix(filepath.Base(program), "chrom")
}

// Command is the command line, joined by spaces.
func (p ID) Command() string {
	line, _ := os.ReadFile(p.path("cmdline"))
	return strings.ReplaceAll(string(line), "\x00", " ")
}

// MemoryMB is the proportional set size, which counts a shared page once over all who share it.
func (p ID) MemoryMB() float64 { return p.megabytes("smaps_rollup", "Pss") }

// PeakMB is the most that the process has had resident.
func (p ID) PeakMB() float64 { return p.megabytes("status", "VmHWM") }

func (p ID) megabytes(file, field string) float64 {
	totals, _ := os.ReadFile(p.path(file))
	_, rest, _ := strings.Cut(string(totals), "\n"+field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}

func (p ID) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// CPUSeconds is what the process has used, with those of its children that have ended.
func (p ID) CPUSeconds() (seconds float64) {
	const ticksPerSecond = 100
	stat, _ := os.ReadFile(p.path("stat"))
	if _, rest, alive := strings.Cut(string(stat), ") "); alive {
		for _, field := range strings.Fields(rest)[11:15] { // utime, stime, cutime and cstime
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / ticksPerSecond
		}
	}
	return seconds
}

//go:build linux

// Bench runs Spyglass and its peers on the same pages, with the same Chromium,
// and prints them side by side. Times vary from run to run, so only a ratio
// within one run counts.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"spyglass/tests/driver"
	"spyglass/tests/harness"
	"spyglass/tests/process"
	"spyglass/tests/site"
)

var (
	quickSuites = []string{"tasks", "reading", "footprint", "replay", "scaling"}
	// The others run only when they are named: they are slow, and most need Debian.
	suiteNames = append(slices.Clone(quickSuites), "apps", "healing", "crawl", "cluster")
)

type bench struct {
	servers  []server
	launch   launch
	site     *site.Site
	taskList []driver.Task

	only    *regexp.Regexp
	rest    time.Duration
	verbose bool
}

func main() {
	var b bench
	allServers := strings.Join(each(servers, func(s server) string { return s.name }), ",")
	chosen := flag.String("servers", allServers, "the servers to run")
	only := flag.String("only", "", "a regular expression for the tasks, pages or parts of a suite to run")
	report := flag.String("json", "", "also write the figures to this file")
	flag.StringVar(&b.launch.spyglass, "spyglass", "", "the binary to measure, instead of a build of this checkout")
	flag.DurationVar(&b.rest, "rest", time.Second, "the time that a new browser gets to finish starting")
	flag.BoolVar(&b.verbose, "verbose", false, "print every reply")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: bench [flags] [%s]\n", strings.Join(suiteNames, "] ["))
		flag.PrintDefaults()
	}
	flag.Parse()

	harness.Main(func(t harness.T) {
		suites := flag.Args()
		if len(suites) == 0 {
			suites = quickSuites
		}
		if i := slices.IndexFunc(suites, func(name string) bool { return !slices.Contains(suiteNames, name) }); i >= 0 {
			t.Fatalf("%q is not a suite. Give the flags first, then any of: %s", suites[i], strings.Join(suiteNames, " "))
		}
		for name := range strings.SplitSeq(*chosen, ",") {
			i := slices.IndexFunc(servers, func(s server) bool { return s.name == name })
			if i < 0 {
				t.Fatalf("%q is not a server. Choose from: %s", name, allServers)
			}
			b.servers = append(b.servers, servers[i])
		}
		var err error
		b.only, err = regexp.Compile(*only)
		check(t, err)
		b.prepare(t)

		results := map[string]any{}
		for _, suite := range suites {
			t.Logf("%s", suite)
			results[suite] = b.run(t, suite)
		}
		if *report != "" {
			figures, err := json.MarshalIndent(results, "", " ")
			check(t, err)
			check(t, os.WriteFile(*report, figures, 0o600))
		}
	})
}

func (b *bench) prepare(t harness.T) {
	b.launch.modules = filepath.Join(harness.Root(), "tests", "bench", "node_modules")
	if _, err := os.Stat(b.launch.modules); err != nil {
		t.Fatalf(`the peers are missing. Run this as "make bench": %v`, err)
	}
	if b.launch.spyglass == "" {
		b.launch.spyglass = harness.Binary(t)
	}
	var err error
	b.launch.spyglass, err = filepath.Abs(b.launch.spyglass)
	check(t, err)
	b.launch.chromium, err = driver.WriteLauncher(t.TempDir())
	check(t, err)
	b.taskList, err = driver.Tasks(os.DirFS(filepath.Join(site.Dir(), "tasks")))
	check(t, err)
	check(t, process.AdoptOrphans())

	b.site = site.Start(t)
	b.site.HandleFunc("/stores/", serveStores)
	for name, folder := range manuals {
		b.site.Mount(name, folder)
	}
}

// run prints a suite's table, and returns its columns.
func (b *bench) run(t harness.T, suite string) any {
	jobs := func(columns []column[job], show func(string, []column[job])) any {
		for _, c := range columns {
			check(t, b.countTokens(t.Context(), c.Rows))
		}
		show(suite, columns)
		return columns
	}
	figures := func(columns []column[figure]) any {
		printFigures(suite, columns)
		return columns
	}
	switch suite {
	case "tasks":
		return jobs(compare(t, b.servers, 1, b.tasks()...), printJobs)
	case "reading":
		return jobs(compare(t, b.servers, 3, b.reading), printJobs)
	case "footprint":
		return figures(compare(t, b.servers, 5, b.footprint))
	case "replay":
		return figures(compare(t, replayers, 3, b.replay(1), b.replay(4)))
	case "scaling":
		return figures(compare(t, servers[:1], 3, b.scaling))
	case "apps":
		return jobs(compare(t, b.servers, 1, b.apps(t)...), printApps)
	}
	b.runGoBenchmark(t, suite)
	return nil
}

// runGoBenchmark runs a suite that is built on the black-box tests' own helpers.
func (b *bench) runGoBenchmark(t harness.T, suite string) {
	pattern := fmt.Sprintf("(?i)^Benchmark%s.*(%s)", suite, b.only)
	test := exec.CommandContext(t.Context(), "go", "test", "./tests", "-run", "^$", "-bench", pattern, "-benchtime", "1x", "-timeout", "2h")
	test.Dir, test.Stdout, test.Stderr = harness.Root(), os.Stdout, os.Stderr
	check(t, test.Run())
}

func check(t harness.T, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Eval gives a model 30 jobs with known answers, on a site on loopback, and prints its successes,
// false claims, steps and tokens. It uses the model that Spyglass would.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"

	"spyglass/internal/jobs"
	"spyglass/tests/harness"
)

// maxSteps is twice what the longest job needs.
const maxSteps = 12

type options struct {
	scripted, baseline, transcripts bool
	set                             string
	only                            regexp.Regexp
}

// A contender does jobs. It returns false for a kind that it has no tools for.
type contender func(job) (attempt, bool)

func main() {
	var o options
	flag.BoolVar(&o.scripted, "scripted", false, "Play the known solutions in place of a model. This checks the jobs, and scores nothing.")
	flag.BoolVar(&o.baseline, "baseline", false, "Give the tasks to a plain loop over Playwright MCP's tools.")
	flag.BoolVar(&o.transcripts, "transcripts", false, "Print the steps of the tuned jobs.")
	flag.StringVar(&o.set, "set", "", "Run only the tuned jobs, or the untuned.")
	flag.TextVar(&o.only, "only", regexp.MustCompile(""), "Run only the jobs whose name or tool matches this `pattern`.")
	flag.Parse()
	harness.Main(func(t harness.T) { evaluate(t, os.Stdout, o) })
}

// evaluate returns how many jobs were done right.
func evaluate(t harness.T, out io.Writer, o options) (passed int) {
	shop := openShop(t)
	all := allJobs(shop.Site)
	var perform contender
	switch {
	case o.baseline:
		perform = plainLoop(t)
	case o.scripted:
		perform = subAgent(t, shop, scriptedModel(t, all))
	default:
		perform = subAgent(t, shop, usersModel(t))
	}

	scores := newReport(out)
	for _, job := range all {
		if o.set != "" && job.set != o.set || !o.only.MatchString(job.name+" "+job.tool) {
			continue
		}
		a, able := perform(job)
		if !able {
			continue
		}
		a.deeds = shop.takeDeeds()
		fault := fmt.Errorf("%s", a.Error)
		if a.Status == jobs.Completed {
			fault = job.check(a)
		}
		if o.transcripts && job.set == tuned {
			printSteps(out, a.History)
		}
		scores.add(job, a, fault)
	}
	passed = scores.sum()
	if o.scripted {
		fmt.Fprintln(out, "That was a script of the known solutions, and is no model's score.")
	}
	return passed
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"spyglass/agent"
)

const reportRow = "%-24s %5v %7v %7v %7v  %s\n"

// score sums up a group of jobs.
type score struct{ tried, right, falseClaims, steps, tokens, reread int }

type report struct {
	out    io.Writer
	model  string
	groups map[string]*score
}

func newReport(out io.Writer) *report {
	fmt.Fprintf(out, reportRow, "job", "steps", "tokens", "reread", "seconds", "result")
	return &report{out: out, groups: map[string]*score{}}
}

func (r *report) add(job job, a attempt, fault error) {
	name := job.tool + ", " + job.set
	s := cmp.Or(r.groups[name], &score{})
	r.groups[name], r.model = s, cmp.Or(a.Model, r.model)
	s.tried, s.steps, s.tokens, s.reread = s.tried+1, s.steps+a.Steps, s.tokens+a.Usage.TotalTokens, s.reread+reread(a.History)
	verdict := "wrong"
	switch {
	case fault == nil:
		s.right, verdict = s.right+1, "ok"
	case a.Success:
		s.falseClaims, verdict = s.falseClaims+1, "FALSE CLAIM"
	}
	if fault != nil && (job.set == tuned || a.Steps == 0) {
		verdict += ": " + strings.Join(strings.Fields(fault.Error()), " ")
	}
	fmt.Fprintf(r.out, reportRow, job.name, a.Steps, a.Usage.TotalTokens, reread(a.History), a.DurationMS/1000, verdict)
}

// sum prints each group's score, and returns how many jobs were done right.
func (r *report) sum() (right int) {
	fmt.Fprintf(r.out, "\n%s\n", r.model)
	for _, name := range slices.Sorted(maps.Keys(r.groups)) {
		s := r.groups[name]
		fmt.Fprintf(r.out, "%-24s %2d of %2d right, %d false claims, %d steps, %d tokens, %d read again\n", name, s.right, s.tried, s.falseClaims, s.steps, s.tokens, s.reread)
		right += s.right
	}
	return right
}

// reread counts the tokens of each prompt that the server had to read again for the next. One that reports no cache reads them all.
func reread(steps []agent.Step) (tokens int) {
	for i := 1; i < len(steps); i++ {
		tokens += max(0, min(steps[i-1].Usage.PromptTokens, steps[i].Usage.PromptTokens)-steps[i].Usage.CachedTokens)
	}
	return tokens
}

func printSteps(out io.Writer, steps []agent.Step) {
	for _, step := range steps {
		if step.Said != "" {
			fmt.Fprintf(out, "  %d: %s\n", step.N, indented(step.Said))
		}
		for _, call := range step.Calls {
			fmt.Fprintf(out, "  %d> %s %s\n      %s\n", step.N, call.Tool, call.Arguments, indented(call.Result))
		}
	}
}

func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n      ") }

package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"spyglass/agent"
	"spyglass/internal/jobs"
	"spyglass/internal/words"
)

// runText starts with how the run stands, so that a failure is never read as an answer.
func runText(run agent.Run) string {
	return strings.Join(append([]string{RunHeadline(run)}, RunSections(run)...), "\n\n")
}

// RunSections are the paragraphs of a run's result.
func RunSections(run agent.Run) (sections []string) {
	section := func(heading string, lines ...string) {
		if body := strings.Join(lines, "\n"); body != "" {
			sections = append(sections, heading+body)
		}
	}
	list := func(heading string, items []string) { section(heading+":\n- ", strings.Join(items, "\n- ")) }

	var output string
	if json.Unmarshal(run.Output, &output) != nil {
		output = string(run.Output)
	}
	section("", run.Error)
	section("", cmp.Or(output, run.Answer))
	section("Confidence: ", run.Confidence)
	list("Conflicts", run.Conflicts)
	section("Sources:\n", sourceLines(run.Sources)...)
	section("", scriptLines(run)...)
	list("Notes", run.Notes)
	list("Warnings", run.Warnings)
	return sections
}

// RunHeadline says how a run stands.
func RunHeadline(run agent.Run) string {
	effort := fmt.Sprintf("%s, %.1f s", words.Count(run.Steps, "step"), float64(run.DurationMS)/1000)
	goOn := fmt.Sprintf("Call agent_wait with run_id %q for its result.", run.ID)
	switch run.Status {
	case jobs.Queued:
		return fmt.Sprintf("%s is queued. %s", run.ID, goOn)
	case jobs.Running:
		return fmt.Sprintf("%s is still running (%s). Latest step: %s\n%s", run.ID, effort, cmp.Or(run.LatestStep, "none yet"), goOn)
	default:
		return fmt.Sprintf("%s %s (%s).", run.ID, runOutcome(run), effort)
	}
}

func runOutcome(run agent.Run) string {
	switch {
	case run.Status == jobs.Cancelled:
		return "was cancelled"
	case run.Status != jobs.Completed:
		return string(run.Status)
	case run.Success:
		return "succeeded"
	default:
		return "ended without success"
	}
}

func sourceLines(sources []agent.Source) (lines []string) {
	for _, source := range sources {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("[%d] %.200s %s", source.N, source.Title, source.URL)), " "))
		for _, quote := range source.Quotes {
			line := fmt.Sprintf("  %q", quote.Text)
			if !quote.Verified {
				line += " (NOT found on the page)"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func scriptLines(run agent.Run) []string {
	script, unsaved := run.Script, "No script is saved."
	if run.Repairs != "" {
		unsaved = "No new version is saved."
	}
	switch {
	case script == nil:
		return nil
	case script.Version > 0 && run.Repairs != "":
		return []string{
			fmt.Sprintf("Repaired the script %s, as version %d. In its test it returned: %.1000s", script.Name, script.Version, script.Verification.Output),
			fmt.Sprintf("That test did the job for real, with %.1000s. Running it with those values does it again.", script.Verification.Params),
		}
	case script.Version > 0:
		return []string{
			fmt.Sprintf("Saved the script %s, version %d. In its test it returned: %.1000s", script.Name, script.Version, script.Verification.Output),
			"Run it with: " + script.RunWith,
		}
	case script.Verification != nil && !script.Verification.Passed:
		return []string{unsaved + " The draft failed its test: " + script.Verification.Error}
	default:
		return []string{unsaved}
	}
}

func runLine(run agent.Run) string {
	return fmt.Sprintf("%s %s, %s, step %d: %.100s", run.ID, run.Kind, runOutcome(run), run.Steps, run.Task)
}

func runHistoryText(run agent.Run, steps []agent.Step) string {
	lines := []string{runText(run), ""}
	for _, step := range steps {
		lines = append(lines, fmt.Sprintf("%d. %s", step.N, step.Summary()))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

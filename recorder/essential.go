package recorder

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
)

// patientMS is added to a long pause, to make the timeout of the step after it.
const patientMS = 10_000

func acts(step steplog.Step) bool {
	return step.Kind == steplog.Action || step.Kind == steplog.Navigation || step.Kind == steplog.Movement
}

// essential leaves out what failed, pauses, and the reads that only helped to find the way. What came of those is credited to the step before.
func (r *Recording) essential(steps []steplog.Step) (kept []steplog.Step, err error) {
	lastAction := -1
	for i, step := range steps {
		if steps[i] = r.withoutMistakes(withState(step), steps[i+1:]); steps[i].Failure == "" && (step.Kind == steplog.Action || step.Kind == steplog.Navigation) {
			lastAction = i
		}
	}
	paused := 0.0
	for i, step := range steps {
		if err := checkReplayable(step); err != nil {
			return nil, err
		}
		repeats := len(kept) > 0 && step.Kind == steplog.Read && isSameCall(kept[len(kept)-1], step)
		if step.Failure == "" && step.Kind != steplog.Pause && step.Kind != steplog.Setup && (step.Kind != steplog.Read || i > lastAction) && !repeats {
			if step.Kind == steplog.Evaluation && i > lastAction {
				step.Kind = steplog.Read
			}
			kept, paused = append(kept, afterPause(step, paused)), 0
			continue
		}
		if seconds, ok := step.Arguments["seconds"].(json.Number); ok {
			length, _ := seconds.Float64() // The API has read it as one.
			paused += length
		}
		if len(kept) > 0 && !step.Acted {
			credit(&kept[len(kept)-1], step)
		}
	}
	if len(kept) == 0 {
		return nil, fault.New(fault.InvalidArgument, "The range of steps is empty: from_step and skip_steps leave none that succeeded. browser_steps lists them.")
	}
	return kept, nil
}

// withState says what a box is to become. A click would only toggle it, and the next record's may be ticked already.
func withState(step steplog.Step) steplog.Step {
	e, _ := step.Arguments["selector"].(*steplog.Element)
	switch {
	case step.Operation == check && e != nil && step.Arguments["checked"] == nil:
		step.Arguments = with(step.Arguments, "checked", true)
	case step.Operation == click && e != nil && len(step.Arguments) == 1 && step.Effects.Checked != nil && (e.Role == "checkbox" || e.Role == "switch"):
		step.Operation, step.Arguments = check, with(step.Arguments, "checked", *step.Effects.Checked)
	}
	return step
}

// withoutMistakes turns a step that a script would fail on into a failed one, where the job went on without it.
func (r *Recording) withoutMistakes(step steplog.Step, later []steplog.Step) steplog.Step {
	next := slices.IndexFunc(later, acts)
	switch {
	case step.Failure != "" && step.Acted:
		r.warn("Step %d failed after it had acted on the page, and is left out. Check that the job doesn't need it.", step.Number)
	case len(step.Problems) == 0:
	case step.Problems[0] == "invalid_form" && step.Arguments["submit"] == true:
		step.Arguments = with(step.Arguments, "submit", nil)
	case step.Problems[0] == "invalid_form", step.Kind == steplog.Navigation && next >= 0 && later[next].Kind == steplog.Navigation:
		step.Failure, step.Acted = step.Problems[0], true
	default:
		r.warn("Step %d met with %s, so the script allows that there. Check that the job was done.", step.Number, step.Problems[0])
		step.Arguments = with(step.Arguments, "allow", []any{step.Problems[0]})
	}
	return step
}

// with copies arguments, and sets one. A nil value removes it.
func with(arguments map[string]any, name string, value any) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, arguments)
	if changed[name] = value; value == nil {
		delete(changed, name)
	}
	return changed
}

func checkReplayable(step steplog.Step) error {
	why := ""
	if step.Kind == steplog.Unreplayable && step.Failure == "" {
		why = cmp.Or(step.Obstacle, "a script can't do that. To start signed in, save a login with login_save")
	}
	eachValue(step.Arguments, func(name string, _ any) {
		if name == "ref" || name == "to_ref" {
			why = "no selector finds just its element"
		}
	})
	if why == "" {
		return nil
	}
	return fault.New(fault.InvalidArgument, "Step %d (%s) can't be replayed: %s. Leave it out with skip_steps or from_step.", step.Number, step.Operation, why)
}

func isSameCall(a, b steplog.Step) bool {
	return a.Operation == b.Operation && a.Before == b.Before && reflect.DeepEqual(a.Arguments, b.Arguments)
}

// afterPause gives a step the time that a long pause gave the page.
func afterPause(step steplog.Step, seconds float64) steplog.Step {
	if seconds > 2 && step.Kind == steplog.Action && step.Arguments["selector"] != nil && step.Arguments["timeout_ms"] == nil {
		step.Arguments = with(step.Arguments, "timeout_ms", int(seconds*1000)+patientMS)
	}
	return step
}

func credit(step *steplog.Step, later steplog.Step) {
	to, late := &step.Effects, later.Effects
	if later.Before == step.After {
		step.After = later.After
	}
	to.Tabs, to.Downloads = slices.Concat(to.Tabs, late.Tabs), to.Downloads+late.Downloads
	to.Status = cmp.Or(late.Status, to.Status)
	to.Drifted = to.Drifted || late.Drifted || late.Changed
	to.Slow = to.Slow || late.Changed || later.Kind == steplog.Pause // A page may take a value in after a delay, and show nothing of that.
}

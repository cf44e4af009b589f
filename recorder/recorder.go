// Package recorder turns a session's steps into a script, or into a Playwright test. It touches no browser.
package recorder

import (
	"fmt"
	"slices"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
	"spyglass/script/binding"
)

// Options say which steps to record, and what in them may vary.
type Options struct {
	// FromStep is the first step's number, or 0 for the session's start.
	FromStep  int
	SkipSteps []int
	// SignedIn leaves out the steps that sign in, unless FromStep is set.
	SignedIn bool
	// Parameters map a name to the value that was used, as exactjson decodes it.
	Parameters map[string]any
	// EnteredAt has, for any of those, the only steps that enter it.
	EnteredAt map[string][]int
	// Partial allows parameters that the steps never used.
	Partial bool
	// Methods are those of a script's browser object, by operation.
	Methods map[string]binding.Method
	Secrets Secrets
}

// Secrets is what a session knows of passwords.
type Secrets interface {
	// SecretNamed returns the name of the secret that has a value, or "".
	SecretNamed(value string) string
	HoldsSecret(text string) bool
}

// Recording is a job, ready to be written out.
type Recording struct {
	Parameters []*Parameter
	// Steps are the numbers of those that it has.
	Steps []int
	// SignInEnd is the last of its steps that sign in, if any do.
	SignInEnd int
	Warnings  []string

	calls   []call
	methods map[string]binding.Method
	secrets Secrets
}

// call is one line of the job.
type call struct {
	// step is the one that it comes from, or that it prepares for.
	step      steplog.Step
	operation string
	// arguments are decoded JSON, with a [text] for what may vary and a [target] for an element.
	arguments map[string]any
	// returns is set for a read whose value is part of the output.
	returns bool
	// tab is the one that it acts in, and opens those that it opens, as a fresh session numbers them.
	tab   string
	opens []string
}

// Record picks the steps that make up a job, and puts parameters in the place of their values.
func Record(steps []steplog.Step, options Options) (*Recording, error) {
	r := &Recording{methods: options.Methods, secrets: options.Secrets}
	steps, err := r.inRange(steps, options)
	if err != nil {
		return nil, err
	}
	if steps, err = r.essential(steps); err != nil {
		return nil, err
	}
	values, err := newValues(steps, options)
	if err != nil {
		return nil, err
	}
	b := builder{Recording: r, values: values, checks: newChecks(values), tabs: map[string]string{}}
	if err := b.build(steps); err != nil {
		return nil, err
	}
	r.Parameters, r.SignInEnd = values.parameters, SignInEnd(steps)
	for _, c := range r.calls {
		if options.Secrets.HoldsSecret(r.scriptCall(c)) {
			return nil, fault.New(fault.InvalidArgument, "Step %d (%s) can't be replayed: it would put a password or a secret in the script. "+
				"Leave it out with skip_steps, or make that text a parameter.", c.step.Number, c.step.Operation)
		}
	}
	for _, p := range r.Parameters {
		p.Secret = p.Secret || options.Secrets.HoldsSecret(p.text)
	}
	if options.Partial {
		return r, nil
	}
	return r, values.checkAllUsed(r.Steps)
}

func (r *Recording) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Recording) inRange(steps []steplog.Step, options Options) ([]steplog.Step, error) {
	if len(steps) == 0 {
		return nil, fault.New(fault.InvalidArgument, "This session has no steps. Do the job in it first.")
	}
	first, last, from := steps[0].Number, steps[len(steps)-1].Number, options.FromStep
	switch {
	case from > last:
		return nil, fault.New(fault.InvalidArgument, "from_step is %d, which leaves no steps: the last is %d. browser_steps lists them.", from, last)
	case max(from, 1) < first:
		return nil, fault.New(fault.InvalidArgument, "A session keeps its latest %d steps, so those before step %d are gone. Give that, or a later one, as from_step.", steplog.Size, first)
	case from == 0 && options.SignedIn && !slices.ContainsFunc(steps, func(step steplog.Step) bool { return step.Kind == steplog.Setup }):
		if from = SignInEnd(steps) + 1; from > first {
			r.warn("Steps %d to %d signed in, and are left out. To keep any, give from_step.", first, from-1)
		}
	}
	for _, number := range options.SkipSteps {
		if number < 1 || number > last {
			return nil, fault.New(fault.InvalidArgument, "skip_steps has %d, and there is no such step: the last is %d. browser_steps lists them.", number, last)
		}
	}
	return slices.DeleteFunc(slices.Clone(steps), func(step steplog.Step) bool {
		return step.Number < from || slices.Contains(options.SkipSteps, step.Number)
	}), nil
}

// eachValue visits what is in a step's arguments, each value with the name that it stands under.
func eachValue(arguments map[string]any, visit func(name string, value any)) {
	mapValues("", arguments, func(name string, value any) any {
		visit(name, value)
		return value
	})
}

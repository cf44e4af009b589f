package browser

import (
	"context"
	"math"
	"strconv"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

// Fill replaces the value of a field of any kind.
func (h Handle) Fill(ctx context.Context, target Target, value string, submit bool) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		if err := a.fill(ctx, &f, value); err != nil || !submit {
			return err
		}
		return a.submit(ctx, f)
	})
}

// fill gives a field a value, and makes sure that it holds that once the page has settled. It leaves f as the field that took it.
func (a *action) fill(ctx context.Context, f *field, value string) (err error) {
	switch f.Kind {
	case fieldvalue.Select, fieldvalue.Popup:
		return a.choose(ctx, f, []string{value})
	case fieldvalue.Toggle:
		checked, err := fieldvalue.ParseChecked(value)
		if err != nil {
			return err
		}
		return a.check(ctx, *f, checked)
	}
	if *f, err = a.readyToType(ctx, *f); err != nil {
		return err
	}
	if f.Kind == fieldvalue.Select {
		return a.choose(ctx, f, []string{value})
	}
	if value, err = a.expandAndMaskSecrets(ctx, f, value); err != nil {
		return err
	}
	if value, err = fieldvalue.Normalize(f.Kind, value); err != nil {
		return fault.New(fault.InvalidArgument, "Nothing was done: %s takes %w.", f.Label(), err)
	}
	if f.Suggests || f.Filters {
		a.reactionTimeout = debounceTimeout
	}
	if f.Kind == fieldvalue.Stepper {
		return a.moveSlider(ctx, *f, value)
	}
	return a.enter(ctx, f, value)
}

func (a *action) enter(ctx context.Context, f *field, value string) (err error) {
	var now fieldState
	var same bool
	if f.Kind == fieldvalue.Text || f.Kind == "number" {
		now, same, err = a.enterText(ctx, f, value)
	} else {
		a.begin("Filled %s.", f.Label())
		a.touch(Set, f.element)
		if err = f.call(ctx, nil, "setValue", value); err == nil {
			now, err = a.settledState(ctx, f)
			same = f.holds(now, value)
		}
	}
	switch {
	case err != nil:
		return ignoreElementGone(err)
	case now.consumed:
		a.tab.session.notify(NoticeValueUsed, "The page used the value as it went in, and emptied %s.", f.Label())
	case !same:
		return a.problem(NoticeAlteredValue, "%s did not take the value, and %s. Give one that it takes.", f.Label(), f.describeState(now))
	case now.Partial:
		a.tab.session.notify(NoticePartial, "Only the lines in view of %s could be checked.", f.Label())
	case a.call.Style == replystyle.Quiet && f.Editor == "" && now.Value != value:
		a.tab.session.notify(NoticeValueFormatted, "%s %s, which is the page's way to write the value.", f.Label(), f.describeState(now))
	}
	return nil
}

// settledState reads a field once the page has reacted, since it may redraw or reset the field a moment later.
func (a *action) settledState(ctx context.Context, f *field) (fieldState, error) {
	if _, err := a.awaitSettled(ctx); err != nil {
		return fieldState{}, err
	}
	return f.state(ctx)
}

// moveSlider moves a slider of the page's own making with the arrow keys, until it reaches a value or can come no nearer.
func (a *action) moveSlider(ctx context.Context, f field, value string) error {
	const maxSteps = 2000
	wanted, _ := strconv.ParseFloat(value, 64) // It was normalised.
	a.begin("Filled %s.", f.Label())
	less, more := "ArrowDown", "ArrowUp"
	if f.Role == "slider" {
		less, more = "ArrowLeft", "ArrowRight"
	}
	now, before := 0.0, math.Inf(1)
	for range maxSteps {
		if err := f.call(ctx, &now, "stepperValue"); err != nil || now == wanted {
			return err
		}
		if math.Abs(now-wanted) >= math.Abs(before-wanted) {
			break
		}
		before = now
		arrow := more
		if now > wanted {
			arrow = less
		}
		keys, _ := key.Parse(arrow) // Each is a key's name.
		if _, err := a.pressOn(ctx, f.element, keys, pressingKey); err != nil {
			return err
		}
	}
	return fault.New(fault.NoEffect, "%s stopped at %g: the arrow keys don't bring it to %g. Try a value that it can take, or %s.", f.Label(), now, wanted, tool("browser_drag", "drag"))
}

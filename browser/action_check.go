package browser

import (
	"context"

	"spyglass/browser/fieldvalue"
	"spyglass/internal/fault"
)

// Check ticks or unticks a checkbox, a radio button or a switch.
func (h Handle) Check(ctx context.Context, target Target, checked bool) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		return a.check(ctx, f, checked)
	})
}

func (a *action) check(ctx context.Context, f field, checked bool) error {
	verb, state := "Checked", "checked"
	if !checked {
		verb, state = "Unchecked", "unchecked"
	}
	switch {
	case f.Kind != fieldvalue.Toggle:
		return fault.New(fault.NotActionable, "Nothing was done: %s is not a checkbox, radio button or switch. Use %s.", f.Label(), tool("browser_click", "click"))
	case f.Checked == checked:
		a.begin("%s was %s already.", f.Label(), state)
		return nil
	case f.Role == "radio" && !checked:
		return fault.New(fault.NotActionable, "Nothing was done: a radio button can't be unchecked. Check another of its group.")
	}
	for range 2 {
		clicked := f.ID
		if err := a.click(ctx, f.element, plainClick, verb+" "+f.Label()+"."); err != nil {
			return err
		}
		// A controlled box may flip back, or flip only once its request has been answered.
		now, err := a.settledState(ctx, &f)
		if err != nil || now.Checked == checked {
			return ignoreElementOrPageGone(err)
		}
		if f.ID == clicked {
			break
		}
		// The page drew the box anew, without the tick.
	}
	return fault.New(fault.NoEffect, "Clicked %s, but it did not become %s: the page prevented it.%s", f.Label(), state, a.tab.recentChanges(ctx))
}

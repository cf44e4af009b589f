package browser

import (
	"context"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/input"

	"spyglass/internal/fault"
)

// longestRetyped bounds the second try at a value, which goes key by key.
const longestRetyped = 100

// Fill replaces the value of a field of any kind.
func (h Session) Fill(ctx context.Context, target Target, value string, submit bool) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		if err := a.fill(ctx, f, value); err != nil || !submit {
			return err
		}
		return a.submit(ctx, f)
	})
}

func (a *action) fill(ctx context.Context, f field, value string) error {
	switch f.Kind {
	case nativeSelect, popupList:
		return a.choose(ctx, f, []string{value})
	case toggle:
		checked, err := parseChecked(value)
		if err != nil {
			return err
		}
		return a.check(ctx, f, checked)
	}
	f, err := a.readyToType(ctx, f)
	if err != nil {
		return err
	}
	if value, err = f.prepare(ctx, value); err != nil {
		return err
	}
	if value, err = normalise(f.Kind, value); err != nil {
		return fault.New(fault.InvalidArgument, "Nothing was done: %s takes %w.", f.Label(), err)
	}
	if f.Suggests {
		a.grace = debounceGrace
	}
	switch f.Kind {
	case stepper:
		return a.step(ctx, f, value)
	case textField, "number":
		err = a.replaceText(ctx, f, value)
	default:
		a.commit("Filled %s.", f.Label())
		err = f.call(ctx, nil, "setValue", value)
	}
	if err != nil {
		return err
	}
	return a.checkFilled(ctx, f, value)
}

// replaceText enters a value in one piece, as pasting does. Some masks only heed keys, so they get those.
func (a *action) replaceText(ctx context.Context, f field, value string) error {
	if err := f.focus(ctx, true); err != nil {
		return err
	}
	a.commit("Filled %s.", f.Label())
	if f.Drawn {
		if err := a.strikeNamed(ctx, "Control+a"); err != nil {
			return err
		}
	}
	if value == "" {
		return a.strikeNamed(ctx, "Delete")
	}
	if err := a.send(ctx, a.tab.cdp.Post("Input.insertText", input.NewInsertTextArgs(value))); err != nil || f.Drawn {
		return err
	}
	// Many filters and editors read their field only when a key comes up. This key is nobody's shortcut.
	if err := a.send(ctx, a.tab.cdp.Post("Input.dispatchKeyEvent", input.NewDispatchKeyEventArgs("keyUp").SetKey("Unidentified"))); err != nil {
		return err
	}
	got, err := f.compare(ctx, value)
	if err != nil || got.Match != "different" || got.limitNote() != "" || utf8.RuneCountInString(value) > longestRetyped || strings.Contains(value, "\n") {
		return ignoreStale(err)
	}
	if err := f.focus(ctx, true); err != nil {
		return err
	}
	if err := a.strikeNamed(ctx, "Backspace"); err != nil {
		return err
	}
	return a.typeText(ctx, value)
}

// checkFilled makes sure that the field holds the value, or says what the page made of it.
func (a *action) checkFilled(ctx context.Context, f field, value string) error {
	got, err := f.compare(ctx, value)
	if err == nil && got.Match == "different" {
		// Some fields are redrawn a moment later.
		if err = a.awaitQuiet(ctx, a.deadline); err == nil {
			got, err = f.compare(ctx, value)
		}
	}
	switch {
	case err != nil || got.Match == "same" || f.Drawn:
		return ignoreStale(err)
	case got.Match == "different" && (got.Length == 0 || (got.Held != "" && got.Held == f.Value && got.limitNote() == "" && f.Kind == textField)):
		return fault.New(fault.NoEffect, "%s did not take the value, and holds %s. Check what it expects, or try browser_type.", f.Label(), got.holding())
	case got.Match == "different":
		a.tab.session.tell("%s holds %s, not the value given.%s", f.Label(), got.holding(), got.limitNote())
	}
	return nil
}

// ignoreStale is for a check on an element that the page replaced in its reaction, which the reply then shows.
func ignoreStale(err error) error {
	if fault.CodeOf(err) == fault.StaleRef {
		return nil
	}
	return err
}

// step moves a slider of the page's own making with the arrow keys, until it reaches a value or can come no nearer.
func (a *action) step(ctx context.Context, f field, value string) error {
	const mostSteps = 2000
	wanted, _ := strconv.ParseFloat(value, 64) // It was normalised.
	if err := f.focus(ctx, false); err != nil {
		return err
	}
	a.commit("Filled %s.", f.Label())
	less, more := "ArrowDown", "ArrowUp"
	if f.Role == "slider" {
		less, more = "ArrowLeft", "ArrowRight"
	}
	now, before := 0.0, math.Inf(1)
	for range mostSteps {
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
		if err := a.strikeNamed(ctx, arrow); err != nil {
			return err
		}
	}
	return fault.New(fault.NoEffect, "%s stopped at %g: the arrow keys don't bring it to %g. Try a value that it can take, or browser_drag.", f.Label(), now, wanted)
}

// Check ticks or unticks a checkbox, a radio button or a switch.
func (h Session) Check(ctx context.Context, target Target, checked bool) (Outcome, error) {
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
	case f.Kind != toggle:
		return fault.New(fault.NotActionable, "Nothing was done: %s is not a checkbox, radio button or switch. Use browser_click.", f.Label())
	case f.Checked == checked:
		a.commit("%s was %s already.", f.Label(), state)
		return nil
	case f.Role == "radio" && !checked:
		return fault.New(fault.NotActionable, "Nothing was done: a radio button can't be unchecked. Check another of its group.")
	}
	if err := a.click(ctx, f.element, plainClick, verb+" "+f.Label()+"."); err != nil {
		return err
	}
	// A controlled box may flip back, or flip only once its request has been answered.
	if _, err := a.settle(ctx, a.lastInput.Add(settleLimit)); err != nil {
		return err
	}
	now, err := f.asField(ctx)
	if err != nil || now.Checked == checked {
		return ignoreStale(err)
	}
	return fault.New(fault.NoEffect, "Clicked %s, but it did not become %s: the page prevented it.%s", f.Label(), state, a.tab.news(ctx))
}

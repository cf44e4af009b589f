package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// SelectOption chooses options, by label or value, in a native select or in a list that the page draws.
func (h Handle) SelectOption(ctx context.Context, target Target, values []string) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		return a.choose(ctx, &f, values)
	})
}

func (a *action) choose(ctx context.Context, f *field, values []string) error {
	summary := "Selected " + snapshot.Quote(strings.Join(values, ", ")) + " in " + f.Label() + "."
	switch {
	case f.Kind == fieldvalue.Select:
		return a.chooseNative(ctx, f, values, summary)
	case f.Kind != fieldvalue.Popup && !f.Suggests:
		return fault.New(fault.NotActionable, "Nothing was done: %s is not a list of options. Click it, and then the option.", f.Label())
	case len(values) == 0:
		return fault.New(fault.InvalidArgument, "Give the label of an option in values.")
	}
	var before choiceState
	if err := f.call(ctx, &before, "choiceState"); err != nil {
		return err
	}
	clicked := false
	for _, value := range values {
		option, err := a.reveal(ctx, *f, value)
		if err != nil {
			return err
		}
		if slices.Contains(option.States, "checked") || (slices.Contains(option.States, "selected") && (len(values) > 1 || f.Multiple)) {
			a.begin("%s", summary)
			continue // In a list that takes several, a second click would take it out.
		}
		if err := a.click(ctx, option, plainClick, summary); err != nil {
			return err
		}
		if _, err := a.awaitSettled(ctx); err != nil {
			return err
		}
		clicked = clicked || !fieldvalue.Mentions(before.Shown, option.Name)
	}
	if err := a.closeList(ctx, *f); err != nil || !clicked {
		return err
	}
	return a.checkChosen(ctx, *f, before, values)
}

// choiceState is what a choice in a custom list would alter.
type choiceState struct {
	// Shown is the list's own text. ShowsChoice is set if that is one of its options.
	Shown       string
	ShowsChoice bool
	// Marks say which options are selected.
	Marks, Page string
}

// checkChosen makes sure that a click on an option did something. A list may show its choice anywhere, or be a menu of commands.
func (a *action) checkChosen(ctx context.Context, f field, before choiceState, values []string) error {
	var now choiceState
	var shows bool
	err := a.tab.poll(ctx, a.lastInput.Add(reactionTimeout), func() (bool, error) {
		err := f.call(ctx, &now, "choiceState")
		shows = now.Shown != before.Shown || (!before.ShowsChoice && (now != before || a.sentWrite()))
		return shows, err
	})
	if err != nil || shows {
		return ignoreElementGone(err)
	}
	if state, err := f.state(ctx); err != nil || (!before.ShowsChoice && fieldvalue.Mentions(state.Around, values[0])) {
		return ignoreElementGone(err)
	}
	return a.problem(NoticeAlteredValue, "Clicked the option, but the page did not take it: %s still shows %s.%s", f.Label(), snapshot.Quote(now.Shown), a.tab.recentChanges(ctx))
}

// closeList closes a list that stays open for further choices, where it would cover the page and fill the reply.
func (a *action) closeList(ctx context.Context, f field) error {
	for _, leave := range []func() error{
		func() error { return f.document.call(ctx, nil, "leaveField") },
		func() error { return a.pressChord(ctx, key.Chord{Key: key.Escape}) },
	} {
		var open bool
		if err := f.call(ctx, &open, "isListOpen"); err != nil || !open {
			return ignoreElementGone(err)
		}
		a.lastInput = time.Now()
		if err := leave(); err != nil {
			return err
		}
		if _, err := a.awaitSettled(ctx); err != nil {
			return err
		}
	}
	return nil
}

// chooseNative sets the selection by script, since the list is the browser's own and takes no page input.
func (a *action) chooseNative(ctx context.Context, f *field, values []string, summary string) error {
	var meant string
	var missing error
	if err := a.tab.poll(ctx, a.deadline, func() (bool, error) {
		if missing != nil {
			var err error
			if f.element, err = a.tab.byRef(ctx, f.Ref); err != nil {
				return false, err
			}
		}
		at, err := a.aim(ctx, f.element, forTyping)
		if err != nil {
			return false, err
		}
		f.element = at.element
		a.publishPointer(at.point)
		a.touch(Set, f.element)
		a.begin("%s", summary)
		if missing = f.call(ctx, &meant, "selectOptions", append([]string{}, values...)); fault.CodeOf(missing) == fault.NotFound {
			return false, nil // It may be still to come.
		}
		return true, missing
	}); err != nil || missing != nil {
		return cmp.Or(err, missing)
	}
	a.sentInput = true
	now, err := a.settledState(ctx, f)
	if err != nil || now.Value == meant {
		return ignoreElementGone(err)
	}
	if now.Value == f.Value && len(f.Options) > 0 && now.Value == f.Options[0] {
		// A select that is a menu of commands goes back to its first line, having done something.
		if v, err := a.tab.readView(ctx); err == nil && v.document == a.tab.shown.document && len(v.changes()) > 0 {
			a.tab.session.notify(NoticeAlteredValue, "%s went back to %s.", f.Label(), snapshot.Quote(now.Value))
			return nil
		}
	}
	return a.problem(NoticeAlteredValue, "The page undid the choice, and %s %s.", f.Label(), f.describeState(now))
}

// awaitOption waits for a custom list to show an option. It returns none if that doesn't come.
func (a *action) awaitOption(ctx context.Context, f field, value string, opened bool, until time.Time) (option *snapshot.Control, err error) {
	err = a.tab.poll(ctx, until, func() (bool, error) {
		err := f.call(ctx, &option, "findOption", value, opened, false)
		return option != nil, err
	})
	return option, err
}

// missingOption is the error that lists the options which a custom list does show.
func (f field) missingOption(ctx context.Context, value string) error {
	return f.call(ctx, nil, "findOption", value, true, true)
}

// reveal brings an option into a custom list: by opening that, and then by typing in its search field.
func (a *action) reveal(ctx context.Context, f field, value string) (element, error) {
	option, err := a.awaitOption(ctx, f, value, false, time.Now())
	var open bool
	if err == nil && option == nil {
		err = f.call(ctx, &open, "isListOpen")
	}
	if err == nil && option == nil && !open {
		err = a.click(ctx, f.element, plainClick, "Opened "+f.Label()+".")
	}
	if err == nil && option == nil {
		option, err = a.awaitOption(ctx, f, value, true, time.Now().Add(reactionTimeout))
	}
	if err == nil && option == nil {
		option, err = a.searchList(ctx, f, value)
	}
	if err != nil {
		return element{}, err
	}
	a.subject = f.element
	return element{f.document.expose(option), f.document}, nil
}

// searchList types in an open list's search field, if it has one, and waits for the option.
func (a *action) searchList(ctx context.Context, f field, value string) (*snapshot.Control, error) {
	// This names the options before a search has filtered them away.
	missing := f.missingOption(ctx, value)
	if missing != nil && fault.CodeOf(missing) != fault.NotFound {
		return nil, missing
	}
	search, err := a.fieldToTypeIn(ctx, Target{})
	searches := missing != nil && err == nil && search.Kind == fieldvalue.Text && !search.ReadOnly
	if searches {
		if _, err := (&textEntry{action: a, field: &search, value: value}).retype(ctx); err != nil {
			return nil, err
		}
	}
	option, err := a.awaitOption(ctx, f, value, true, later(a.deadline, time.Now().Add(debounceTimeout)))
	if err != nil || option != nil {
		return option, err
	}
	if searches {
		_, err = (&textEntry{action: a, field: &search}).retype(ctx)
	} else {
		missing = f.missingOption(ctx, value)
	}
	return nil, cmp.Or(err, missing, fault.New(fault.NotFound, "The option %s came and went. Try again.", snapshot.Quote(value)))
}

// pick makes a choice of the text that was just entered in a combobox, since typing alone often leaves the page with no value.
func (a *action) pick(ctx context.Context, f *field, value string) error {
	// A search that is still to run would open the list again after the choice.
	if err := a.tab.poll(ctx, a.lastInput.Add(debounceTimeout), func() (narrowed bool, err error) {
		err = f.call(ctx, &narrowed, "isNarrowedTo", value)
		return narrowed, err
	}); err != nil {
		return err
	}
	option, err := a.awaitOption(ctx, *f, value, true, a.lastInput.Add(debounceTimeout))
	if err == nil && option == nil {
		// A debounced search may have only just begun.
		if _, err = a.settle(ctx, time.Now().Add(settleTimeout)); err == nil {
			option, err = a.awaitOption(ctx, *f, value, true, time.Now())
		}
	}
	if err != nil {
		return err
	}
	if option == nil {
		return a.keepTyped(ctx, f, value)
	}
	if err := a.click(ctx, element{f.document.expose(option), f.document}, plainClick, a.summary); err != nil {
		return err
	}
	if _, err := a.awaitSettled(ctx); err != nil {
		return err
	}
	return a.closeList(ctx, *f)
}

// keepTyped leaves a combobox with a text that is none of its options, which is right only if the page keeps that.
func (a *action) keepTyped(ctx context.Context, f *field, value string) error {
	missing := f.missingOption(ctx, value)
	var err error
	if f.TakesTags && f.Key == "" {
		_, err = a.pressOn(ctx, f.element, key.Chord{Key: key.Enter}, makingTag)
	}
	if a.lastInput = time.Now(); err == nil {
		err = f.document.call(ctx, nil, "leaveField")
	}
	if err != nil {
		return err
	}
	now, err := a.settledState(ctx, f)
	if err != nil || (f.holds(now, value) && !now.Unset) || (now.Value == "" && fieldvalue.Mentions(now.Around, value)) {
		return err
	}
	return missing
}

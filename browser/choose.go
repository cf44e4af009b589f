package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// SelectOption chooses options, by label or value, in a native select or in a list that the page draws.
func (h Session) SelectOption(ctx context.Context, target Target, values []string) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		return a.choose(ctx, f, values)
	})
}

func (a *action) choose(ctx context.Context, f field, values []string) error {
	summary := "Selected " + snapshot.Quote(strings.Join(values, ", ")) + " in " + f.Label() + "."
	switch {
	case f.Kind == nativeSelect:
		return a.chooseNative(ctx, f, values, summary)
	case f.Kind != popupList && !f.Suggests:
		return fault.New(fault.NotActionable, "Nothing was done: %s is not a list of options. Click it, and then the option.", f.Label())
	case len(values) == 0:
		return fault.New(fault.InvalidArgument, "Give the label of an option in values.")
	}
	for _, value := range values {
		option, err := a.reveal(ctx, f, value)
		if err != nil {
			return err
		}
		if slices.Contains(option.States, "selected") && len(values) > 1 {
			continue // In a list that takes several, a second click would take it out.
		}
		if err := a.click(ctx, option, plainClick, summary); err != nil {
			return err
		}
	}
	return nil
}

// chooseNative sets the selection by script, since the list is the browser's own and takes no page input.
func (a *action) chooseNative(ctx context.Context, f field, values []string, summary string) error {
	at, err := a.aim(ctx, f.element, forTyping)
	if err != nil {
		return err
	}
	a.mark(at.point)
	a.commit("%s", summary)
	var kept bool
	if err := at.call(ctx, &kept, "selectOptions", append([]string{}, values...)); err != nil || kept {
		return err
	}
	return fault.New(fault.NoEffect, "The page undid the choice in %s.%s", f.Label(), a.tab.news(ctx))
}

// reveal brings an option into a custom list: by opening that, and then by typing in its search field.
func (a *action) reveal(ctx context.Context, f field, value string) (element, error) {
	var option *snapshot.Control
	lookFor := func(patience time.Duration) error {
		return a.tab.poll(ctx, time.Now().Add(patience), func() (bool, error) {
			err := f.call(ctx, &option, "findOption", value, false)
			return option != nil, err
		})
	}
	err := lookFor(0)
	if err == nil && option == nil && !slices.Contains(f.States, "expanded") {
		if err = a.click(ctx, f.element, plainClick, "Opened "+f.Label()+"."); err == nil {
			err = lookFor(reactionGrace)
		}
	}
	if err == nil && option == nil {
		// This names the options before a search has filtered them away.
		missing := f.call(ctx, &option, "findOption", value, true)
		if err = missing; fault.CodeOf(missing) == fault.NotFound {
			if err = a.searchList(ctx, value, func() error { return lookFor(settleLimit) }); err == nil && option == nil {
				err = cmp.Or(a.searchList(ctx, "", nil), missing)
			}
		}
	}
	if err != nil {
		return element{}, err
	}
	a.subject = f.element
	return element{f.document.present(option), f.document}, nil
}

// searchList replaces the text of an open list's search field, if it has one, and then waits for its answer.
func (a *action) searchList(ctx context.Context, text string, await func() error) error {
	search, err := a.fieldToTypeIn(ctx, Target{})
	if err != nil || search.Kind != textField || search.ReadOnly {
		return nil //nolint:nilerr // With no search field, the options that are showing are all there are.
	}
	if err := search.focus(ctx, true); err != nil {
		return err
	}
	if text == "" {
		return a.strikeNamed(ctx, "Delete")
	}
	if err := a.typeText(ctx, text); err != nil {
		return err
	}
	return await()
}

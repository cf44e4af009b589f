package browser

import (
	"context"
	"strings"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// SelectText selects the first place where a text is, in an element or on the page.
func (h Handle) SelectText(ctx context.Context, target Target, text string) (Outcome, error) {
	if strings.TrimSpace(text) == "" {
		return Outcome{}, fault.New(fault.InvalidArgument, "Give the words to select in text. To select all of a field, press Control+a.")
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		e, where, err := a.selectionScope(ctx, target)
		if err != nil {
			return err
		}
		var count int
		if err := a.tab.poll(ctx, a.deadline, func() (bool, error) {
			err := e.call(ctx, &count, "selectText", text)
			return count > 0, err
		}); err != nil {
			return err
		}
		if count == 0 {
			return fault.New(fault.NotFound, "Nothing was selected: %s is not in %s. Give the words as %s shows them.", snapshot.Quote(text), where, tool("browser_get_text", "text"))
		}
		a.beginPassive("Selected %s in %s.", snapshot.Quote(text), where)
		a.hasHiddenChange = true
		if count > 1 {
			a.tab.session.notify(NoticeSeveralMatches, "It is there %d times, and this is the first. For another, give more words or a smaller element.", count)
		}
		return nil
	})
}

func (a *action) selectionScope(ctx context.Context, target Target) (e element, label string, err error) {
	if !target.isSet() {
		e, err = a.tab.within(ctx, target)
		return e, "the page", err
	}
	at, err := a.reach(ctx, target, requirements{})
	if err != nil {
		return e, "", err
	}
	f, err := at.asField(ctx)
	if err == nil && (f.Editor == fieldvalue.DrawnEditor || f.Editor == fieldvalue.Terminal) {
		err = fault.New(fault.NotActionable, "Nothing was selected: %s keeps its own selection. Use its keys, such as Control+f or Shift+ArrowRight.", f.Label())
	}
	return at.element, at.Label(), err
}

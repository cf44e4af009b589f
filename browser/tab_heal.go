package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/fault"
	"spyglass/internal/likeness"
)

// resolveKnown is resolve for a script that knows what its elements look like. Where a selector fails, it goes on only with what is clearly the same.
func (t *tab) resolveKnown(ctx context.Context, tracker *likeness.Tracker, target Target, deadline time.Time) (e element, err error) {
	looks := tracker.Looks(target.Selector)
	if len(looks) == 0 {
		if e, err = t.resolve(ctx, target, deadline); err == nil && tracker.Learns() {
			var look likeness.Look
			if e.call(ctx, &look, "learnLook", t.session.call.reads()) == nil {
				tracker.Observe(target.Selector, look.WithTexts(t.session.secrets.Text))
			}
		}
		return e, err
	}
	// What stands in its place may yet turn into it, as "Saving…" does.
	var mismatch string
	err = t.poll(ctx, deadline, func() (_ bool, err error) {
		if e, err = t.resolve(ctx, target, deadline); err == nil {
			mismatch, err = e.mismatch(ctx, looks)
		}
		return mismatch == "" && err == nil, ignoreElementGone(err)
	})
	switch code := fault.CodeOf(err); {
	case err == nil && mismatch == "":
		return e, nil
	case err == nil:
		reason := fmt.Sprintf("it finds %s %s, which %s", snapshot.Escape(e.Role), snapshot.Quote(e.Name), mismatch)
		return t.heal(ctx, tracker, target, reason, fault.New(fault.NotFound, "Nothing was done: the selector is %s, but %s.", snapshot.Quote(target.Selector), reason))
	case code == fault.NotFound:
		return t.heal(ctx, tracker, target, "it finds nothing", err)
	case code == fault.Ambiguous && !slices.ContainsFunc(looks, likeness.Look.IsChosenByParameter):
		return t.heal(ctx, tracker, target, "it finds several elements", err)
	}
	return e, err
}

// mismatch is "" if the element may have any of some looks.
func (e element) mismatch(ctx context.Context, looks []likeness.Look) (mismatch string, err error) {
	var found []likeness.Candidate
	err = e.call(ctx, &found, "compareWith", looks)
	for i := range found {
		if mismatch = likeness.Mismatch(looks[i], found[i]); mismatch == "" {
			break
		}
	}
	return mismatch, err
}

// heal finds the element by its look, or else adds to the selector's error why it couldn't.
func (t *tab) heal(ctx context.Context, tracker *likeness.Tracker, target Target, reason string, failure error) (element, error) {
	// Only a walk finds what is clickable without a role.
	if _, err := t.readView(ctx); err != nil {
		return element{}, err
	}
	var chosen element
	which, plausible, looks := -1, 0, tracker.Looks(target.Selector)
	for i, look := range looks {
		e, count, err := t.choose(ctx, look)
		if err != nil {
			return element{}, err
		}
		switch isNew := e.Control != nil && (chosen.Control == nil || e.Ref != chosen.Ref); {
		case isNew:
			chosen, which, plausible = e, i, plausible+1
		case e.Control == nil:
			plausible += count
		}
	}
	if which < 0 || plausible > 1 {
		return element{}, fault.New(fault.CodeOf(failure), "%w\n%s", failure, whyUnhealed(looks[0], plausible))
	}
	found, err := chosen.locators(ctx, looks[which].Read)
	if err != nil {
		return element{}, err
	}
	tracker.Heal(target.Selector, which, t.session.secrets.Text(reason), found.Look, found.Selectors())
	return chosen, nil
}

func whyUnhealed(look likeness.Look, plausible int) string {
	was := snapshot.Escape(cmp.Or(look.Role, look.Tag)) + " " + snapshot.Quote(look.Name)
	if look.Row != "" {
		was += " in the row " + snapshot.Quote(look.Row)
	}
	switch {
	case plausible > 1:
		return fmt.Sprintf("It was %s, and %d elements could be that, so none was used.", was, plausible)
	case look.IsChosenByParameter():
		return "The parameters ask for " + was + ", and no element is clearly that. Check them too."
	}
	return "It was " + was + ", and no element is clearly that."
}

// choose returns the element that clearly has a look or, if none does, how many might.
func (t *tab) choose(ctx context.Context, look likeness.Look) (e element, plausible int, err error) {
	var candidates []likeness.Candidate
	var documents []*document
	err = t.everyDocument(ctx, func(d *document) error {
		var here []likeness.Candidate
		err := d.callWithin(ctx, walkTimeout, &here, "candidatesFor", look)
		for _, candidate := range here {
			candidates, documents = append(candidates, candidate), append(documents, d)
		}
		return err
	})
	index, plausible := likeness.Choose(look, candidates)
	if err != nil || index < 0 {
		return e, plausible, err
	}
	var control snapshot.Control
	if err := documents[index].call(ctx, &control, "describeId", candidates[index].ID); err != nil {
		return e, 0, err
	}
	return element{documents[index].expose(&control), documents[index]}, 1, nil
}

func (c *runningCall) reads() bool { return c.Step == steplog.Read }

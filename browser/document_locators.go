package browser

import (
	"context"
	"slices"

	"spyglass/browser/selector"
	"spyglass/browser/steplog"
	"spyglass/internal/fault"
)

// locators lists the selectors that find just this element in its tab. For one that is read, they don't use its text.
func (e element) locators(ctx context.Context, reading bool) (*steplog.Element, error) {
	found := &steplog.Element{Role: e.Role, Name: e.Name}
	if err := e.call(ctx, found, "locatorsOf", reading); err != nil {
		return nil, err
	}
	for d := e.document; d.parent != nil; d = d.parent {
		var frame steplog.Element
		if err := d.parent.call(ctx, &frame, "locatorsOf", d.owner, false); err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(frame.Locators, func(l steplog.Locator) bool { return !l.Unportable }); at >= 0 {
			found.Frames = slices.Insert(found.Frames, 0, frame.Locators[at])
		}
	}
	if err := e.markTwinsInFrames(ctx, found); err != nil {
		return nil, err
	}
	if len(found.Locators) == 0 {
		return nil, fault.New(fault.NotFound, "No selector finds just %s.", e.Label())
	}
	return found, nil
}

// markTwinsInFrames finds the locators that match in another document too. The top document has no frame to put before them, so it drops them.
func (e element) markTwinsInFrames(ctx context.Context, found *steplog.Element) error {
	t := e.document.tab
	if locked(t.session, func() bool { return len(t.frames) == 0 }) {
		return nil
	}
	selectors := make([]selector.Selector, len(found.Locators))
	for i, l := range found.Locators {
		selectors[i] = l.Selector
	}
	err := t.everyDocument(ctx, func(d *document) error {
		if d == e.document {
			return nil
		}
		var matched []bool
		err := d.call(ctx, &matched, "matchAny", selectors)
		for i := range matched {
			found.Locators[i].Framed = found.Locators[i].Framed || matched[i]
		}
		return err
	})
	isFramed := func(l steplog.Locator) bool { return l.Framed }
	if alone := slices.DeleteFunc(slices.Clone(found.Locators), isFramed); e.document.parent == nil && len(alone) > 0 {
		found.Locators = alone
	}
	return err
}

// durableSelector is the best of an element's locators.
func (e element) durableSelector(ctx context.Context) (string, error) {
	found, err := e.locators(ctx, false)
	if err != nil {
		return "", err
	}
	return found.String(), nil
}

package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"spyglass/browser/snapshot"
)

// maxLoads is how often "bottom" lets an endless list load more.
const maxLoads = 10

type scrollPosition struct {
	// Region is the id of the element that scrolled, or 0 for the page.
	Region       int
	Moved        bool
	Above, Below int
}

// Scroll scrolls the page or a region, or an element into view, and shows what is then on screen.
func (h Handle) Scroll(ctx context.Context, target Target, direction string, pixels int) (Outcome, error) {
	if !target.isSet() || pixels != 0 {
		direction = cmp.Or(direction, "down")
	}
	return h.act(ctx, func(ctx context.Context, a *action) (err error) {
		var e element
		if target.isSet() {
			e, err = a.find(ctx, target)
		} else {
			e, err = a.tab.within(ctx, target)
		}
		if err != nil {
			return err
		}
		a.beginPassive("Scrolled.")
		var at scrollPosition
		if err := e.call(ctx, &at, "scrollOn", direction, pixels); err != nil {
			return err
		}
		endless := false
		if direction == "bottom" {
			if endless, err = a.followEndless(ctx, e, &at); err != nil {
				return err
			}
		}
		a.summary = at.describe(direction, endless)
		before := a.tab.shown.page
		a.afterwards = func(ctx context.Context, o *Outcome) error {
			if !at.Moved && direction != "" {
				return nil
			}
			return a.showScrolled(ctx, before, e.document, at.Region, o)
		}
		return nil
	})
}

// showScrolled shows what is in view. The rows that a list draws as it scrolls are left out of the other changes, but a button that it enables is told.
func (a *action) showScrolled(ctx context.Context, before *snapshot.Page, d *document, region int, o *Outcome) error {
	elsewhere, err := a.changesOutside(ctx, before, d, region)
	if err != nil {
		return err
	}
	inView, err := a.showOnScreen(ctx, d, region, o)
	if err != nil || inView == nil {
		return err
	}
	if elsewhere = slices.DeleteFunc(elsewhere, func(change snapshot.Change) bool { return inView.Has(change.Line) }); len(elsewhere) > 0 {
		o.Page += "\nChanged elsewhere:\n" + snapshot.Shorten(elsewhere.String(), briefChars)
	}
	return nil
}

// changesOutside lists the new and altered lines outside a region. When the page itself scrolled, only altered controls count.
func (a *action) changesOutside(ctx context.Context, before *snapshot.Page, d *document, region int) (snapshot.Changes, error) {
	if before == nil {
		return nil, nil
	}
	inside := snapshot.Render(nil)
	if region != 0 {
		page, err := d.walkWithFrames(ctx, scope{element: region})
		if err != nil {
			return nil, ignoreElementOrPageGone(err)
		}
		inside = snapshot.Render(page.Tokens)
	}
	return slices.DeleteFunc(snapshot.Compare(before, a.tab.shown.page), func(change snapshot.Change) bool {
		return change.Kind == snapshot.Removed || change.Kind == snapshot.Moved || inside.Has(change.Line) ||
			(region == 0 && (change.Kind == snapshot.Added || len(change.Controls()) == 0))
	}), nil
}

// followEndless scrolls on for as long as more comes, and reports whether there is more still.
func (a *action) followEndless(ctx context.Context, e element, at *scrollPosition) (bool, error) {
	for range maxLoads {
		var next scrollPosition
		err := a.tab.poll(ctx, time.Now().Add(reactionTimeout), func() (bool, error) {
			if _, err := a.settle(ctx, time.Now().Add(settleTimeout)); err != nil {
				return false, err
			}
			a.lastInput = time.Now()
			err := e.call(ctx, &next, "scrollOn", "bottom", 0)
			return next.Moved, err
		})
		if err != nil || !next.Moved {
			return false, ignoreElementOrPageGone(err)
		}
		*at = next
	}
	return true, nil
}

func (p scrollPosition) describe(direction string, endless bool) string {
	switch {
	case endless:
		return fmt.Sprintf("Scrolled down while more loaded %d times, and there may be more. Scroll again to go on.", maxLoads)
	case !p.Moved && direction != "":
		return "It scrolls no further that way."
	case direction == "left" || direction == "right":
		return fmt.Sprintf("Scrolled: %d px are to the left and %d to the right. In view:", p.Above, p.Below)
	case p.Below == 0 && p.Above > 0:
		return "Scrolled to the bottom. In view:"
	}
	return fmt.Sprintf("Scrolled: %d px are above and %d below. In view:", p.Above, p.Below)
}

// showSection adds what a link to #section has brought into view, if it was such a link.
func (a *action) showSection(ctx context.Context, d *document, o *Outcome) error {
	var jumped bool
	if err := d.call(ctx, &jumped, "showsSection"); err != nil || !jumped {
		return ignoreElementOrPageGone(err)
	}
	changes := o.Page
	_, err := a.showOnScreen(ctx, d, 0, o)
	o.Page = strings.TrimPrefix(changes+"\nIn view:\n"+o.Page, "\n")
	return err
}

// showOnScreen puts what is in view in the outcome, and returns it. It returns nil for a region that is gone.
func (a *action) showOnScreen(ctx context.Context, d *document, region int, o *Outcome) (*snapshot.Page, error) {
	walked, err := d.walkWithFrames(ctx, scope{element: region, onScreen: true})
	if err != nil {
		return nil, ignoreElementOrPageGone(err)
	}
	page := snapshot.Render(walked.Tokens)
	excerpt, err := page.Part(a.call.MaxChars, "")
	o.Page = excerpt.Text
	a.tab.markShown(excerpt.Controls)
	return page, err
}

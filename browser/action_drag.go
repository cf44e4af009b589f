package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/mafredri/cdp/protocol/input"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
	"spyglass/internal/words"
)

// Drag says where a drag starts, and one of: where it ends, how far it goes, or the points that it passes.
type Drag struct {
	From, To Place
	By       *Point
	// Path's points are offsets in From's element, if it has one. The first is the start, unless From has a point.
	Path []Point
}

// Drag drags by pointer events or as an HTML5 drag, whichever the page starts.
func (h Handle) Drag(ctx context.Context, drag Drag) (Outcome, error) {
	if err := drag.check(); err != nil {
		return Outcome{}, err
	}
	if drag.From.At == nil && len(drag.Path) > 0 {
		drag.From.At, drag.Path = &drag.Path[0], drag.Path[1:]
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		a.reactionTimeout = reactionTimeout
		if drag.To.Target.isSet() {
			return a.dragToElement(ctx, drag.From, drag.To)
		}
		source, label, err := a.reachPlace(ctx, drag.From, forPressing)
		if err != nil {
			return err
		}
		a.subject = source.element
		points, way := drag.route(source.point)
		if drag.To.At != nil {
			if _, _, err := a.reachPlace(ctx, drag.To, forPointing); err != nil {
				return err
			}
		}
		return a.dragFrom(ctx, source, fmt.Sprintf("Dragged %s %s.", label, way), func(h *dragger) error {
			return h.moveThrough(ctx, points...)
		})
	})
}

func (d Drag) check() error {
	ends := 0
	for _, given := range []bool{d.To.isSet(), d.By != nil, len(d.Path) > 0} {
		if given {
			ends++
		}
	}
	switch {
	case ends != 1:
		return fault.New(fault.InvalidArgument, "Say where to drop it, in one way: to_ref or to_selector, to_x and to_y, by_x and by_y, or path.")
	case len(d.Path) == 1 && d.From.At == nil:
		return fault.New(fault.InvalidArgument, "A path needs two points or more, or else x and y to start from.")
	}
	return nil
}

// route gives the points of the window that a drag passes from its start, and words them.
func (d Drag) route(start Point) (points []Point, way string) {
	switch {
	case d.By != nil:
		return []Point{start.plus(*d.By)}, "by " + d.By.String()
	case d.To.At != nil:
		return []Point{*d.To.At}, "to " + d.To.At.String()
	}
	for _, point := range d.Path {
		points = append(points, start.plus(Point{point.X - d.From.At.X, point.Y - d.From.At.Y}))
	}
	return points, "through " + words.Count(len(points), "point")
}

func (a *action) dragToElement(ctx context.Context, from, to Place) error {
	// Only a walk finds which elements take drops, and a script makes none.
	if a.call.Style == replystyle.Quiet {
		if _, err := a.tab.readView(ctx); err != nil {
			return err
		}
	}
	destination, err := a.find(ctx, to.Target)
	if err != nil {
		return err
	}
	// A drop zone needn't take the pointer.
	var shows bool
	if err := destination.call(ctx, &shows, "isShowing"); err != nil {
		return err
	} else if !shows {
		return fault.New(fault.NotActionable, "Nothing was done: %s is not visible. %s", destination.Label(), seeWhatNext)
	}
	if _, err := destination.box(ctx, true); err != nil {
		return err
	}
	source, label, err := a.reachPlace(ctx, from, forPressing)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("Dragged %s to %s.", label, destination.Label())
	if !to.isElement() || !from.isElement() || source.document != destination.document {
		return a.dragFrom(ctx, source, summary, func(h *dragger) error { return h.goTo(ctx, destination, to.At) })
	}
	if err := source.call(ctx, nil, "planDrag", destination.ID); err != nil {
		return err
	}
	grip, err := a.gripOf(ctx, source)
	if err != nil {
		return err
	}
	if err := a.dragFrom(ctx, grip, summary, func(h *dragger) error { return h.steer(ctx, grip) }); err != nil {
		return err
	}
	return a.checkDropped(ctx, source.element, destination)
}

// gripOf is where to take hold of a thing: its handle, if it has one that can be reached.
func (a *action) gripOf(ctx context.Context, source hitPoint) (hitPoint, error) {
	var handle *snapshot.Control
	if err := source.call(ctx, &handle, "handleOf"); err != nil || handle == nil {
		return source, err
	}
	if err := a.moveTo(ctx, source.point); err != nil { // It may show only under the pointer.
		return source, err
	}
	if grip, _, obstacle := (element{source.document.expose(handle), source.document}).aimOnce(ctx, forPointing); obstacle == nil {
		return grip, nil
	}
	return source, nil
}

// checkDropped makes sure that a thing which the page moves has landed on its target.
func (a *action) checkDropped(ctx context.Context, source, destination element) error {
	if _, err := a.awaitSettled(ctx); err != nil {
		return err
	}
	var verdict struct {
		Place                    string
		Stayed, Expected, Beside bool
	}
	if err := source.document.call(ctx, &verdict, "judgeDrag"); err != nil || verdict.Place == "" {
		return err
	}
	place := snapshot.Escape(verdict.Place)
	if !verdict.Stayed {
		return fault.New(fault.NoEffect, "Dragged %s, but it ended up %s, and not at %s.%s", source.Label(), place, destination.Label(), a.tab.recentChanges(ctx))
	}
	if !verdict.Expected {
		// One thing may be dropped on another to link or merge the two. Between rows, the pointer alone changes lines.
		v, err := a.tab.readView(ctx)
		if err != nil || v.document != a.tab.shown.document || a.sentWrite() || slices.ContainsFunc(v.changes(), func(change snapshot.Change) bool { return !verdict.Beside || !mayBeHover(change) }) {
			return err
		}
	}
	return fault.New(fault.NoEffect, "Dragged %s, but the page did not take it at %s: it is still %s. If it has a handle, drag that.%s", source.Label(), destination.Label(), place, a.tab.recentChanges(ctx))
}

// mayBeHover reports whether a change could be only a row's tools or tooltip, coming or going with the pointer.
func mayBeHover(change snapshot.Change) bool {
	if change.Kind == snapshot.Added && slices.Contains([]string{"dialog", "alert", "status", "menu"}, change.Opens) {
		return false
	}
	return change.Kind == snapshot.Removed || change.Opens == "tooltip" || len(change.Controls()) > 0
}

// dragFrom presses, lets move take the pointer somewhere, and lets go there.
func (a *action) dragFrom(ctx context.Context, source hitPoint, summary string, move func(*dragger) error) error {
	if err := a.enterFrame(ctx, source); err != nil {
		return err
	}
	a.touch(Dragged, source.element)
	a.begin("%s", summary)
	t := a.tab
	// Left to itself, the browser hands an HTML5 drag to the operating system.
	t.session.update(func() { t.dragged = nil })
	t.cdp.Post("Input.setInterceptDrags", input.NewSetInterceptDragsArgs(true))
	defer t.cdp.Post("Input.setInterceptDrags", input.NewSetInterceptDragsArgs(false))

	a.publishPointer(source.point)
	hand := &dragger{action: a, at: source.point}
	defer hand.release()
	if err := a.send(ctx, a.mouse("mouseMoved", hand.at, press{}), a.mouse("mousePressed", hand.at, plainClick)); err != nil {
		return err
	}
	if err := move(hand); err != nil {
		return err
	}
	a.publishPointer(hand.at)
	return hand.drop(ctx)
}

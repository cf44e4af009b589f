package browser

import (
	"context"
	"math"

	"github.com/mafredri/cdp/protocol/input"
)

const dragSteps = 6

// Drag drags one element onto another, by pointer events or as an HTML5 drag, whichever the page starts.
func (h Session) Drag(ctx context.Context, from, to Target) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		destination, err := a.reach(ctx, to, forPointing)
		if err != nil {
			return err
		}
		source, err := a.reach(ctx, from, forPressing)
		if err != nil {
			return err
		}
		if err := a.enterFrame(ctx, source); err != nil {
			return err
		}
		a.grace = reactionGrace
		a.commit("Dragged %s to %s.", source.Label(), destination.Label())
		return a.drag(ctx, source.point, destination.element)
	})
}

func (a *action) drag(ctx context.Context, start Point, destination element) error {
	t := a.tab
	// Left to itself, the browser hands an HTML5 drag to the operating system.
	t.session.update(func() { t.dragged = nil })
	t.cdp.Post("Input.setInterceptDrags", input.NewSetInterceptDragsArgs(true))
	defer t.cdp.Post("Input.setInterceptDrags", input.NewSetInterceptDragsArgs(false))

	a.mark(start)
	hand := &hand{action: a, at: start}
	defer hand.letGo()
	if err := a.send(ctx, a.mouse("mouseMoved", start, press{}), a.mouse("mousePressed", start, plainClick)); err != nil {
		return err
	}
	place, err := destination.box(ctx, true)
	if err != nil {
		return err
	}
	// Sortable lists swap once the pointer is past the middle of an item.
	end := place.centre()
	if dx, dy := end.X-start.X, end.Y-start.Y; math.Abs(dy) > math.Abs(dx) {
		end.Y += math.Copysign(min(place.Height/4, 12), dy)
	} else {
		end.X += math.Copysign(min(place.Width/4, 12), dx)
	}
	for step := 1.0; step <= dragSteps+1; step++ {
		share := min(step/dragSteps, 1)
		if err := hand.move(ctx, Point{start.X + (end.X-start.X)*share, start.Y + (end.Y-start.Y)*share}); err != nil {
			return err
		}
		if step >= dragSteps {
			// Let the page finish making room before it sees the pointer again.
			if err := a.awaitQuiet(ctx, a.deadline); err != nil {
				return err
			}
		}
	}
	a.mark(end)
	return hand.drop(ctx)
}

// hand is the pointer while its button is down.
type hand struct {
	action *action
	at     Point
	// carried is set once the page has begun an HTML5 drag.
	carried *dragData
	dropped bool
}

func (h *hand) move(ctx context.Context, to Point) error {
	a := h.action
	h.at = to
	if h.carried != nil {
		return h.carry(ctx, "dragOver")
	}
	if err := a.send(ctx, a.mouse("mouseMoved", to, press{button: input.MouseButtonLeft})); err != nil {
		return err
	}
	if h.carried = locked(a.tab.session, func() *dragData { return a.tab.dragged }); h.carried == nil {
		return nil
	}
	// Libraries finish setting up a drag in a timer.
	if err := a.awaitQuiet(ctx, a.deadline); err != nil {
		return err
	}
	return h.carry(ctx, "dragEnter")
}

func (h *hand) carry(ctx context.Context, kind string) error {
	return h.action.send(ctx, h.action.tab.cdp.Post("Input.dispatchDragEvent", input.NewDispatchDragEventArgs(kind, h.at.X, h.at.Y, *h.carried)))
}

func (h *hand) drop(ctx context.Context) error {
	h.dropped = true
	h.action.commit("%s", h.action.summary)
	if h.carried != nil {
		return h.carry(ctx, "drop")
	}
	return h.action.send(ctx, h.action.mouse("mouseReleased", h.at, plainClick))
}

// letGo keeps a drag that failed half-way from leaving the button down.
func (h *hand) letGo() {
	if !h.dropped {
		h.action.tab.cdp.Post("Input.cancelDragging", nil)
		h.action.mouse("mouseReleased", h.at, plainClick)
	}
}

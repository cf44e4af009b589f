package browser

import (
	"context"
	"math"
	"time"

	"github.com/mafredri/cdp/protocol/input"
)

const (
	dragSteps = 6
	// maxAims is how often a drag aims again at a target that has shifted.
	maxAims = 6
)

// dragger is the pointer while its button is down.
type dragger struct {
	action *action
	at     Point
	// dragData is set once the page has begun an HTML5 drag.
	dragData *dragData
	dropped  bool
}

// goTo follows an element's middle, or an offset in it, until that stays put.
func (h *dragger) goTo(ctx context.Context, e element, offset *Point) error {
	for range maxAims {
		box, err := e.box(ctx, true)
		if err != nil {
			return err
		}
		end := box.centre()
		if offset != nil {
			end = Point{box.X, box.Y}.plus(*offset)
		}
		if end.isNear(h.at) {
			break
		}
		if err := h.moveThrough(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

// steer goes where the page's script says until the page shows the thing in its place. If it shows it elsewhere, the thing is taken back.
func (h *dragger) steer(ctx context.Context, source hitPoint) error {
	for round := 0; ; round++ {
		var course struct {
			Point                     Point
			Placed, Astray, Elsewhere bool
		}
		if err := source.document.call(ctx, &course, "steerDrag"); err != nil {
			return err
		}
		box, err := source.document.inViewport(ctx, Box{X: course.Point.X, Y: course.Point.Y})
		if err != nil {
			return err
		}
		end := Point{math.Round(box.X), math.Round(box.Y)}
		switch {
		case round > 0 && course.Placed, !course.Astray && end.isNear(h.at), round == maxAims && !course.Elsewhere:
			return nil
		case round == maxAims:
			return h.moveThrough(ctx, source.point)
		}
		if err := h.moveThrough(ctx, end); err != nil {
			return err
		}
	}
}

// moveThrough passes through points, and rests on the last.
func (h *dragger) moveThrough(ctx context.Context, points ...Point) error {
	for _, point := range points {
		if err := h.moveInSteps(ctx, point, max(dragSteps/len(points), 1)); err != nil {
			return err
		}
	}
	return h.settle(ctx)
}

// moveInSteps moves in steps, as pages start a drag only after the first few pixels.
func (h *dragger) moveInSteps(ctx context.Context, to Point, steps int) error {
	from := h.at
	for step := 1; step <= steps; step++ {
		share := float64(step) / float64(steps)
		if err := h.move(ctx, Point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}); err != nil {
			return err
		}
	}
	return nil
}

// settle lets the page finish making room, shows it the pointer again, and lets it answer that.
func (h *dragger) settle(ctx context.Context) error {
	const patience = 800 * time.Millisecond
	if err := h.action.awaitQuiet(ctx, time.Now().Add(patience)); err != nil {
		return err
	}
	if err := h.move(ctx, h.at); err != nil {
		return err
	}
	return h.action.awaitQuiet(ctx, time.Now().Add(patience))
}

func (h *dragger) move(ctx context.Context, to Point) error {
	a := h.action
	h.at = to
	if h.dragData != nil {
		return h.sendDragEvent(ctx, "dragOver")
	}
	if err := a.send(ctx, a.mouse("mouseMoved", to, press{button: input.MouseButtonLeft})); err != nil {
		return err
	}
	if h.dragData = locked(a.tab.session, func() *dragData { return a.tab.dragged }); h.dragData == nil {
		return nil
	}
	// Libraries finish setting up a drag in a timer.
	if err := a.awaitQuiet(ctx, a.deadline); err != nil {
		return err
	}
	return h.sendDragEvent(ctx, "dragEnter")
}

func (h *dragger) sendDragEvent(ctx context.Context, kind string) error {
	return h.action.send(ctx, h.action.tab.cdp.Post("Input.dispatchDragEvent", input.NewDispatchDragEventArgs(kind, h.at.X, h.at.Y, *h.dragData)))
}

func (h *dragger) drop(ctx context.Context) error {
	h.dropped = true
	h.action.begin("%s", h.action.summary)
	if h.dragData != nil {
		return h.sendDragEvent(ctx, "drop")
	}
	return h.action.send(ctx, h.action.mouse("mouseReleased", h.at, plainClick))
}

// release keeps a drag that failed half-way from leaving the button down.
func (h *dragger) release() {
	if !h.dropped {
		h.action.tab.cdp.Post("Input.cancelDragging", nil)
		h.action.mouse("mouseReleased", h.at, plainClick)
	}
}

package browser

import (
	"context"
	"math"
	"time"

	"github.com/mafredri/cdp/protocol/input"
)

const (
	dragSteps = 6
	// mostAims is how often a drag aims again at a target that has shifted.
	mostAims = 6
)

// hand is the pointer while its button is down.
type hand struct {
	action *action
	at     Point
	// carried is set once the page has begun an HTML5 drag.
	carried *dragData
	dropped bool
}

// goTo follows an element's middle, or an offset in it, until that stays put.
func (h *hand) goTo(ctx context.Context, e element, offset *Point) error {
	for range mostAims {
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
		if err := h.travel(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

// steer goes where the page's script says until the page shows the thing in its place. If it shows it elsewhere, the thing is taken back.
func (h *hand) steer(ctx context.Context, source aimed) error {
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
		case round > 0 && course.Placed, !course.Astray && end.isNear(h.at), round == mostAims && !course.Elsewhere:
			return nil
		case round == mostAims:
			return h.travel(ctx, source.point)
		}
		if err := h.travel(ctx, end); err != nil {
			return err
		}
	}
}

// travel passes through points, and rests on the last.
func (h *hand) travel(ctx context.Context, points ...Point) error {
	for _, point := range points {
		if err := h.glide(ctx, point, max(dragSteps/len(points), 1)); err != nil {
			return err
		}
	}
	return h.rest(ctx)
}

// glide moves in steps, as pages start a drag only after the first few pixels.
func (h *hand) glide(ctx context.Context, to Point, steps int) error {
	from := h.at
	for step := 1; step <= steps; step++ {
		share := float64(step) / float64(steps)
		if err := h.move(ctx, Point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}); err != nil {
			return err
		}
	}
	return nil
}

// rest lets the page finish making room, shows it the pointer again, and lets it answer that.
func (h *hand) rest(ctx context.Context) error {
	const patience = 800 * time.Millisecond
	if err := h.action.awaitQuiet(ctx, time.Now().Add(patience)); err != nil {
		return err
	}
	if err := h.move(ctx, h.at); err != nil {
		return err
	}
	return h.action.awaitQuiet(ctx, time.Now().Add(patience))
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

package browser

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// Point is a place in a viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (p Point) String() string { return fmt.Sprintf("%g, %g", p.X, p.Y) }

func (p Point) plus(offset Point) Point { return Point{p.X + offset.X, p.Y + offset.Y} }

func (p Point) isNear(other Point) bool { return math.Hypot(p.X-other.X, p.Y-other.Y) < 3 }

// Box is a rectangle in a viewport.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// hitPoint is a point that hits an element.
type hitPoint struct {
	element
	// point is in the tab's viewport, and inFrame in that of the element's own document.
	point, inFrame Point
}

// requirements is what an element must be before it gets input, beyond visible and uncovered.
type requirements struct {
	enabled, still bool
	// offset asks for one point of it, from its top left corner.
	offset *Point
}

var (
	forPressing = requirements{enabled: true, still: true}
	forTyping   = requirements{enabled: true}
	forPointing = requirements{still: true}
)

// aimReport is the page's answer: a point, or what keeps it from giving one.
type aimReport struct {
	Point    *Point
	Problem  string
	Cover    *snapshot.Control
	Controls []*snapshot.Control
	// Row is what may show a hidden element while the pointer is on it.
	Row *snapshot.Control
}

// aim waits until an element can take input, and scrolls it into view. One that is re-rendered meanwhile is followed.
func (a *action) aim(ctx context.Context, e element, needs requirements) (at hitPoint, err error) {
	var obstacle error
	hovered := map[int]bool{}
	err = a.tab.poll(ctx, a.deadline, func() (bool, error) {
		if obstacle != nil {
			again, err := a.tab.byRef(ctx, e.Ref)
			if err != nil {
				return false, err
			}
			e = again
		}
		var row *snapshot.Control
		// Each level of a menu that opens under the pointer shows the next.
		for at, row, obstacle = e.aimOnce(ctx, needs); row != nil && !hovered[row.ID] && !a.touches(); at, row, obstacle = e.aimOnce(ctx, needs) {
			hovered[row.ID] = true
			if err := a.hoverToReveal(ctx, element{row, e.document}); err != nil {
				return false, err
			}
		}
		switch fault.CodeOf(obstacle) {
		case fault.Covered, fault.NotActionable, fault.StaleRef:
			return false, nil
		default:
			return true, obstacle
		}
	})
	if err == nil {
		err = obstacle
	}
	return at, err
}

// hoverToReveal points at a row if it can. If it can't, the error is the hidden element's own.
func (a *action) hoverToReveal(ctx context.Context, row element) error {
	if at, _, obstacle := row.aimOnce(ctx, requirements{}); obstacle == nil {
		a.touch(Hovered, row)
		return a.moveTo(ctx, at.point)
	}
	return nil
}

// aimOnce returns a point on the element or, beside the obstacle, a row that may reveal it.
func (e element) aimOnce(ctx context.Context, needs requirements) (at hitPoint, row *snapshot.Control, err error) {
	var report aimReport
	if needs.offset != nil {
		err = e.call(ctx, &report, "aimAtOffset", needs.offset)
	} else {
		err = e.call(ctx, &report, "aim", needs.enabled, needs.still)
	}
	if err != nil {
		return hitPoint{}, nil, err
	}
	if report.Point == nil {
		return hitPoint{}, report.Row, e.obstacle(e.document, report)
	}
	at = hitPoint{element: e, point: *report.Point, inFrame: *report.Point}
	for d := e.document; d.parent != nil; d = d.parent {
		report = aimReport{}
		if err := d.parent.call(ctx, &report, "aimThroughFrame", d.owner, at.point); err != nil {
			return hitPoint{}, nil, err
		}
		if report.Point == nil {
			return hitPoint{}, nil, e.obstacle(d.parent, report)
		}
		at.point = *report.Point
	}
	return at, nil, nil
}

// Place is an element, a point of the window or, with both, an offset from the element's top left corner.
type Place struct {
	Target
	At *Point
}

func (p Place) isSet() bool { return p.Target.isSet() || p.At != nil }

// isElement reports whether it leaves the choice of a point to us.
func (p Place) isElement() bool { return p.At == nil }

// reachPlace finds where the pointer must go, and names that for a reply.
func (a *action) reachPlace(ctx context.Context, place Place, needs requirements) (at hitPoint, label string, err error) {
	if place.isElement() || place.Target.isSet() {
		needs.offset = place.At
		if at, err = a.reach(ctx, place.Target, needs); err != nil {
			return at, "", err
		}
		if place.isElement() {
			return at, at.Label(), nil
		}
		return at, fmt.Sprintf("%s in %s", place.At, at.Label()), nil
	}
	top, err := a.tab.top(ctx)
	if err != nil {
		return at, "", err
	}
	var screen Box
	if a.touches() {
		err = top.call(ctx, &screen, "screenArea")
	}
	var hit snapshot.Control
	point := place.At.plus(Point{screen.X, screen.Y})
	if err := cmp.Or(err, top.call(ctx, &hit, "describeAt", point)); err != nil {
		return at, "", err
	}
	at = hitPoint{element: element{top.expose(&hit), top}, point: point, inFrame: point}
	return at, fmt.Sprintf("%s, on %s", place.At, at.Label()), nil
}

func (e element) obstacle(in *document, report aimReport) error {
	if report.Cover == nil {
		return fault.New(fault.NotActionable, "Nothing was done: %s %s. %s", e.Label(), report.Problem, seeWhatNext)
	}
	next := "Close that first, as Escape often does, or wait for it to go."
	if len(report.Controls) > 0 {
		controls := make([]string, len(report.Controls))
		for i, c := range report.Controls {
			controls[i] = in.named(c).String()
		}
		next = "Deal with that first, or press Escape. It has:\n" + strings.Join(controls, "\n")
	}
	return fault.New(fault.Covered, "Nothing was done: %s is covered by %s. %s", e.Label(), in.named(report.Cover).Label(), next)
}

// box is where the element is in the tab's viewport.
func (e element) box(ctx context.Context, reveal bool) (b Box, err error) {
	if err := e.call(ctx, &b, "boxOf", reveal); err != nil {
		return b, err
	}
	return e.document.inViewport(ctx, b)
}

// inViewport gives the bounds, in the tab's viewport, of a box in the document's.
func (d *document) inViewport(ctx context.Context, b Box) (Box, error) {
	corners := []Point{{b.X, b.Y}, {b.X + b.Width, b.Y}, {b.X, b.Y + b.Height}, {b.X + b.Width, b.Y + b.Height}}
	for ; d.parent != nil; d = d.parent {
		if err := d.parent.call(ctx, &corners, "outOfFrame", d.owner, corners); err != nil {
			return b, err
		}
	}
	first, last := corners[0], corners[0]
	for _, corner := range corners {
		first, last = Point{min(first.X, corner.X), min(first.Y, corner.Y)}, Point{max(last.X, corner.X), max(last.Y, corner.Y)}
	}
	return Box{first.X, first.Y, last.X - first.X, last.Y - first.Y}, nil
}

func (b Box) centre() Point { return Point{math.Round(b.X + b.Width/2), math.Round(b.Y + b.Height/2)} }

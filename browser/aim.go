package browser

import (
	"context"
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

// Box is a rectangle in a viewport.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// aimed is a point that hits an element.
type aimed struct {
	element
	// point is in the tab's viewport, and inFrame in that of the element's own document.
	point, inFrame Point
}

// demand is what an element must be before it gets input, beyond visible and uncovered.
type demand struct{ enabled, still bool }

var (
	forPressing = demand{enabled: true, still: true}
	forTyping   = demand{enabled: true}
	forPointing = demand{still: true}
)

// aimReport is the page's answer: a point, or what keeps it from giving one.
type aimReport struct {
	Point    *Point
	Problem  string
	Cover    *snapshot.Control
	Controls []*snapshot.Control
}

// aim waits until an element can take input, and scrolls it into view. One that is re-rendered meanwhile is followed.
func (a *action) aim(ctx context.Context, e element, needs demand) (at aimed, err error) {
	var obstacle error
	err = a.tab.poll(ctx, a.deadline, func() (bool, error) {
		if obstacle != nil {
			again, err := a.tab.byRef(ctx, e.Ref)
			if err != nil {
				return false, err
			}
			e = again
		}
		at, obstacle = e.aimOnce(ctx, needs)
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

func (e element) aimOnce(ctx context.Context, needs demand) (aimed, error) {
	var report aimReport
	if err := e.call(ctx, &report, "aim", needs.enabled, needs.still); err != nil {
		return aimed{}, err
	}
	if report.Point == nil {
		return aimed{}, e.obstacle(e.document, report)
	}
	at := aimed{element: e, point: *report.Point, inFrame: *report.Point}
	for d := e.document; d.parent != nil; d = d.parent {
		report = aimReport{}
		if err := d.parent.call(ctx, &report, "aimThroughFrame", d.owner, at.point); err != nil {
			return aimed{}, err
		}
		if report.Point == nil {
			return aimed{}, e.obstacle(d.parent, report)
		}
		at.point = *report.Point
	}
	return at, nil
}

func (e element) obstacle(in *document, report aimReport) error {
	if report.Cover == nil {
		return fault.New(fault.NotActionable, "Nothing was done: %s %s. Take a snapshot to see what must come first.", e.Label(), report.Problem)
	}
	advice := "Close that first, as Escape often does, or wait for it to go."
	if len(report.Controls) > 0 {
		controls := make([]string, len(report.Controls))
		for i, c := range report.Controls {
			controls[i] = in.present(c).String()
		}
		advice = "Deal with that first, or press Escape. It has:\n" + strings.Join(controls, "\n")
	}
	return fault.New(fault.Covered, "Nothing was done: %s is covered by %s. %s", e.Label(), in.present(report.Cover).Label(), advice)
}

// box is where the element is in the tab's viewport.
func (e element) box(ctx context.Context, reveal bool) (b Box, err error) {
	if err := e.call(ctx, &b, "boxOf", reveal); err != nil {
		return b, err
	}
	return e.document.inViewport(ctx, b)
}

func (d *document) inViewport(ctx context.Context, b Box) (Box, error) {
	for ; d.parent != nil; d = d.parent {
		var origin struct{ X, Y, Scale float64 }
		if err := d.parent.call(ctx, &origin, "frameOrigin", d.owner); err != nil {
			return b, err
		}
		b = Box{origin.X + b.X*origin.Scale, origin.Y + b.Y*origin.Scale, b.Width * origin.Scale, b.Height * origin.Scale}
	}
	return b, nil
}

func (b Box) centre() Point { return Point{math.Round(b.X + b.Width/2), math.Round(b.Y + b.Height/2)} }

package browser

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"spyglass/browser/devtools"
	"spyglass/internal/fault"
)

// doubleTapGap keeps the browser from taking two actions for one double tap.
const doubleTapGap = 450 * time.Millisecond

var errNoHover = fault.New(fault.NotActionable, "Nothing was done: the session emulates a touch screen, which has no pointer to hover with. Tap with %s, as its user must.", tool("browser_click", "click"))

// touches reports whether the action's pointer is a finger.
func (a *action) touches() bool {
	return locked(a.tab.session, func() bool { return a.tab.session.emulated.Touch() })
}

// isTap reports whether a finger can press that way.
func (p press) isTap() bool { return p.button == input.MouseButtonLeft && p.modifiers == 0 }

// verbFor words a press as the action will make it.
func (a *action) verbFor(how press) string {
	if !how.isTap() || !a.touches() {
		return how.verb()
	}
	return map[bool]string{false: "Tapped", true: "Double-tapped"}[how.count == 2]
}

// tap returns once the page has had the click that the browser makes of it.
func (a *action) tap(ctx context.Context, at Point, how press) error {
	top, err := a.tab.top(ctx)
	if err != nil {
		return err
	}
	if err := top.call(ctx, &at, "readyForTap", at); err != nil {
		return err
	}
	defer func() { a.tab.lastTap = time.Now() }()
	var events []*devtools.Pending
	for range how.count {
		events = append(events, a.touchEvent("touchStart", at))
		held := pause(ctx, how.hold)
		a.lastInput = time.Now()
		if events = append(events, a.touchEvent("touchEnd")); held != nil {
			return held
		}
	}
	if err := a.send(ctx, events...); err != nil || a.isNavigating() {
		return err
	}
	return top.call(ctx, nil, "tapEnded")
}

func (a *action) touchEvent(kind string, fingers ...Point) *devtools.Pending {
	points := []input.TouchPoint{}
	for _, at := range fingers {
		points = append(points, input.TouchPoint{X: at.X, Y: at.Y})
	}
	return a.tab.cdp.Post("Input.dispatchTouchEvent", input.NewDispatchTouchEventArgs(kind, points))
}

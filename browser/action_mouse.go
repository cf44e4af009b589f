package browser

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/mafredri/cdp/protocol/input"

	"spyglass/browser/devtools"
	"spyglass/browser/key"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

// reactionTimeout is how long a page gets to react to the pointer before the reply says that it didn't.
const reactionTimeout = 300 * time.Millisecond

var buttonBits = map[input.MouseButton]int{input.MouseButtonLeft: 1, input.MouseButtonRight: 2, input.MouseButtonMiddle: 4}

// Click says where and how to click.
type Click struct {
	Place
	// Button is left, right or middle. Empty is left.
	Button    string
	Count     int
	Modifiers []string
	Hold      time.Duration
}

// Click clicks an element or a point.
func (h Handle) Click(ctx context.Context, click Click) (Outcome, error) {
	modifiers, err := key.ModifierBits(click.Modifiers)
	if err != nil {
		return Outcome{}, err
	}
	how := press{button: input.MouseButton(cmp.Or(click.Button, "left")), count: max(click.Count, 1), modifiers: modifiers, hold: click.Hold}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		a.reactionTimeout = reactionTimeout
		if !click.isElement() {
			return a.clickAt(ctx, click.Place, how)
		}
		e, err := a.find(ctx, click.Target)
		if err != nil {
			return err
		}
		if len(e.Options) > 0 {
			return fault.New(fault.NotActionable, "Nothing was done: the browser draws that list outside the page. Use %s on %s", tool("browser_select_option", "select"), e)
		}
		return a.click(ctx, e, how, a.verbFor(how)+" "+e.Label()+".")
	})
}

// press is a way to click.
type press struct {
	button           input.MouseButton
	count, modifiers int
	hold             time.Duration
}

var (
	plainClick  = press{button: input.MouseButtonLeft, count: 1}
	doubleClick = press{button: input.MouseButtonLeft, count: 2}
)

func (p press) verb() string {
	switch {
	case p.button != input.MouseButtonLeft:
		return "Clicked with the " + string(p.button) + " button"
	case p.count == 2:
		return "Double-clicked"
	}
	return "Clicked"
}

func (a *action) clickAt(ctx context.Context, place Place, how press) error {
	at, label, err := a.reachPlace(ctx, place, forPressing)
	if err != nil {
		return err
	}
	if err := a.enterFrame(ctx, at); err != nil {
		return err
	}
	a.subject = at.element
	a.touch(Clicked, at.element)
	a.begin("%s at %s.", a.verbFor(how), label)
	return a.press(ctx, at.point, how)
}

// click presses on an element, and tries again if the page shifted something else under the pointer.
func (a *action) click(ctx context.Context, e element, how press, summary string) error {
	for {
		at, err := a.aim(ctx, e, forPressing)
		if err != nil {
			return err
		}
		e = at.element
		if err := a.enterFrame(ctx, at); err != nil {
			return err
		}
		if err := e.call(ctx, nil, "guardPress"); err != nil {
			return err
		}
		a.touch(Clicked, e)
		a.begin("%s", summary)
		if err := a.press(ctx, at.point, how); err != nil {
			return err
		}
		if a.isNavigating() {
			return nil
		}
		var verdict string
		if err := e.document.call(ctx, &verdict, "pressVerdict"); err != nil || verdict != "missed" {
			return err
		}
		if time.Now().After(a.deadline) {
			return fault.New(fault.Covered, "Nothing was clicked: something else comes under the pointer whenever it reaches %s. Hover over it, and use what appears.", e.Label())
		}
		if e, err = a.tab.byRef(ctx, e.Ref); err != nil {
			return err
		}
	}
}

// enterFrame moves the pointer until the element's own frame feels it.
func (a *action) enterFrame(ctx context.Context, at hitPoint) error {
	if at.document.cdp == a.tab.cdp || a.touches() {
		return nil
	}
	for nudge := 0.0; time.Now().Before(a.deadline); nudge = 1 - nudge {
		if err := a.send(ctx, a.mouse("mouseMoved", Point{at.point.X + nudge, at.point.Y}, press{})); err != nil {
			return err
		}
		var reached bool
		if err := at.document.call(ctx, &reached, "pointerReached", at.inFrame); err != nil || reached {
			return err
		}
	}
	return fault.New(fault.NotActionable, "Nothing was done: the pointer doesn't reach %s in its frame. Try a screenshot, and click by x and y.", at.Label())
}

// press sends its events together: waiting for each would cost a frame.
func (a *action) press(ctx context.Context, at Point, how press) error {
	a.publishPointer(at)
	if how.isTap() && a.touches() {
		return a.tap(ctx, at, how)
	}
	events := []*devtools.Pending{a.mouse("mouseMoved", at, press{modifiers: how.modifiers})}
	for count := 1; count <= how.count; count++ {
		nth := how
		nth.count = count
		events = append(events, a.mouse("mousePressed", at, nth))
		var held error
		if how.hold > 0 {
			held = pause(ctx, how.hold)
			a.lastInput = time.Now()
		}
		events = append(events, a.mouse("mouseReleased", at, nth))
		if held != nil {
			return held
		}
	}
	return a.send(ctx, events...)
}

func (a *action) mouse(kind string, at Point, how press) *devtools.Pending {
	event := input.NewDispatchMouseEventArgs(kind, at.X, at.Y).SetModifiers(how.modifiers).SetButton(how.button).SetClickCount(how.count)
	if kind != "mouseReleased" && how.button != "" {
		event.SetButtons(buttonBits[how.button]).SetForce(0.5)
	}
	return a.tab.cdp.Post("Input.dispatchMouseEvent", event)
}

// send waits until the page has handled some input.
func (a *action) send(ctx context.Context, events ...*devtools.Pending) error {
	a.sentInput = true
	return a.tab.runCommands(ctx, a.tab.cdp, answerTimeout, func(ctx context.Context) error {
		for _, event := range events {
			if err := event.Wait(ctx, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// publishPointer tells whoever watches where the action is.
func (a *action) publishPointer(at Point) {
	a.tab.session.browser.options.Stream.Publish(activity.Event{
		Level: slog.LevelDebug, Component: activity.Browser, Kind: activity.PointerUsed, Message: "Pointer used", Session: a.tab.session.name,
		Fields: map[string]any{"tab": a.tab.id, "x": at.X, "y": at.Y},
	})
}

// Hover moves the pointer onto an element or a point.
func (h Handle) Hover(ctx context.Context, place Place) (Outcome, error) {
	return h.act(ctx, func(ctx context.Context, a *action) error {
		if a.touches() {
			return errNoHover
		}
		at, label, err := a.reachPlace(ctx, place, forPointing)
		if err != nil {
			return err
		}
		a.reactionTimeout = 2 * reactionTimeout // Tooltips wait to be sure that the pointer means it.
		a.touch(Hovered, at.element)
		a.beginPassive("Hovered over %s.", label)
		a.publishPointer(at.point)
		if err := a.enterFrame(ctx, at); err != nil {
			return err
		}
		return a.moveTo(ctx, at.point)
	})
}

// moveTo arrives in two moves, since some pages heed only a pointer that moves within them.
func (a *action) moveTo(ctx context.Context, at Point) error {
	return a.send(ctx, a.mouse("mouseMoved", Point{at.X - 1, at.Y}, press{}), a.mouse("mouseMoved", at, press{}))
}

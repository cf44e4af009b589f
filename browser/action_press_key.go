package browser

import (
	"context"

	"spyglass/browser/key"
)

// PressKey presses a key, such as "Enter" or "Control+a", on an element or wherever the focus is.
func (h Handle) PressKey(ctx context.Context, target Target, name string) (Outcome, error) {
	keys, err := key.Parse(name)
	if err != nil {
		return Outcome{}, err
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		e, err := a.keyTarget(ctx, target)
		if err != nil {
			return err
		}
		where := ""
		if a.subject = e; e.Control != nil {
			where = " on " + e.Label()
		}
		if keys.Text != "" && keys.Key != key.Enter && e.Control != nil {
			if f, err := e.asField(ctx); err != nil || f.Credential {
				name = "that key"
				a.tab.session.call.noteCredential(e.Name)
			}
		}
		a.reactionTimeout = reactionTimeout
		a.begin("Pressed %s%s.", name, where)
		if target.isSet() {
			_, err = a.pressOn(ctx, e, keys, pressingKey)
			return err
		}
		a.touch(Keyed, e)
		return a.pressChord(ctx, keys)
	})
}

// keyTarget finds a target or, without one, what has the focus. That may be nothing.
func (a *action) keyTarget(ctx context.Context, target Target) (element, error) {
	if !target.isSet() {
		return a.tab.focused(ctx)
	}
	at, err := a.reach(ctx, target, forTyping)
	return at.element, err
}

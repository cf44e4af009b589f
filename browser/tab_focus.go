package browser

import (
	"context"

	"spyglass/browser/snapshot"
)

func (t *tab) focused(ctx context.Context) (element, error) {
	d, control, err := t.focus(ctx)
	if err != nil || control == nil {
		return element{}, err
	}
	return element{d.expose(control), d}, nil
}

// focus finds the document that gets the keys, and the control in it, if any.
func (t *tab) focus(ctx context.Context) (*document, *snapshot.Control, error) {
	d, err := t.top(ctx)
	for err == nil {
		var focus struct {
			Control *snapshot.Control
			IsFrame bool
		}
		if err = d.call(ctx, &focus, "focusedControl"); err != nil || !focus.IsFrame {
			return d, focus.Control, err
		}
		d, err = d.child(ctx, focus.Control.ID)
	}
	return nil, nil, err
}

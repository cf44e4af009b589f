package browser

import (
	"context"
	"strings"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// Form is a group of fields.
type Form struct {
	Name    string    `json:"name,omitempty" doc:"Untrusted text from the web."`
	Action  string    `json:"action,omitempty" doc:"Where it is sent. Fields outside any form have none. Untrusted text from the web."`
	Method  string    `json:"method,omitempty"`
	Fields  []Element `json:"fields"`
	Buttons []Element `json:"buttons"`
}

// Forms lists the forms that can be seen, in every frame.
func (h Session) Forms(ctx context.Context) ([]Form, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) ([]Form, error) {
		if _, err := t.look(ctx); err != nil {
			return nil, err
		}
		forms := []Form{}
		err := t.everyDocument(ctx, func(d *document) error {
			var here []struct {
				Name, Action, Method string
				Fields, Buttons      []*snapshot.Control
			}
			if err := d.call(ctx, &here, "forms"); err != nil {
				return err
			}
			for _, f := range here {
				forms = append(forms, Form{Name: f.Name, Action: shownURL(f.Action), Method: f.Method, Fields: d.elements(f.Fields), Buttons: d.elements(f.Buttons)})
			}
			return nil
		})
		return forms, err
	})
}

func (d *document) elements(controls []*snapshot.Control) []Element {
	elements := make([]Element, len(controls))
	for i, c := range controls {
		elements[i] = elementOf(d.present(c))
	}
	return elements
}

// Entry is a value for one field of a form.
type Entry struct {
	Target
	Value string
}

// FillForm fills fields of any kind in order, and then perhaps submits their form.
func (h Session) FillForm(ctx context.Context, entries []Entry, submit bool) (Outcome, error) {
	for _, entry := range entries {
		if _, err := entry.ref(); err != nil {
			return Outcome{}, err
		}
	}
	return h.act(ctx, func(ctx context.Context, a *action) (err error) {
		var last field
		for i, entry := range entries {
			a.deadline = h.newAction(a.tab).deadline
			if last, err = a.findField(ctx, entry.Target); err == nil {
				err = a.fill(ctx, last, entry.Value)
			}
			if err == nil && i < len(entries)-1 {
				// One field's value may bring the next field, or its options.
				_, err = a.settle(ctx, time.Now().Add(settleLimit))
			}
			if err != nil {
				return a.stoppedAt(i, len(entries), err)
			}
		}
		a.commit("Filled %s.", words.Count(len(entries), "field"))
		if !submit {
			return nil
		}
		return a.submitForm(ctx, last)
	})
}

func (a *action) stoppedAt(index, count int, err error) error {
	if isConsequence(err) && !a.began.IsZero() {
		a.tab.session.tell("That stopped the filling at field %d of %d, and nothing was submitted.", index+1, count)
		return err
	}
	return fault.New(fault.CodeOf(err), "Field %d of %d failed; those before it are filled, and nothing was submitted. %w", index+1, count, err)
}

// submitForm clicks the form's own button or, without one, presses Enter in its last field.
func (a *action) submitForm(ctx context.Context, last field) error {
	var button *snapshot.Control
	if err := last.call(ctx, &button, "submitButton"); err != nil {
		return err
	}
	if button == nil {
		if err := last.focus(ctx, false); err != nil {
			return err
		}
		return a.submit(ctx, last)
	}
	e := element{last.document.present(button), last.document}
	a.grace, a.afterwards = reactionGrace, e.noteFormProblems
	return a.click(ctx, e, plainClick, strings.TrimSuffix(a.summary, ".")+", and clicked "+e.Label()+".")
}

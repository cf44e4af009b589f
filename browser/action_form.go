package browser

import (
	"context"
	"slices"
	"time"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/netlog"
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
func (h Handle) Forms(ctx context.Context) ([]Form, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) ([]Form, error) {
		if _, err := t.readView(ctx); err != nil {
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
				forms = append(forms, Form{Name: f.Name, Action: netlog.ShownURL(f.Action), Method: f.Method, Fields: d.elements(f.Fields), Buttons: d.elements(f.Buttons)})
			}
			return nil
		})
		return forms, err
	})
}

func (d *document) elements(controls []*snapshot.Control) []Element {
	elements := make([]Element, len(controls))
	for i, c := range controls {
		elements[i] = elementOf(d.expose(c))
	}
	return elements
}

// Entry is a value for one field of a form.
type Entry struct {
	Target
	Value string
}

// FillForm fills fields of any kind in order, and then perhaps submits their form.
func (h Handle) FillForm(ctx context.Context, entries []Entry, submit bool) (Outcome, error) {
	for _, entry := range entries {
		if _, err := entry.ref(); err != nil {
			return Outcome{}, err
		}
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		var filled []filledField
		for i, entry := range entries {
			a.deadline = h.newAction(a.tab).deadline
			done, err := a.fillEntry(ctx, entry)
			if err != nil {
				a.tab.session.call.filled = i
				return a.stoppedAt(ctx, i, len(entries), err)
			}
			filled = append(slices.DeleteFunc(filled, func(earlier filledField) bool { return earlier.Ref == done.Ref }), done)
		}
		a.tab.session.call.filled = len(entries)
		a.summary = "Filled " + words.Count(len(entries), "field") + "."
		if submit {
			// A field may correct itself as it is left.
			if err := a.leaveField(ctx, filled[len(filled)-1].element); err != nil {
				return err
			}
		}
		elements := make([]element, len(filled))
		for i := range filled {
			if err := a.recheck(ctx, &filled[i]); err != nil {
				return err
			}
			elements[i] = filled[i].element
		}
		if !submit {
			return nil
		}
		a.deadline = h.newAction(a.tab).deadline
		return a.submitForm(ctx, elements)
	})
}

// filledField is a field of a form, with what it was given and what it then held.
type filledField struct {
	field
	value string
	held  fieldState
}

func (a *action) fillEntry(ctx context.Context, entry Entry) (done filledField, err error) {
	done.value = entry.Value
	if done.field, err = a.findField(ctx, entry.Target); err != nil {
		return done, err
	}
	for _, value := range done.parts(entry.Value) {
		if err := a.fill(ctx, &done.field, value); err != nil {
			return done, err
		}
		if done.Picks && done.Kind == fieldvalue.Text && !done.Password && value != "" {
			if err := a.pick(ctx, &done.field, value); err != nil {
				return done, err
			}
		}
	}
	// Settling also lets one field's value bring the next field, or its options.
	done.held, err = a.settledState(ctx, &done.field)
	return done, ignoreElementGone(err)
}

// leaveField takes the focus from the last field if that could alter its value, and lets the page settle.
func (a *action) leaveField(ctx context.Context, last element) error {
	var left bool
	if err := last.call(ctx, &left, "leaveIfSent"); err != nil || !left {
		return ignoreElementGone(err)
	}
	a.lastInput = time.Now()
	_, err := a.awaitSettled(ctx)
	return err
}

// recheck reads a field again, since a later one may have reset it. One that has left the page, as a wizard's do, passes, unless another has its name.
func (a *action) recheck(ctx context.Context, f *filledField) error {
	now, err := f.state(ctx)
	if isGone(err) && f.Key != "" {
		var namesake *snapshot.Control
		if err := f.document.call(ctx, &namesake, "fieldNamed", f.Key); err != nil || namesake == nil {
			return err
		}
		f.Control = f.document.expose(namesake)
		now, err = f.state(ctx)
	}
	if err != nil {
		return ignoreElementGone(err)
	}
	shows := func(state fieldState) bool { return f.showsAll(state, f.value) }
	kept := now.Value == f.held.Value && (shows(now) || !shows(f.held)) && (!now.Unset || f.held.Unset)
	if f.Kind == fieldvalue.Toggle {
		wanted, _ := fieldvalue.ParseChecked(f.value) // It was filled with that.
		kept = now.Checked == wanted
	} else if f.Kind == fieldvalue.Text && !kept && now.Value != f.held.Value {
		kept = f.holds(now, f.value) || (f.Suggests && shows(now))
	}
	if kept {
		return nil
	}
	return a.problem(NoticeAlteredValue, "Nothing was submitted: the page changed %s after it was filled, and it now %s. Fill it again, after the others.", f.Label(), f.describeState(now))
}

func (a *action) stoppedAt(ctx context.Context, index, count int, err error) error {
	if isConsequence(err) && !a.began.IsZero() {
		a.tab.session.notify(NoticeInterrupted, "That stopped the filling at field %d of %d, and nothing was submitted.", index+1, count)
		return err
	}
	if isGone(err) && a.sentWrite() {
		return fault.New(fault.StaleRef, "Field %d of %d left the page, which has sent a request of its own. Check what it saved.%s", index+1, count, a.tab.recentChanges(ctx))
	}
	return prefixed(causeOf(ctx, err), "Field %d of %d failed; those before it are filled, and nothing was submitted.", index+1, count)
}

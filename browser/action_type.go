package browser

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

const (
	// debounceTimeout is how long a field that may suggest something gets to do so.
	debounceTimeout = 600 * time.Millisecond
	maxTyped        = 5000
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

// Type types a text key by key, at the caret of a field or wherever the focus is.
func (h Handle) Type(ctx context.Context, target Target, text string, submit bool) (Outcome, error) {
	if count := utf8.RuneCountInString(text); count > maxTyped {
		return Outcome{}, fault.New(fault.TooLarge, "%d characters are too many to type one by one; the limit is %d. Use browser_fill.", count, maxTyped)
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.fieldToTypeIn(ctx, target)
		if err != nil {
			return err
		}
		if text, err = a.prepare(ctx, &f, text); err != nil {
			return err
		}
		before, err := f.state(ctx)
		if err != nil {
			return err
		}
		if err := a.typeInto(ctx, f, text); err != nil {
			return err
		}
		if err := a.checkTyped(ctx, &f, before, text); err != nil || !submit {
			return err
		}
		return a.submit(ctx, f)
	})
}

func (a *action) typeInto(ctx context.Context, f field, text string) error {
	if err := a.wakeEditor(ctx, f); err != nil {
		return err
	}
	keys, err := a.takeKeyboard(ctx, f.element, false, typingText)
	if err != nil {
		return err
	}
	defer keys.release(ctx)
	a.begin("Typed into %s.", f.Label())
	if !f.Password {
		a.reactionTimeout = debounceTimeout
	}
	if f.Editor == fieldvalue.DrawnEditor && !f.HasFocus {
		if _, err := keys.press(ctx, key.DocumentEnd, true); err != nil {
			return err
		}
	}
	// Typed line by line, code would be indented twice.
	if f.editsCode() && strings.Contains(strings.TrimSpace(text), "\n") {
		var taken bool
		if err := f.document.call(ctx, &taken, "pasteText", text); err != nil || taken {
			return err
		}
	}
	return keys.typeText(ctx, text)
}

func (a *action) fieldToTypeIn(ctx context.Context, target Target) (f field, err error) {
	if target.isSet() {
		if f, err = a.findField(ctx, target); err != nil {
			return f, err
		}
		return a.readyToType(ctx, f)
	}
	e, err := a.tab.focused(ctx)
	if err != nil {
		return f, err
	}
	if e.Control != nil {
		a.subject = e
		if f, err = e.asField(ctx); err != nil || f.Kind != "" {
			return f, err
		}
	}
	return f, fault.New(fault.NotActionable, "Nothing was typed: no field has the focus. Give the field's ref.")
}

// checkTyped makes sure that a field has what was typed, unless the page may have taken that for itself, as a tag or a message.
func (a *action) checkTyped(ctx context.Context, f *field, before fieldState, text string) error {
	if f.Editor == fieldvalue.Terminal || (f.Kind != fieldvalue.Text && f.Kind != "number") || fieldvalue.Letters(text) == "" {
		return nil
	}
	now, err := a.settledState(ctx, f)
	if err != nil {
		return ignoreGone(err)
	}
	full := now.Limit >= 0 && utf8.RuneCountInString(now.Value) >= now.Limit
	var reacted bool
	if err := f.document.call(ctx, &reacted, "reactedToKeys"); err != nil {
		return err
	}
	// What is left of a list of tags, or of several messages, is its end.
	splits := f.TakesTags || strings.ContainsAny(text, ",;\n") || now.Value == ""
	taken := now.MovedOn || ((reacted || a.wrote()) && splits && strings.HasSuffix(fieldvalue.Letters(text), fieldvalue.Letters(now.Value))) || (f.Editor == "" && strings.Contains(text, "\n"))
	if (now.Value != before.Value && fieldvalue.HasTyped(f.Editor, text, now.Value)) || f.holds(now, text) || now.Partial || (taken && !full) {
		return nil
	}
	return a.problem(NoticeAlteredValue, "%s did not take the text as it was typed, and %s. browser_fill replaces that.", f.Label(), f.describeState(now))
}

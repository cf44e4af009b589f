package browser

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/internal/fault"
)

const (
	// debounceTimeout is how long a field that may suggest something gets to do so.
	debounceTimeout = 600 * time.Millisecond
	maxTyped        = 5000
)

// Type types a text key by key, at the caret of a field or wherever the focus is.
func (h Handle) Type(ctx context.Context, target Target, text string, submit bool) (Outcome, error) {
	if count := utf8.RuneCountInString(text); count > maxTyped {
		return Outcome{}, fault.New(fault.TooLarge, "%d characters are too many to type one by one; the limit is %d. Use %s.", count, maxTyped, tool("browser_fill", "fill"))
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.fieldToTypeIn(ctx, target)
		if err != nil {
			return err
		}
		if err := a.typeText(ctx, &f, text); err != nil || !submit {
			return err
		}
		return a.submit(ctx, f)
	})
}

// typeText fills in a text's secrets, has a password masked from now on, types it, and checks that the field took it.
func (a *action) typeText(ctx context.Context, f *field, text string) error {
	text, err := a.expandAndMaskSecrets(ctx, f, text)
	if err != nil {
		return err
	}
	before, err := f.state(ctx)
	if err != nil {
		return err
	}
	if err := a.sendText(ctx, *f, text); err != nil {
		return err
	}
	return a.checkTyped(ctx, f, before, text)
}

func (a *action) sendText(ctx context.Context, f field, text string) error {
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
	return f, fault.New(fault.NotActionable, "Nothing was typed: no field has the focus. Give the field's %s.", refOrSelector)
}

// checkTyped makes sure that a field has what was typed, unless the page may have taken that for itself, as a tag or a message.
func (a *action) checkTyped(ctx context.Context, f *field, before fieldState, text string) error {
	if f.Editor == fieldvalue.Terminal || (f.Kind != fieldvalue.Text && f.Kind != "number") || fieldvalue.Letters(text) == "" {
		return nil
	}
	now, err := a.settledState(ctx, f)
	if err != nil {
		return ignoreElementGone(err)
	}
	full := now.Limit >= 0 && utf8.RuneCountInString(now.Value) >= now.Limit
	var reacted bool
	if err := f.document.call(ctx, &reacted, "reactedToKeys"); err != nil {
		return err
	}
	// What is left of a list of tags, or of several messages, is its end.
	splits := f.TakesTags || strings.ContainsAny(text, ",;\n") || now.Value == ""
	taken := now.MovedOn || ((reacted || a.sentKeys()) && splits && strings.HasSuffix(fieldvalue.Letters(text), fieldvalue.Letters(now.Value))) || (f.Editor == "" && strings.Contains(text, "\n"))
	if (now.Value != before.Value && fieldvalue.HasTyped(f.Editor, text, now.Value)) || f.holds(now, text) || now.Partial || (taken && !full) {
		return nil
	}
	return a.problem(NoticeAlteredValue, "%s did not take the text as it was typed, and %s. %s replaces that.", f.Label(), f.describeState(now), tool("browser_fill", "fill"))
}

package browser

import (
	"context"
	"fmt"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// The kinds of field that aren't named after their input's type.
const (
	textField    = "text"
	nativeSelect = "select"
	// popupList is a select that the page draws itself.
	popupList = "popup"
	toggle    = "toggle"
	// stepper is a slider or a spin button that the page draws itself.
	stepper = "stepper"
)

// field is an element that holds a value. Its Kind is empty if it turns out to hold none.
type field struct {
	element
	fieldFacts
	// Drawn is set for the unseen field behind an editor that draws its own text.
	Drawn bool
}

type fieldFacts struct {
	Kind, Origin                                    string
	Password, ReadOnly, Multiple, Checked, Suggests bool
}

func (a *action) findField(ctx context.Context, target Target) (field, error) {
	e, err := a.find(ctx, target)
	if err != nil {
		return field{}, err
	}
	f, err := e.asField(ctx)
	if err == nil {
		a.subject = f.element
	}
	return f, err
}

// asField goes from a label, or a wrapper, to the field that it stands for.
func (e element) asField(ctx context.Context) (field, error) {
	var found struct {
		fieldFacts
		Control *snapshot.Control
	}
	if err := e.call(ctx, &found, "inspectField"); err != nil {
		return field{}, err
	}
	return field{element: element{e.document.present(found.Control), e.document}, fieldFacts: found.fieldFacts}, nil
}

// readyToType waits until a field can be typed in. An editor that draws its own text is clicked, to find the real field behind it.
func (a *action) readyToType(ctx context.Context, f field) (field, error) {
	if (f.Kind == "" && f.Role != "button" && f.Role != "link") || f.Kind == popupList {
		if err := a.click(ctx, f.element, plainClick, "Clicked "+f.Label()+"."); err != nil {
			return f, err
		}
		if err := a.awaitQuiet(ctx, a.deadline); err != nil {
			return f, err
		}
		if behind, err := a.fieldToTypeIn(ctx, Target{}); err == nil && behind.Kind == textField {
			if behind.Drawn = f.Kind == ""; behind.Drawn {
				// The caller knows it by the editor's name and ref.
				behind.Role, behind.Name, behind.Ref, a.subject = f.Role, f.Name, f.Ref, f.element
			}
			return behind, nil
		}
		return f, fault.New(fault.NotActionable, "Clicked %s, but that gave no field the focus, so nothing was typed. Give a field's ref.", f.Label())
	}
	switch {
	case f.Kind == "" || f.Kind == toggle || f.Kind == "file":
		return f, fault.New(fault.NotActionable, "Nothing was done: %s takes no text. Use browser_click, browser_check or browser_upload.", f.Label())
	case f.ReadOnly:
		return f, fault.New(fault.NotActionable, "Nothing was done: %s is read-only. If it opens a picker, click it.", f.Label())
	}
	at, err := a.aim(ctx, f.element, forTyping)
	if err == nil {
		f.element = at.element
		a.mark(at.point)
	}
	return f, err
}

// prepare fills in the secrets of a text, and sees to it that a password never shows.
func (f *field) prepare(ctx context.Context, text string) (string, error) {
	s := f.document.tab.session
	text, isSecret, err := s.browser.options.Secrets.Expand(text, hostOf(f.Origin))
	switch {
	case err != nil:
		return "", err
	case isSecret:
		f.Password = true
		return text, f.call(ctx, nil, "conceal")
	case f.Password:
		s.hide(text)
	}
	return text, nil
}

func (f field) focus(ctx context.Context, selectAll bool) error {
	var took bool
	if err := f.call(ctx, &took, "focusField", selectAll); err != nil || took {
		return err
	}
	return fault.New(fault.NotActionable, "Nothing was typed: the page moved the focus away from %s. Take a snapshot to see where it went.", f.Label())
}

// comparison is what a field holds, against what it was meant to.
type comparison struct {
	// Match is "same", "formatted" or "different".
	Match string
	// Held is empty for a password.
	Held          string
	Length, Limit int
}

func (f field) compare(ctx context.Context, meant string) (c comparison, err error) {
	err = f.call(ctx, &c, "compareValue", meant)
	return c, err
}

func (c comparison) holding() string {
	switch {
	case c.Length == 0:
		return "nothing"
	case c.Held == "":
		return words.Count(c.Length, "character")
	}
	return snapshot.Quote(c.Held)
}

func (c comparison) limitNote() string {
	if c.Limit < 0 || c.Length < c.Limit {
		return ""
	}
	return fmt.Sprintf(" It takes at most %s.", words.Count(c.Limit, "character"))
}

package browser

import (
	"context"
	"runtime"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/input"

	"spyglass/browser/devtools"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

const (
	// debounceGrace is how long a field that may suggest something gets to do so.
	debounceGrace = 600 * time.Millisecond
	longestTyped  = 5000
)

// On macOS these shortcuts belong to the menu bar, so the page must be told what they mean.
var editingCommands = map[string]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "Z": "redo"}

// PressKey presses a key, such as "Enter" or "Control+a", on an element or wherever the focus is.
func (h Session) PressKey(ctx context.Context, target Target, name string) (Outcome, error) {
	keys, err := parseChord(name)
	if err != nil {
		return Outcome{}, err
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		e, err := a.focusOn(ctx, target)
		if err != nil {
			return err
		}
		where := ""
		if a.subject = e; e.Control != nil {
			where = " on " + e.Label()
		}
		if keys.key == enterKey && e.Control != nil {
			a.afterwards = e.noteFormProblems
		}
		if keys.text != "" && keys.key != enterKey && e.Control != nil {
			if f, err := e.asField(ctx); err != nil || f.Password {
				name = "that key"
			}
		}
		a.grace = reactionGrace
		a.commit("Pressed %s%s.", name, where)
		return a.strike(ctx, keys)
	})
}

// focusOn gives a target the focus or, without one, finds what has it. That may be nothing.
func (a *action) focusOn(ctx context.Context, target Target) (element, error) {
	if !target.isSet() {
		return a.tab.focused(ctx)
	}
	at, err := a.reach(ctx, target, forTyping)
	if err != nil {
		return element{}, err
	}
	var took bool
	if err := at.call(ctx, &took, "focusField", false); err != nil || took {
		return at.element, err
	}
	return element{}, fault.New(fault.NotActionable, "Nothing was done: %s doesn't take the keyboard. Click it, then press the key with no target.", at.Label())
}

func (t *tab) focused(ctx context.Context) (element, error) {
	d, err := t.top(ctx)
	for err == nil {
		var focus struct {
			Control *snapshot.Control
			IsFrame bool
		}
		if err = d.call(ctx, &focus, "focusedControl"); err != nil || focus.Control == nil {
			break
		}
		if !focus.IsFrame {
			return element{d.present(focus.Control), d}, nil
		}
		d, err = d.child(ctx, focus.Control.ID)
	}
	return element{}, err
}

// Type types a text key by key, at the caret of a field or wherever the focus is.
func (h Session) Type(ctx context.Context, target Target, text string, submit bool) (Outcome, error) {
	if count := utf8.RuneCountInString(text); count > longestTyped {
		return Outcome{}, fault.New(fault.TooLarge, "%d characters are too many to type one by one; the limit is %d. Use browser_fill.", count, longestTyped)
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		f, err := a.fieldToTypeIn(ctx, target)
		if err != nil {
			return err
		}
		if text, err = f.prepare(ctx, text); err != nil {
			return err
		}
		if err := f.focus(ctx, false); err != nil {
			return err
		}
		before, err := f.compare(ctx, "")
		if err != nil {
			return err
		}
		a.commit("Typed into %s.", f.Label())
		if !f.Password {
			a.grace = debounceGrace
		}
		if err := a.typeText(ctx, text); err != nil {
			return err
		}
		if err := a.checkTyped(ctx, f, before, text); err != nil || !submit {
			return err
		}
		return a.submit(ctx, f)
	})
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

// checkTyped says so if a field shows no sign of what was typed. That is no error: the page may have taken the keys for itself.
func (a *action) checkTyped(ctx context.Context, f field, before comparison, text string) error {
	after, err := f.compare(ctx, "")
	if err == nil && !f.Drawn && after == before && strings.TrimSpace(text) != "" {
		a.tab.session.tell("The field itself did not change.%s", after.limitNote())
	}
	return ignoreStale(err)
}

func (a *action) typeText(ctx context.Context, text string) error {
	typed := 0
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		var err error
		if k := keyFor(r); k == enterKey || (unicode.IsGraphic(r) && r <= 0xFFFF) {
			err = a.strike(ctx, chord{key: k})
		} else {
			err = a.send(ctx, a.tab.cdp.Post("Input.insertText", input.NewInsertTextArgs(string(r))))
		}
		if typed++; err != nil {
			if all := utf8.RuneCountInString(text); typed < all {
				a.tab.session.tell("Only %d of the %d characters were typed.", typed, all)
			}
			return err
		}
	}
	return nil
}

// strike presses and releases a chord.
func (a *action) strike(ctx context.Context, keys chord) error {
	var events []*devtools.Pending
	held := 0
	post := func(kind string, k key) {
		modifiers := held
		if k.shifted {
			modifiers |= shift
		}
		event := input.NewDispatchKeyEventArgs(kind).SetKey(k.name).SetCode(k.code).SetWindowsVirtualKeyCode(k.keyCode).SetModifiers(modifiers)
		switch command, edits := editingCommands[k.name]; {
		case kind == "keyUp":
		case k.text != "" && held&^shift == 0:
			event.SetText(k.text).SetUnmodifiedText(k.text)
		case edits && (held&meta != 0 || (held&control != 0 && runtime.GOOS == "darwin")):
			event.SetCommands([]string{command})
		}
		events = append(events, a.tab.cdp.Post("Input.dispatchKeyEvent", event))
	}
	order := []int{control, alt, meta, shift}
	for _, bit := range order {
		if keys.modifiers&bit != 0 {
			held |= bit
			post("keyDown", modifierKeys[bit])
		}
	}
	post("keyDown", keys.key)
	post("keyUp", keys.key)
	for _, bit := range order {
		if held&bit != 0 {
			held &^= bit
			post("keyUp", modifierKeys[bit])
		}
	}
	a.lastInput = time.Now()
	return a.send(ctx, events...)
}

func (a *action) strikeNamed(ctx context.Context, name string) error {
	keys, err := parseChord(name)
	if err != nil {
		return err
	}
	return a.strike(ctx, keys)
}

func (a *action) submit(ctx context.Context, f field) error {
	a.commit("%s, and pressed Enter.", strings.TrimSuffix(a.summary, "."))
	a.grace, a.afterwards = reactionGrace, f.noteFormProblems
	return a.strike(ctx, chord{key: enterKey})
}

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
	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/internal/fault"
)

// On macOS these shortcuts belong to the menu bar, so the page must be told what they mean.
var editingCommands = map[string]string{"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "Z": "redo"}

// keyMode is how the page's script guards the keys that follow.
type keyMode string

const (
	typingText keyMode = "text"
	// probing lets a key reach the field's handlers, and enters nothing.
	probing keyMode = "probe"
	// pressingKey is for a lone key, which may move the focus.
	pressingKey keyMode = "key"
	// submitting is for an Enter that must press no button of other fields.
	submitting keyMode = "submit"
	// makingTag is for an Enter that must not send the form.
	makingTag keyMode = "tag"
)

// keyboard sends keys to one element. The page's script swallows a key that would go to any other, so that it can be sent again.
type keyboard struct {
	action *action
	to     element
}

// keyVerdict is what became of a key.
type keyVerdict struct {
	// Missed is set when it was swallowed, and Lost when the focus can't be brought back.
	Missed, Lost bool
	// Entered is set when the page left it to the browser to enter the key's character.
	Entered bool
	// Diverted is set when Enter was kept from a button that belongs to other fields.
	Diverted bool
}

// wakeEditor gives an editor that keeps a model of its own the focus, and time to notice. Until then it sees no input.
func (a *action) wakeEditor(ctx context.Context, f field) error {
	if f.Editor != fieldvalue.RichEditor || f.HasFocus {
		return nil
	}
	return f.call(ctx, nil, "wakeEditor")
}

// takeKeyboard focuses an element, with all of its text selected or the caret where it was.
func (a *action) takeKeyboard(ctx context.Context, e element, selectAll bool, mode keyMode) (*keyboard, error) {
	var took bool
	if err := e.call(ctx, &took, "guardKeys", selectAll, mode); err != nil || took {
		a.touch(Keyed, e)
		return &keyboard{a, e}, err
	}
	if !e.IsField() {
		return nil, fault.New(fault.NotActionable, "Nothing was done: %s doesn't take the keyboard. Click it, then press the key with no target.", e.Label())
	}
	return nil, fault.New(fault.NotActionable, "Nothing was typed: the page moved the focus away from %s. %s", e.Label(),
		advice("Take a snapshot to see where it went.", "Check which step must come first."))
}

func (k *keyboard) release(ctx context.Context) {
	if !k.action.isNavigating() {
		_ = k.to.document.call(ctx, nil, "releaseKeys") // The guard also ends by itself.
	}
}

// deliver sends some input until it reaches the element. With more to come, it also readies the focus for that.
func (k *keyboard) deliver(ctx context.Context, more bool, send func() error) (verdict keyVerdict, err error) {
	const maxTries = 3
	for range maxTries {
		k.action.lastInput = time.Now()
		if err := send(); err != nil || k.action.isNavigating() {
			return keyVerdict{Entered: true}, err
		}
		verdict = keyVerdict{}
		if err := k.to.document.call(ctx, &verdict, "afterKey", more); err != nil || (!verdict.Missed && !verdict.Lost) {
			return verdict, err
		}
		if verdict.Lost {
			break
		}
	}
	return verdict, fault.New(fault.NotActionable, "The page keeps moving the focus away from %s. No key went elsewhere. %s", k.to.Label(),
		advice("Take a snapshot to see what wants the focus.", "Close what wants the focus first."))
}

func (k *keyboard) press(ctx context.Context, keys key.Chord, more bool) (keyVerdict, error) {
	return k.deliver(ctx, more, func() error { return k.action.pressChord(ctx, keys) })
}

func (k *keyboard) insert(ctx context.Context, text string, more bool) (keyVerdict, error) {
	a := k.action
	return k.deliver(ctx, more, func() error { return a.send(ctx, a.tab.cdp.Post("Input.insertText", input.NewInsertTextArgs(text))) })
}

func (k *keyboard) typeText(ctx context.Context, text string) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	typed, all := 0, utf8.RuneCountInString(text)
	for _, r := range text {
		var err error
		typed++
		if next := key.For(r); next == key.Enter || (unicode.IsGraphic(r) && r <= 0xFFFF) {
			_, err = k.press(ctx, key.Chord{Key: next}, typed < all)
		} else {
			_, err = k.insert(ctx, string(r), typed < all)
		}
		if err == nil && typed < all && k.action.isNavigating() {
			err = errPageReplaced
		}
		if err != nil {
			if typed < all {
				k.action.tab.session.notify(NoticeInterrupted, "Only %d of the %d characters were typed.", typed, all)
			}
			return err
		}
	}
	return nil
}

// pressOn presses one chord on an element.
func (a *action) pressOn(ctx context.Context, e element, keys key.Chord, mode keyMode) (keyVerdict, error) {
	keyboard, err := a.takeKeyboard(ctx, e, false, mode)
	if err != nil {
		return keyVerdict{}, err
	}
	defer keyboard.release(ctx)
	return keyboard.press(ctx, keys, false)
}

// pressChord presses and releases a chord, wherever the focus is.
func (a *action) pressChord(ctx context.Context, keys key.Chord) error {
	if keys.Pastes() {
		if err := a.readyToPaste(ctx); err != nil {
			return err
		}
	}
	var events []*devtools.Pending
	held := 0
	order := []int{key.Control, key.Alt, key.Meta, key.Shift}
	for _, bit := range order {
		if keys.Modifiers&bit != 0 {
			held |= bit
			events = append(events, a.postKey("keyDown", key.Modifiers[bit], held))
		}
	}
	events = append(events, a.postKey("keyDown", keys.Key, held), a.postKey("keyUp", keys.Key, held))
	for _, bit := range order {
		if held&bit != 0 {
			held &^= bit
			events = append(events, a.postKey("keyUp", key.Modifiers[bit], held))
		}
	}
	a.lastInput = time.Now()
	return a.send(ctx, events...)
}

func (a *action) postKey(kind string, k key.Key, held int) *devtools.Pending {
	modifiers := held
	if k.Shifted {
		modifiers |= key.Shift
	}
	event := input.NewDispatchKeyEventArgs(kind).SetKey(k.Name).SetCode(k.Code).SetWindowsVirtualKeyCode(k.KeyCode).SetModifiers(modifiers)
	switch command, edits := editingCommands[k.Name]; {
	case kind == "keyUp":
	case k.Text != "" && held&^key.Shift == 0:
		event.SetText(k.Text).SetUnmodifiedText(k.Text)
	case edits && (held&key.Meta != 0 || (held&key.Control != 0 && runtime.GOOS == "darwin")):
		event.SetCommands([]string{command})
	}
	return a.tab.cdp.Post("Input.dispatchKeyEvent", event)
}

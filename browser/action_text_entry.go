package browser

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"

	"github.com/mafredri/cdp/protocol/input"
)

// maxRetyped bounds a value that goes key by key.
const maxRetyped = 200

// textEntry puts one value in a text field, in one way after another until the field holds it.
type textEntry struct {
	*action
	field *field
	value string
	// keyDriven is set once the field has shown that it handles keys itself. Text put in otherwise would show, but never reach the page's state.
	keyDriven bool
}

// enterText replaces a field's text, and returns what it then holds.
func (a *action) enterText(ctx context.Context, f *field, value string) (now fieldState, same bool, err error) {
	e := &textEntry{action: a, field: f, value: value}
	if err := a.wakeEditor(ctx, *f); err != nil {
		return now, false, err
	}
	ways := []func(context.Context) (tried bool, err error){e.insert, e.retype, e.paste}
	switch {
	case value == "", len(f.parts(value)) > 1: // It is the comma's key that ends a tag.
		ways = []func(context.Context) (bool, error){e.retype}
	case f.editsCode(), f.Editor == fieldvalue.RichEditor && strings.Contains(value, "\n"):
		// Editors indent and close brackets for typed text, and leave pasted text alone. Those with a model miss the blocks that the browser makes.
		ways = []func(context.Context) (bool, error){e.paste, e.insert, e.retype}
	}
	for _, way := range ways {
		tried, err := way(ctx)
		if err != nil {
			return now, false, err
		}
		if !tried {
			continue
		}
		if now, err = a.settledState(ctx, f); err != nil {
			return now, false, err
		}
		if same = f.holds(now, value); same || now.MovedOn || (now.Limit >= 0 && utf8.RuneCountInString(now.Value) >= now.Limit) {
			break
		}
		if now.consumed, err = e.wasConsumed(ctx, now); err != nil || now.consumed {
			return now, false, err
		}
	}
	return now, same, nil
}

// wasConsumed reports whether the page took the value out of the field to use it, as with a code or a barcode. It must not get it twice.
func (e *textEntry) wasConsumed(ctx context.Context, now fieldState) (shown bool, err error) {
	if now.Value != "" || e.sentWrite() {
		return now.Value == "", nil
	}
	err = e.field.document.call(ctx, &shown, "pageShows", e.value)
	return shown && len(e.value) > 3, err
}

// holds reports whether a field has a value.
func (f field) holds(now fieldState, value string) bool {
	switch {
	case f.Editor == fieldvalue.Terminal, f.Password && value == now.Value:
		return true
	case f.Password:
		return false
	case now.Partial:
		return strings.TrimSpace(now.Value) != "" && strings.Contains(value, strings.TrimSpace(now.Value))
	case now.MovedOn && strings.Contains(value, "\n"), f.TakesTags && strings.ContainsAny(value, ",;\n"):
		// The page has split it into blocks or tags.
		return strings.Contains(fieldvalue.Letters(now.Around+now.Value), fieldvalue.Letters(value)) || f.showsAll(now, value)
	}
	return fieldvalue.Same(f.Editor, value, now.Value)
}

// selectAll takes the keyboard, with all of the field's text selected.
func (e *textEntry) selectAll(ctx context.Context, mode keyMode) (*keyboard, error) {
	keys, err := e.takeKeyboard(ctx, e.field.element, true, mode)
	if err != nil {
		return nil, err
	}
	e.begin("Filled %s.", e.field.Label())
	if e.field.editsCode() {
		// The lines that aren't drawn are selected only by the editor itself.
		_, err = keys.press(ctx, key.SelectAll, true)
	} else if e.field.Editor == fieldvalue.RichEditor {
		err = e.field.document.call(ctx, nil, "letEditorFollow")
	}
	return keys, err
}

// insert enters the value in one piece.
func (e *textEntry) insert(ctx context.Context) (bool, error) {
	if err := e.probe(ctx); err != nil || e.keyDriven {
		return false, err
	}
	keys, err := e.selectAll(ctx, typingText)
	if err != nil {
		return false, err
	}
	defer keys.release(ctx)
	if _, err := keys.insert(ctx, e.value, false); err != nil || e.field.Editor == fieldvalue.DrawnEditor || e.isNavigating() {
		return true, err
	}
	// Many filters and editors read their field only when a key comes up. This key is nobody's shortcut.
	return true, e.send(ctx, e.tab.cdp.Post("Input.dispatchKeyEvent", input.NewDispatchKeyEventArgs("keyUp").SetKey("Unidentified")))
}

// probe presses one of the value's keys in an input, and enters nothing, to see whether a mask takes the key for itself.
func (e *textEntry) probe(ctx context.Context) error {
	at := strings.IndexFunc(e.value, func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) })
	if at < 0 || e.field.Editor != "" || !e.isTypable() {
		return nil
	}
	keys, err := e.selectAll(ctx, probing)
	if err != nil {
		return err
	}
	defer keys.release(ctx)
	k := key.For(rune(e.value[at]))
	verdict, err := keys.deliver(ctx, false, func() error { return e.send(ctx, e.postKey("keyDown", k, 0)) })
	e.keyDriven = !verdict.Entered
	return err
}

func (e *textEntry) isTypable() bool {
	return utf8.RuneCountInString(e.value) <= maxRetyped && !strings.Contains(e.value, "\n")
}

// retype empties the field, and enters the value key by key.
func (e *textEntry) retype(ctx context.Context) (bool, error) {
	if !e.isTypable() {
		return false, nil
	}
	if err := e.empty(ctx); err != nil || e.value == "" {
		return true, err
	}
	// Emptying a code's box may have passed the focus on.
	keys, err := e.selectAll(ctx, typingText)
	if err != nil {
		return true, err
	}
	defer keys.release(ctx)
	return true, keys.typeText(ctx, e.value)
}

func (e *textEntry) empty(ctx context.Context) error {
	keys, err := e.selectAll(ctx, typingText)
	if err != nil {
		return err
	}
	defer keys.release(ctx)
	// A mask may take away one character for each key, whatever is selected.
	for left, round := "", 0; round < maxRetyped; round++ {
		var now fieldState
		if err := e.field.call(ctx, &now, "fieldState", false); err != nil {
			return err
		}
		if now.Value == left || now.Value == "" || (round > 0 && e.field.Editor != "") {
			break
		}
		left = now.Value
		if _, err := keys.press(ctx, key.Chord{Key: key.Backspace}, true); err != nil {
			return err
		}
	}
	return nil
}

// paste offers the value to the page's own handling of a paste.
func (e *textEntry) paste(ctx context.Context) (taken bool, err error) {
	keys, err := e.selectAll(ctx, typingText)
	if err != nil {
		return false, err
	}
	defer keys.release(ctx)
	err = e.field.document.call(ctx, &taken, "pasteText", e.value)
	return taken, err
}

// Package key names the keys of a US keyboard, and parses chords such as Control+a.
package key

import (
	"cmp"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"spyglass/internal/fault"
)

// The protocol's bits for the modifier keys.
const (
	Alt = 1 << iota
	Control
	Meta
	Shift
)

// Key is a key of a US keyboard, or a character that another keyboard has.
type Key struct {
	Name, Code string
	KeyCode    int
	// Text is what pressing it types.
	Text    string
	Shifted bool
}

var (
	// Modifiers are the keys for those bits.
	Modifiers = map[int]Key{
		Alt: {Name: "Alt", Code: "AltLeft", KeyCode: 18}, Control: {Name: "Control", Code: "ControlLeft", KeyCode: 17},
		Meta: {Name: "Meta", Code: "MetaLeft", KeyCode: 91}, Shift: {Name: "Shift", Code: "ShiftLeft", KeyCode: 16},
	}
	modifierNames = map[string]int{
		"alt": Alt, "option": Alt, "control": Control, "ctrl": Control, "controlormeta": shortcutModifier(),
		"altleft": Alt, "altright": Alt, "controlleft": Control, "controlright": Control,
		"metaleft": Meta, "metaright": Meta, "shiftleft": Shift, "shiftright": Shift,
		"meta": Meta, "cmd": Meta, "command": Meta, "shift": Shift,
	}
	keyCodes = map[string]int{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93,
		"Pause": 19, "CapsLock": 20, "PrintScreen": 44, "NumLock": 144, "ScrollLock": 145,
	}
	keyAliases = map[string]string{
		"return": "enter", "numpadenter": "enter", "esc": "escape", "del": "delete", "up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	}
	punctuation = []struct {
		characters, code string
		keyCode          int
	}{
		{";:", "Semicolon", 186}, {"=+", "Equal", 187}, {",<", "Comma", 188}, {"-_", "Minus", 189}, {".>", "Period", 190}, {"/?", "Slash", 191},
		{"`~", "Backquote", 192}, {"[{", "BracketLeft", 219}, {`\|`, "Backslash", 220}, {"]}", "BracketRight", 221}, {`'"`, "Quote", 222},
	}
)

// Keys and chords that actions press themselves.
var (
	Enter     = Key{Name: "Enter", Code: "Enter", KeyCode: 13, Text: "\r"}
	Escape    = Key{Name: "Escape", Code: "Escape", KeyCode: 27}
	Backspace = Key{Name: "Backspace", Code: "Backspace", KeyCode: 8}

	SelectAll   = Chord{For('a'), shortcutModifier()}
	DocumentEnd = Chord{Key{Name: "End", Code: "End", KeyCode: 35}, Control}
)

// shortcutModifier is the key that this system's shortcuts are held with.
func shortcutModifier() int {
	if runtime.GOOS == "darwin" {
		return Meta
	}
	return Control
}

// Chord is a key with the modifiers that are held for it.
type Chord struct {
	Key
	Modifiers int
}

// For returns the key that types a character.
func For(r rune) Key {
	k := Key{Name: string(r), Text: string(r)}
	switch upper, digit := unicode.ToUpper(r), strings.IndexRune("0123456789)!@#$%^&*(", r); {
	case r == '\n':
		return Enter
	case r == ' ':
		k.Code, k.KeyCode = "Space", ' '
	case r < utf8.RuneSelf && unicode.IsLetter(r):
		k.Code, k.KeyCode, k.Shifted = "Key"+string(upper), int(upper), r == upper
	case digit >= 0:
		k.Code, k.KeyCode, k.Shifted = "Digit"+strconv.Itoa(digit%10), '0'+digit%10, digit >= 10
	}
	for _, p := range punctuation {
		if at := strings.IndexRune(p.characters, r); at >= 0 {
			k.Code, k.KeyCode, k.Shifted = p.code, p.keyCode, at == 1
		}
	}
	return k
}

func namedKey(name string) (Key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) && (unicode.IsGraphic(r) || r == '\n') {
		return For(r), true
	}
	name = strings.ToLower(name)
	if alias, has := keyAliases[name]; has {
		name = alias
	}
	switch bit, isModifier := modifierNames[name]; {
	case isModifier:
		return Modifiers[bit], true
	case name == "space":
		return For(' '), true
	case name == "enter":
		return Enter, true
	}
	for known, keyCode := range keyCodes {
		if strings.EqualFold(known, name) {
			return Key{Name: known, Code: known, KeyCode: keyCode}, true
		}
	}
	for n := 1; n <= 12; n++ {
		if function := "F" + strconv.Itoa(n); strings.EqualFold(function, name) {
			return Key{Name: function, Code: function, KeyCode: 111 + n}, true
		}
	}
	return keyByCode(name)
}

// keyByCode finds a key by its place on the keyboard, as in KeyA, Digit3, Slash or Numpad7.
func keyByCode(code string) (Key, bool) {
	for r := '~'; r > ' '; r-- {
		if k := For(r); !k.Shifted && strings.EqualFold(k.Code, code) {
			return k, true
		}
	}
	for i, name := range strings.Fields("0 1 2 3 4 5 6 7 8 9 Multiply Add Comma Subtract Decimal Divide") {
		if character := "0123456789*+,-./"[i : i+1]; strings.EqualFold("Numpad"+name, code) {
			return Key{Name: character, Code: "Numpad" + name, KeyCode: 96 + i, Text: character}, true
		}
	}
	return Key{}, false
}

// withShift is what a key gives while Shift is held.
func (k Key) withShift() Key {
	for r := '~'; r > ' ' && k.Code != ""; r-- {
		if shifted := For(r); shifted.Shifted && shifted.Code == k.Code {
			return shifted
		}
	}
	return k
}

// Parse reads "Enter", "a" or "Control+Shift+k".
func Parse(text string) (Chord, error) {
	var held []string
	name := text
	if at := strings.LastIndex(strings.TrimSuffix(text, "+"), "+"); at > 0 {
		held, name = strings.Split(text[:at], "+"), cmp.Or(strings.TrimSpace(text[at+1:]), text[at+1:]) // A space alone is a key.
	}
	modifiers, err := ModifierBits(held)
	if err != nil {
		return Chord{}, err
	}
	k, known := namedKey(name)
	switch {
	case !known:
		return Chord{}, fault.New(fault.InvalidArgument,
			"That is not a key. Give one character, or a name such as Enter, Tab, Escape, ArrowDown, F5 or Control+a. For text, use %s.",
			fault.Wording{Model: "browser_type", Script: "browser.type"})
	case modifiers&Shift != 0:
		k = k.withShift()
	case modifiers != 0 && strings.HasPrefix(k.Code, "Key"):
		k = For(unicode.ToLower(rune(k.Name[0]))) // Control+A means what Control+a does.
	}
	return Chord{k, modifiers}, nil
}

// ModifierBits gives the protocol's bits for names such as Control.
func ModifierBits(names []string) (bits int, err error) {
	for _, name := range names {
		bit, known := modifierNames[strings.ToLower(strings.TrimSpace(name))]
		if !known {
			return 0, fault.New(fault.InvalidArgument, "%.20q is not a modifier. Use Alt, Control, Meta or Shift.", name)
		}
		bits |= bit
	}
	return bits, nil
}

// Pastes reports whether a chord is one of the browser's for pasting.
func (c Chord) Pastes() bool {
	return (c.Code == "KeyV" && c.Modifiers&(Control|Meta) != 0) || (c.Code == "Insert" && c.Modifiers == Shift)
}

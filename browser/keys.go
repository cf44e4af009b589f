package browser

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
	alt = 1 << iota
	control
	meta
	shift
)

// key is a key of a US keyboard, or a character that another keyboard has.
type key struct {
	name, code string
	keyCode    int
	// text is what pressing it types.
	text    string
	shifted bool
}

var (
	modifierKeys = map[int]key{
		alt: {name: "Alt", code: "AltLeft", keyCode: 18}, control: {name: "Control", code: "ControlLeft", keyCode: 17},
		meta: {name: "Meta", code: "MetaLeft", keyCode: 91}, shift: {name: "Shift", code: "ShiftLeft", keyCode: 16},
	}
	modifierNames = map[string]int{
		"alt": alt, "option": alt, "control": control, "ctrl": control, "controlormeta": shortcutModifier(),
		"altleft": alt, "altright": alt, "controlleft": control, "controlright": control,
		"metaleft": meta, "metaright": meta, "shiftleft": shift, "shiftright": shift,
		"meta": meta, "cmd": meta, "command": meta, "shift": shift,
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

	enterKey     = key{name: "Enter", code: "Enter", keyCode: 13, text: "\r"}
	escapeKey    = key{name: "Escape", code: "Escape", keyCode: 27}
	backspaceKey = key{name: "Backspace", code: "Backspace", keyCode: 8}

	selectAllChord = chord{keyFor('a'), shortcutModifier()}
	endChord       = chord{key{name: "End", code: "End", keyCode: 35}, control}
)

// shortcutModifier is the key that this system's shortcuts are held with.
func shortcutModifier() int {
	if runtime.GOOS == "darwin" {
		return meta
	}
	return control
}

// chord is a key with the modifiers that are held for it.
type chord struct {
	key
	modifiers int
}

func keyFor(r rune) key {
	k := key{name: string(r), text: string(r)}
	switch upper, digit := unicode.ToUpper(r), strings.IndexRune("0123456789)!@#$%^&*(", r); {
	case r == '\n':
		return enterKey
	case r == ' ':
		k.code, k.keyCode = "Space", ' '
	case r < utf8.RuneSelf && unicode.IsLetter(r):
		k.code, k.keyCode, k.shifted = "Key"+string(upper), int(upper), r == upper
	case digit >= 0:
		k.code, k.keyCode, k.shifted = "Digit"+strconv.Itoa(digit%10), '0'+digit%10, digit >= 10
	}
	for _, p := range punctuation {
		if at := strings.IndexRune(p.characters, r); at >= 0 {
			k.code, k.keyCode, k.shifted = p.code, p.keyCode, at == 1
		}
	}
	return k
}

func namedKey(name string) (key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) && (unicode.IsGraphic(r) || r == '\n') {
		return keyFor(r), true
	}
	name = strings.ToLower(name)
	if alias, has := keyAliases[name]; has {
		name = alias
	}
	switch bit, isModifier := modifierNames[name]; {
	case isModifier:
		return modifierKeys[bit], true
	case name == "space":
		return keyFor(' '), true
	case name == "enter":
		return enterKey, true
	}
	for known, keyCode := range keyCodes {
		if strings.EqualFold(known, name) {
			return key{name: known, code: known, keyCode: keyCode}, true
		}
	}
	for n := 1; n <= 12; n++ {
		if function := "F" + strconv.Itoa(n); strings.EqualFold(function, name) {
			return key{name: function, code: function, keyCode: 111 + n}, true
		}
	}
	return keyByCode(name)
}

// keyByCode finds a key by its place on the keyboard, as in KeyA, Digit3, Slash or Numpad7.
func keyByCode(code string) (key, bool) {
	for r := '~'; r > ' '; r-- {
		if k := keyFor(r); !k.shifted && strings.EqualFold(k.code, code) {
			return k, true
		}
	}
	for i, name := range strings.Fields("0 1 2 3 4 5 6 7 8 9 Multiply Add Comma Subtract Decimal Divide") {
		if character := "0123456789*+,-./"[i : i+1]; strings.EqualFold("Numpad"+name, code) {
			return key{name: character, code: "Numpad" + name, keyCode: 96 + i, text: character}, true
		}
	}
	return key{}, false
}

// withShift is what a key gives while Shift is held.
func (k key) withShift() key {
	for r := '~'; r > ' ' && k.code != ""; r-- {
		if shifted := keyFor(r); shifted.shifted && shifted.code == k.code {
			return shifted
		}
	}
	return k
}

// parseChord reads "Enter", "a" or "Control+Shift+k".
func parseChord(text string) (chord, error) {
	var held []string
	name := text
	if at := strings.LastIndex(strings.TrimSuffix(text, "+"), "+"); at > 0 {
		held, name = strings.Split(text[:at], "+"), cmp.Or(strings.TrimSpace(text[at+1:]), text[at+1:]) // A space alone is a key.
	}
	modifiers, err := modifierBits(held)
	if err != nil {
		return chord{}, err
	}
	k, known := namedKey(name)
	switch {
	case !known:
		return chord{}, fault.New(fault.InvalidArgument,
			"That is not a key. Give one character, or a name such as Enter, Tab, Escape, ArrowDown, F5 or Control+a. For text, use browser_type.")
	case modifiers&shift != 0:
		k = k.withShift()
	case modifiers != 0 && strings.HasPrefix(k.code, "Key"):
		k = keyFor(unicode.ToLower(rune(k.name[0]))) // Control+A means what Control+a does.
	}
	return chord{k, modifiers}, nil
}

func modifierBits(names []string) (bits int, err error) {
	for _, name := range names {
		bit, known := modifierNames[strings.ToLower(strings.TrimSpace(name))]
		if !known {
			return 0, fault.New(fault.InvalidArgument, "%.20q is not a modifier. Use Alt, Control, Meta or Shift.", name)
		}
		bits |= bit
	}
	return bits, nil
}

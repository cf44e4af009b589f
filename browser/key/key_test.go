package key

import (
	"strings"
	"testing"

	"spyglass/internal/fault"
)

func TestParseChord(t *testing.T) {
	for text, want := range map[string]Chord{
		"Enter": {Key: Enter}, "esc": {Key: Key{Name: "Escape", Code: "Escape", KeyCode: 27}}, "+": {Key: For('+')},
		"Control+A": {For('a'), Control}, "ctrl+shift+k": {For('K'), Control | Shift}, "Control++": {For('+'), Control},
	} {
		if got, err := Parse(text); err != nil || got != want {
			t.Errorf("%q: got %+v, %v, want %+v", text, got, err, want)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"", "a", "Control+a", "++", "Shift+é", "Hyper+x", "F13", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := Parse(text)
		if (err == nil) == (keys.Name == "") || (err != nil && fault.CodeOf(err) != fault.InvalidArgument) {
			t.Fatalf("%q: %+v, %v", text, keys, err)
		}
		if err != nil {
			return
		}
		// Written out in full, with one more modifier, it is the same key.
		written := "Alt+"
		for _, bit := range []int{Control, Meta, Shift} {
			if keys.Modifiers&bit != 0 {
				written += Modifiers[bit].Name + "+"
			}
		}
		written += keys.Name
		if again, err := Parse(written); err != nil || again.Modifiers != keys.Modifiers|Alt || again.Code != keys.Code || !strings.EqualFold(again.Name, keys.Name) {
			t.Fatalf("%q is %+v, but %q is %+v, %v", text, keys, written, again, err)
		}
	})
}

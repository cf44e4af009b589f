package browser

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"spyglass/internal/fault"
)

func TestParseChord(t *testing.T) {
	for text, want := range map[string]chord{
		"Enter": {key: enterKey}, "esc": {key: key{name: "Escape", code: "Escape", keyCode: 27}}, "+": {key: keyFor('+')},
		"Control+A": {keyFor('a'), control}, "ctrl+shift+k": {keyFor('K'), control | shift}, "Control++": {keyFor('+'), control},
	} {
		if got, err := parseChord(text); err != nil || got != want {
			t.Errorf("%q: got %+v, %v, want %+v", text, got, err, want)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"", "a", "Control+a", "++", "Shift+é", "Hyper+x", "F13", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := parseChord(text)
		if (err == nil) == (keys.name == "") || (err != nil && fault.CodeOf(err) != fault.InvalidArgument) {
			t.Fatalf("%q: %+v, %v", text, keys, err)
		}
		if err != nil {
			return
		}
		// Written out in full, with one more modifier, it is the same key.
		written := "Alt+"
		for _, bit := range []int{control, meta, shift} {
			if keys.modifiers&bit != 0 {
				written += modifierKeys[bit].name + "+"
			}
		}
		written += keys.name
		if again, err := parseChord(written); err != nil || again.modifiers != keys.modifiers|alt || again.code != keys.code || !strings.EqualFold(again.name, keys.name) {
			t.Fatalf("%q is %+v, but %q is %+v, %v", text, keys, written, again, err)
		}
	})
}

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"", "a[href=x]", "text=", `text="a"`, `role=button[name="Sign \"in\""]`, "role=[", `text='`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseSelector(text); (err == nil) == (parsed.Value == "") {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
		// A durable selector quotes a name as JSON does, and must come back as that name.
		quoted, _ := json.Marshal(text)
		if parsed, err := parseSelector("role=link[name=" + string(quoted) + "]"); utf8.ValidString(text) && len(quoted) < 4000 && (err != nil || *parsed.Name != text) {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
	})
}

func TestNormalise(t *testing.T) {
	for _, c := range []struct{ kind, value, want string }{
		{"date", "March 4th, 2026", "2026-03-04"}, {"date", "2026-3-4", "2026-03-04"}, {"date", "03/04/2026", ""}, {"date", "2026-02-30", ""},
		{"time", "2:30 PM", "14:30"}, {"datetime-local", "2026-03-04T09:05:07", "2026-03-04T09:05:07"}, {"month", "Mar 2026", "2026-03"},
		{"week", "2026-W54", ""}, {"range", "NaN", ""}, {"number", " 1.5 ", "1.5"}, {"color", "red", ""}, {textField, " as is ", " as is "},
	} {
		if got, err := normalise(c.kind, c.value); got != c.want || (err == nil) == (c.want == "") {
			t.Errorf("%s %q: got %q, %v, want %q", c.kind, c.value, got, err, c.want)
		}
	}
}

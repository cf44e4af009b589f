package selector

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"", "a[href=x]", "text=", `text="a"`, `role=button[name="Sign \"in\""]`, "role=[", `text='`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text); (err == nil) == (parsed.Value == "") {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
		// A durable selector quotes a name as JSON does, and must come back as that name.
		quoted, _ := json.Marshal(text)
		if parsed, err := Parse("role=link[name=" + string(quoted) + "]"); utf8.ValidString(text) && len(quoted) < 4000 && (err != nil || *parsed.Name != text) {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
	})
}

package passage

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"spyglass/internal/fault"
)

func TestPartsJoinUpToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []string{"a", "word", " ", "\n", "\r\n", "é", "日本", "🙂", "\xff", "\x80", "\xe6\x97"}
	for range 2000 {
		var source strings.Builder
		for range random.IntN(120) {
			source.WriteString(alphabet[random.IntN(len(alphabet))])
		}
		text, joined := source.String(), ""
		for part, first := (Part{}), true; first || part.Next != ""; first = false {
			maxChars := 1 + random.IntN(40)
			var err error
			if part, err = Cut(text, maxChars, part.Next); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			joined += part.Text
			if count := utf8.RuneCountInString(part.Text); count > maxChars || count == 0 && text != "" {
				t.Fatalf("%q: a part of %d characters, with room for %d", text, count, maxChars)
			}
			if want := utf8.RuneCountInString(text) - utf8.RuneCountInString(joined); part.Remaining != want {
				t.Fatalf("%q: %d characters remain, not %d", text, want, part.Remaining)
			}
		}
		if joined != text {
			t.Fatalf("%q came back as %q", text, joined)
		}
	}
}

func TestWhereAPartEnds(t *testing.T) {
	for text, want := range map[string]string{
		"one two\nthree four": "one two\n",
		"a\nbc def ghijklm":   "a\nbc def ",
		"a bcdefghijklmnop":   "a bcdefghijk",
		"exactly fits":        "exactly fits",
	} {
		if part, err := Cut(text, 12, ""); err != nil || part.Text != want {
			t.Errorf("%q: got %q, %v", text, part.Text, err)
		}
	}
}

func TestACutPartSaysHowToGoOn(t *testing.T) {
	part, _ := Cut("one\ntwo\nthree", 8, "")
	if want := "one\ntwo\n[5 more characters: repeat with cursor=c8]"; part.String() != want {
		t.Errorf("got %q", part)
	}
}

func FuzzCursor(f *testing.F) {
	for _, cursor := range []string{"", "c0", "c2", "c-1", "c999", "7", "c99999999999999999999"} {
		f.Add("a日本語 text\nin lines", 5, cursor)
	}
	f.Add("text", -1, "")
	f.Fuzz(func(t *testing.T, text string, maxChars int, cursor string) {
		part, err := Cut(text, maxChars, cursor)
		if err != nil {
			if fault.CodeOf(err) != fault.InvalidArgument {
				t.Fatalf("got %v", err)
			}
			return
		}
		if !strings.Contains(text, part.Text) || utf8.ValidString(text) && !utf8.ValidString(part.Text) {
			t.Fatalf("%q is not a whole part of %q", part.Text, text)
		}
		if count := utf8.RuneCountInString(part.Text); count > cmp.Or(maxChars, DefaultChars) || count == 0 && part.Next != "" {
			t.Fatalf("a part of %d characters, with room for %d", count, maxChars)
		}
		var rest Part
		if part.Next != "" {
			rest, err = Cut(text, MaxChars, part.Next)
		}
		if whole, _ := Cut(text, MaxChars, cursor); err != nil || part.Text+rest.Text != whole.Text || part.Remaining != utf8.RuneCountInString(rest.Text) {
			t.Fatalf("%+v and %+v don't make up %q: %v", part, rest, whole.Text, err)
		}
	})
}

package words

import "testing"

func TestShortenCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc…", "東京都": "東京都", "東京都庁": "東京都…"} {
		if got := Shorten(text, 3); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

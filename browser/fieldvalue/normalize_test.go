package fieldvalue

import (
	"testing"
)

func TestNormalize(t *testing.T) {
	for _, c := range []struct{ kind, value, want string }{
		{"date", "March 4th, 2026", "2026-03-04"}, {"date", "2026-3-4", "2026-03-04"}, {"date", "03/04/2026", ""}, {"date", "2026-02-30", ""},
		{"time", "2:30 PM", "14:30"}, {"datetime-local", "2026-03-04T09:05:07", "2026-03-04T09:05:07"}, {"month", "Mar 2026", "2026-03"},
		{"week", "2026-W54", ""}, {"range", "NaN", ""}, {"number", " 1.5 ", "1.5"}, {"color", "red", ""}, {Text, " as is ", " as is "},
	} {
		if got, err := Normalize(c.kind, c.value); got != c.want || (err == nil) == (c.want == "") {
			t.Errorf("%s %q: got %q, %v, want %q", c.kind, c.value, got, err, c.want)
		}
	}
}

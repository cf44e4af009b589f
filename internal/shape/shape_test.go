package shape

import (
	"strings"
	"testing"
)

func TestDiffers(t *testing.T) {
	of := func(document string) *Shape { return Of([]byte(document), strings.Clone) }
	for _, c := range []struct{ good, next, want string }{
		{`[{"a":"x","b":null}]`, `[{"a":"y","b":2},{"a":null,"b":3}]`, ""},
		{`[]`, `[1]`, ""},
		{`null`, `null`, ""},
		{`null`, `"x"`, "is a text, and was nothing"},
		{`"x"`, `""`, "is empty"},
		{`[]`, `null`, "is nothing, and was a list"},
		{`[{"a":1}]`, `[]`, "is empty, and was a list"},
		{`[{"a":1}]`, `[{"a":null}]`, `"a" in each item of the output is empty`},
		{`{"a":1}`, `{"a":"1"}`, "is a text, and was a number"},
		{`{"a":1}`, `{"b":1}`, "has the keys"},
	} {
		if got := of(c.good).Differs(of(c.next)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s after %s: got %q, want %q", c.next, c.good, got, c.want)
		}
	}
}

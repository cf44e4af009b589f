package selector

import (
	"testing"
	"unicode/utf8"
)

func TestASelectorIsWrittenBackInOneForm(t *testing.T) {
	for written, want := range map[string]string{
		`text=Next >>`:                           `text=Next >>`,
		`text=Don't save>>nth=-1`:                `text=Don't save >> nth=-1`,
		`text="a >> b" >> css=b`:                 `text="a >> b" >> b`,
		`role=button[name='Save' s]`:             `role=button[name="Save"s]`,
		`role=button[name=Tools]`:                `role=button[name="Tools"]`,
		`a[title='x >> y']`:                      `a[title="x >> y"]`,
		`tr:has-text('Ada, (1)').odd>td+td , b`:  `tr.odd:has-text("Ada, (1)") > td + td, b`,
		`li:has(>:text-is("a")):not(.x) button`:  `li:not(.x):has(> :text-is("a")) button`,
		`a[title=":has-text(x)"]:nth-child(n+2)`: `a[title=":has-text(x)"]:nth-child(n+2)`,
	} {
		if parsed, err := Parse(written); err != nil || parsed.String() != want {
			t.Errorf("%s became %s, %v", written, parsed, err)
		}
	}
}

func TestAMalformedSelectorIsRefused(t *testing.T) {
	for _, written := range []string{"", "text=", "role=[", "nth=1", "a >> nth=x", ">> a", "a >> >> b", `a:has-text("")`, `a:has-text("x"`, `a:has-text("x") >`, `a:has-text("x"),`} {
		if parsed, err := Parse(written); err == nil {
			t.Errorf("%q became %s", written, parsed)
		}
	}
}

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"", "a[href=x]", "text=", `text="a"`, `role=button[name="Sign \"in\""]`, "role=[", `text='`, `a:has(> b:text-is("x")) >> nth=1`, `"s] >> b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := Parse(text); (err == nil) == (parsed.String() == "") {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
		quoted := Quote(text)
		if !utf8.ValidString(text) || len(text) > 150 || squeeze(text) == "" {
			return
		}
		// Whatever a quoted text holds, it stays one text.
		parsed, err := Parse("tr:has-text(" + quoted + ") >> role=link[name=" + quoted + "s]")
		if err != nil || len(parsed) != 2 || parsed[0].Paths[0][0].Filters[0].Text != squeeze(text) || *parsed[1].Name != text || !parsed[1].Exact {
			t.Fatalf("%q: %+v, %v", text, parsed, err)
		}
	})
}

package snapshot

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func words(text string) Token { return Token{Kind: Prose, Text: text} }

func widget(role, name, ref string) Token {
	return Token{Kind: Widget, Control: &Control{Role: role, Name: name, Ref: ref}}
}

func within(open Token, inside ...Token) []Token {
	return slices.Concat([]Token{{Kind: BlockEdge}, open}, inside, []Token{{Kind: End}, {Kind: BlockEdge}})
}

var linkOrButton = regexp.MustCompile(`^(?:\[(.*)\]\(|button "(.*)" )(e\d+)\)?$`)

// pageOf has a line for each text, which is prose or else one link or button as a snapshot shows it.
func pageOf(lines ...string) *Page {
	drafts := make([]draft, len(lines))
	for i, line := range lines {
		drafts[i].body = line
		if match := linkOrButton.FindStringSubmatch(line); match != nil {
			control := &Control{Role: map[bool]string{true: "link", false: "button"}[line[0] == '['], Name: match[1] + match[2], Ref: match[3]}
			drafts[i].mentions = []mention{{control, len(control.beforeRef())}}
		}
	}
	return newPage(drafts)
}

// refsRead are the refs that a model would read in a text.
func refsRead(text string) (refs []string) {
	for start, end := range refsIn(text) {
		refs = append(refs, text[start:end])
	}
	return refs
}

func refsOf(controls []*Control) (refs []string) {
	for _, c := range controls {
		refs = append(refs, c.Ref)
	}
	return refs
}

func TestRender(t *testing.T) {
	link := func(name, ref string) []Token { return within(Token{Kind: Item}, widget("link", name, ref)) }
	for name, c := range map[string]struct {
		tokens []Token
		want   string
	}{
		"a link stays in its sentence": {
			[]Token{words("See  our\n"), widget("link", "terms", "e1"), words(".")}, "See our [terms](e1).\n",
		},
		"a menu is one line": {
			within(Token{Kind: Region, Text: "nav"}, slices.Concat(link("A", "e1"), link("B", "e2"))...), "nav: [A](e1) [B](e2)\n",
		},
		"each field ends its line": {
			[]Token{widget("textbox", "A", "e1"), widget("textbox", "B", "e2")}, "textbox \"A\" e1\ntextbox \"B\" e2\n",
		},
		"code keeps its lines, and can't close its fence": {
			within(Token{Kind: Code}, words("a\n\n  b\n```\n")), "```\na\n\n  b\n\\```\n```\n",
		},
		"an empty frame leaves no trace": {within(Token{Kind: Frame, Text: "Ad"}), ""},
		"a modal comes first": {
			append([]Token{words("Page")}, within(Token{Kind: Dialog, Number: 1}, words("Sure?"))...), "dialog:\n  Sure?\nbehind the dialog:\nPage\n",
		},
	} {
		if got := Render(c.tokens).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestChanges(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want []string }{
		"nothing": {[]string{"a"}, []string{"a"}, nil},
		"a new line, and an altered control": {
			[]string{"a", "[Basket](e2)", "z"}, []string{"a", "Added", "[Basket (1)](e2)", "z"}, []string{"+ Added", "~ [Basket (1)](e2)"},
		},
		"a line that is gone loses its ref": {[]string{"a", `button "Go" e3`, "z"}, []string{"a", "z"}, []string{`- button "Go"`}},
		"a move": {
			[]string{"[A](e1)", "[B](e2)", "[C](e3)"}, []string{"[C](e3)", "[A](e1)", "[B](e2)"}, []string{"~ [C](e3) (moved above: [A])"},
		},
	} {
		if got := Compare(pageOf(c.before...), pageOf(c.after...)).String(); got != strings.Join(c.want, "\n") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// hostile draws the texts that a page would use to forge something of ours.
var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"e", "1", "e42", " ", "\n", "\r", "\u2028", "\u200b", "\u00a0", "! ", "+ ", `"`, "](", ")", "button ", "```", "é", "word", "\x00",
}), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

// drawTokens draws a page, and returns the refs of its controls.
func drawTokens(t *rapid.T) (tokens []Token, refs []string) {
	depth := 0
	for range rapid.IntRange(0, 60).Draw(t, "length") {
		kind := rapid.SampledFrom([]Kind{Prose, Prose, Prose, Widget, Image, BlockEdge, LineBreak, Heading, Item, Row, Cell, Code, Dialog, Frame, End, End}).Draw(t, "kind")
		token := Token{Kind: kind, Text: hostile.Draw(t, "text")}
		switch {
		case kind == Widget:
			refs = append(refs, fmt.Sprint("e", 1000+len(refs)))
			token = widget(rapid.SampledFrom([]string{"link", "button", "textbox"}).Draw(t, "role"), token.Text, refs[len(refs)-1])
		case kind == End && depth == 0:
			continue
		case kind == End:
			depth--
		case !slices.Contains([]Kind{Prose, Image, BlockEdge, LineBreak}, kind):
			depth++
		}
		tokens = append(tokens, token)
	}
	return append(tokens, slices.Repeat([]Token{{Kind: End}}, depth)...), refs
}

func TestPageTextForgesNothing(t *testing.T) {
	notice := regexp.MustCompile(`(?m)^! `)
	rapid.Check(t, func(t *rapid.T) {
		tokens, refs := drawTokens(t)
		text := Render(tokens).String()
		if got := refsRead(text); !slices.Equal(got, refs) || notice.MatchString(text) {
			t.Fatalf("refs %q, want %q, in:\n%s", got, refs, text)
		}
	})
}

func TestPartsJoinUpToTheWhole(t *testing.T) {
	ending := regexp.MustCompile(`\n\[\d+ more characters: repeat with cursor=c\d+\]$`)
	rapid.Check(t, func(t *rapid.T) {
		tokens, _ := drawTokens(t)
		page, size := Render(tokens), rapid.IntRange(1, 80).Draw(t, "size")
		var joined strings.Builder
		for cursor := "c0"; cursor != ""; {
			part, err := page.Part(size, cursor)
			if err != nil {
				t.Fatal(err)
			}
			joined.WriteString(ending.ReplaceAllString(part.Text, ""))
			cursor = part.Next
		}
		if unbroken := strings.NewReplacer("\n", ""); unbroken.Replace(joined.String()) != unbroken.Replace(page.String()) {
			t.Fatalf("the parts give %q, want %q", joined.String(), page)
		}
	})
}

func TestEveryNewLineIsAmongTheChanges(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c", "d", "[A](e1)", "[B](e1)", "[C](e2)"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		changes := Compare(pageOf(before...), pageOf(after...))
		if (len(changes) == 0) != slices.Equal(before, after) {
			t.Fatalf("changes %q", changes)
		}
		for _, line := range after {
			if !slices.Contains(before, line) && !strings.Contains(changes.String(), " "+line) {
				t.Fatalf("%q is not in %q", line, changes)
			}
		}
	})
}

func TestAnExcerptListsTheControlsThatItsTextNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, _ := drawTokens(t)
		after, _ := drawTokens(t)
		size := rapid.IntRange(200, 600).Draw(t, "size")
		part, err := Render(after).Part(size, "c0")
		changed, _, changesErr := Compare(Render(before), Render(after)).Part(size)
		for _, excerpt := range []Excerpt{part, changed} {
			if got, want := refsOf(excerpt.Controls), refsRead(excerpt.Text); !slices.Equal(got, want) || err != nil || changesErr != nil {
				t.Fatalf("controls %q, want %q, in:\n%s", got, want, excerpt.Text)
			}
		}
	})
}

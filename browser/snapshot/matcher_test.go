package snapshot

import (
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAMatcherFindsWhatRegexpFinds(t *testing.T) {
	for _, source := range []string{`(?i)é`, `^a`, `\ba`, `\b`, `a+|b`, `a$`, `\Ba`, `a*\b`, `\Qa)`, `(?i)b.*?a`, `(?m)^b`} {
		pattern := regexp.MustCompile(source)
		m, err := newMatcher(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{"a", "aa a) Éba\nbéé a", strings.Repeat("aab é a) ", 300)} {
			if got, want := slices.Collect(m.all(t.Context(), line)), pattern.FindAllStringIndex(line, -1); !reflect.DeepEqual(got, want) {
				t.Errorf("%s in %.20q: got %.80v, want %.80v", source, line, got, want)
			}
		}
	}
}

// hangingUp is a context that ends once it has been asked so many times.
type hangingUp struct {
	context.Context
	left int
}

func (h *hangingUp) Err() error {
	if h.left--; h.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestASlowSearchStopsWhenItsCallerHangsUp(t *testing.T) {
	long := strings.Repeat("a", 20<<20)
	// Any of these would take minutes, or far longer.
	for name, c := range map[string]struct{ pattern, text string }{
		"one long line": {`.{1000}b`, long},
		"many lines":    {`.{1000}b`, strings.Repeat(long[:1500]+"\n", 20_000)},
		"many matches":  {`a.*b|a`, long[:1<<20]},
	} {
		_, _, err := pageOf(strings.Split(c.text, "\n")...).Search(&hangingUp{t.Context(), 100}, regexp.MustCompile(c.pattern), 1, nil)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

package nesting

import (
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func depthOf(value hujson.Value) (deepest int) {
	switch value := value.Value.(type) {
	case *hujson.Array:
		for _, element := range value.Elements {
			deepest = max(deepest, depthOf(element))
		}
	case *hujson.Object:
		for _, member := range value.Members {
			deepest = max(deepest, depthOf(member.Value))
		}
	default:
		return 0
	}
	return deepest + 1
}

func FuzzDepth(f *testing.F) {
	for _, seed := range []string{`1`, `[[], {"a": [1]}]`, `["]]\"", "\\", [["[["]]]`, "[// \"]\n[[]]]", `[/*/ ] " */ [[]]]`, `["//", "/*", []]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got := Depth(text)
		if tree, err := hujson.Parse(text); err == nil && got != depthOf(tree) {
			t.Fatalf("%q: got %d, and the parser went %d deep", text, got, depthOf(tree))
		}
	})
}

func TestIndent(t *testing.T) {
	deep := strings.Repeat("[", maxIndentedDepth+1) + strings.Repeat("]", maxIndentedDepth+1)
	for text, want := range map[string]string{`{"a":[]}`: "{\n  \"a\": []\n}", deep: deep, `{"a":`: `{"a":`} {
		if got := string(Indent([]byte(text))); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

package binding

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestCustomMethodsAreThoseOfTheSandbox(t *testing.T) {
	source, err := os.ReadFile("../sandbox/browser.js")
	if err != nil {
		t.Fatal(err)
	}
	written := map[string]string{}
	for _, found := range regexp.MustCompile(`(?ms)^  (\w+)(?:: )?\(call\b.*?call\((?:'(\w+)'|String)`).FindAllStringSubmatch(string(source), -1) {
		if found[1] != "call" {
			written[found[2]] = found[1]
		}
	}
	if !maps.Equal(written, CustomMethods) {
		t.Errorf("browser.js has %v, and CustomMethods %v", slices.Sorted(maps.Values(written)), CustomMethods)
	}
}

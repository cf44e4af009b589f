package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

const pythonDocs = "/usr/share/doc/python3.11/html"

// TestRealPagesLoseNoText compares a snapshot with the text that the browser says is visible.
func TestRealPagesLoseNoText(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(pythonDocs); err != nil {
		t.Fatalf(`Debian's python3.11-doc is missing. Run "make test-needs": %v`, err)
	}
	v := newVisitor(t, nil)
	v.site.Mount("python", pythonDocs)
	client := v.MCP(harness.Revision2026, "")
	word := regexp.MustCompile(`\pL{4,}`)

	for _, page := range []string{"index.html", "tutorial/controlflow.html", "library/functions.html"} {
		client.Call("browser_navigate", harness.Args{"url": v.site.URL + "/python/" + page})
		snapshot := client.Call("browser_snapshot", harness.Args{"max_chars": 2_000_000})
		words := word.FindAllString(v.evaluate("document.body.innerText").(string), -1)
		if len(words) < 100 {
			t.Fatalf("%s has only %d words", page, len(words))
		}
		// Each word is looked for after the one before, so their order counts too.
		rest := snapshot
		for _, w := range words {
			_, after, found := strings.Cut(rest, w)
			if !found {
				t.Fatalf("%s: %q is missing from the snapshot, which goes on with %.200q", page, w, rest)
			}
			rest = after
		}
	}
}

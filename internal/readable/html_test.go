package readable

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"spyglass/internal/child"
	"spyglass/internal/fault"
)

func TestMain(m *testing.M) {
	child.Dispatch(HTMLProgram)
	m.Run()
}

func TestAReaderOutlivesABadPageAHangUpAndItsProcess(t *testing.T) {
	reader := NewHTMLReader()
	defer reader.Close()
	readsASoundPage := func() {
		t.Helper()
		if document, err := reader.Read(t.Context(), `<a href="/a">Größe</a>`, Options{Base: "https://example.com/", Full: true}); document.Markdown != "[Größe](https://example.com/a)" {
			t.Fatalf("got %+v, %v", document, err)
		}
	}
	readsASoundPage()

	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	// Its tree would take gigabytes.
	if _, err := reader.Read(t.Context(), "<p>"+unclosed.String()+strings.Repeat("<p>x", 50_000), Options{}); fault.CodeOf(err) != fault.Unreadable {
		t.Errorf("got %v", err)
	}
	readsASoundPage()

	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	if _, err := reader.Read(gone, prose("story", 1000), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	readsASoundPage()

	for process := range reader.idle {
		process.Close()
	}
	readsASoundPage()
}

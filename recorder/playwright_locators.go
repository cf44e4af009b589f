package recorder

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"spyglass/browser/selector"
)

var testID = regexp.MustCompile(`^\[data-testid="([^"\\]*)"\]$`)

// locator writes the best way to an element that Playwright reads as we do.
func (t *playwrightTest) locator(value any) string {
	found, ok := value.(target)
	if !ok {
		return t.page + ".locator(" + inPlaywright.value(value) + ")"
	}
	chosen := found.ways[max(0, slices.IndexFunc(found.ways, func(w way) bool { return !w.Unportable }))]
	links := []string{t.page}
	for _, frame := range elementOf(value).Frames {
		links = append(links, way{Locator: frame}.chain(false), ".contentFrame()")
	}
	return strings.Join(append(links, chosen.chain(elementOf(value).Unseen)), "")
}

func (w way) chain(unseen bool) (written string) {
	for i, part := range w.Selector {
		written += w.link(part, unseen && i == len(w.Selector)-1)
	}
	// Playwright's roles leave out what is hidden, and its other locators don't.
	if w.HiddenTwins && !unseen && w.Selector[len(w.Selector)-1].Kind != selector.Role {
		written += ".filter({ visible: true })"
	}
	return written
}

func (w way) link(part selector.Part, unseen bool) string {
	quoted := func(value string) string {
		if found := w.texts[selector.Piece{Value: value, IsText: true}]; found != nil {
			return inPlaywright.text(found)
		}
		return inPlaywright.value(value)
	}
	switch id := testID.FindStringSubmatch(part.Value); {
	case part.Kind == selector.Nth:
		return fmt.Sprintf(".nth(%d)", part.Index)
	case part.Kind == selector.Text && part.Exact:
		return ".getByText(" + quoted(part.Value) + ", { exact: true })"
	case part.Kind == selector.Text:
		return ".getByText(" + quoted(part.Value) + ")"
	case part.Kind == selector.Role:
		return ".getByRole(" + inPlaywright.value(part.Value) + roleOptions(part, quoted, unseen) + ")"
	case id != nil:
		return ".getByTestId(" + inPlaywright.value(id[1]) + ")"
	}
	return ".locator(" + inPlaywright.text(w.written(selector.Selector{part})) + ")"
}

func roleOptions(part selector.Part, quoted func(string) string, unseen bool) string {
	var options []string
	if part.Name != nil {
		options = append(options, "name: "+quoted(*part.Name))
		if part.Exact {
			options = append(options, "exact: true")
		}
	}
	if unseen {
		options = append(options, "includeHidden: true")
	}
	if options == nil {
		return ""
	}
	return ", { " + strings.Join(options, ", ") + " }"
}

//go:build apps && linux

package apps

import (
	"testing"

	"spyglass/tests/harness"
)

func TestForbidden(t *testing.T) {
	for _, test := range []struct {
		name, tool        string
		args              harness.Args
		onCanvas, refused bool
	}{
		{name: "ref", tool: "browser_click", args: harness.Args{"ref": "e1"}},
		{name: "text like a selector", tool: "browser_fill", args: harness.Args{"ref": "e1", "value": `{"selector": "a"}`}},
		{name: "selector", tool: "browser_click", args: harness.Args{"selector": "a"}, refused: true},
		{name: "selector in a form", tool: "browser_fill_form", args: harness.Args{"fields": []harness.Args{{"selector": "a"}}}, refused: true},
		{name: "selector to drop on", tool: "browser_drag", args: harness.Args{"ref": "e1", "to_selector": "a"}, refused: true},
		{name: "screenshot", tool: "browser_screenshot", refused: true},
		{name: "screenshot of a canvas", tool: "browser_screenshot", onCanvas: true},
		{name: "point", tool: "browser_click", args: harness.Args{"x": 1, "y": 1}, refused: true},
		{name: "point on a canvas", tool: "browser_click", args: harness.Args{"x": 1, "y": 1}, onCanvas: true},
		{name: "JavaScript", tool: "browser_evaluate", refused: true},
		{name: "JavaScript on a canvas", tool: "browser_evaluate", onCanvas: true, refused: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			if reason := forbidden(test.tool, test.args, test.onCanvas); (reason != "") != test.refused {
				t.Errorf("got reason %q, want refused = %t", reason, test.refused)
			}
		})
	}
}

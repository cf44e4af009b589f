package script

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"spyglass/script/sandbox"
)

const (
	maxWarnings  = 50
	moreWarnings = "There were more warnings, which are left out."
)

// warnings are the notices of a run's calls, which the script itself has no reason to read.
type warnings []string

// add takes the notices from a call's reply. A loop's repeats count once.
func (w *warnings) add(call *sandbox.Call, reply []byte) {
	for _, notice := range gjson.GetBytes(reply, "notices").Array() {
		switch text := fmt.Sprintf("line %d: %s", lineIn(call.Stack), notice.String()); {
		case slices.Contains(*w, text):
		case len(*w) < maxWarnings:
			*w = append(*w, text)
		case len(*w) == maxWarnings:
			*w = append(*w, moreWarnings)
		}
	}
}

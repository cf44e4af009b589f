package script

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"spyglass/script/sandbox"
)

const maxWarnings = 50

// warnings are the notices of a run's calls, which the script itself has no reason to read.
type warnings []string

// add takes the notices from a call's reply. A loop's repeats count once.
func (w *warnings) add(call *sandbox.Call, reply []byte) {
	for _, notice := range gjson.GetBytes(reply, "notices").Array() {
		if text := fmt.Sprintf("line %d: %s", lineIn(call.Stack), notice.String()); len(*w) < maxWarnings && !slices.Contains(*w, text) {
			*w = append(*w, text)
		}
	}
}

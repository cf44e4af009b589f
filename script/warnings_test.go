package script

import (
	"fmt"
	"testing"

	"spyglass/script/sandbox"
)

func TestWarningsThatAreLeftOutAreMentioned(t *testing.T) {
	var w warnings
	for n := range 2 * maxWarnings {
		w.add(&sandbox.Call{}, fmt.Appendf(nil, `{"notices": ["again", "number %d"]}`, n))
	}
	if len(w) != maxWarnings+1 || w[maxWarnings] != moreWarnings {
		t.Errorf("got %q", w)
	}
}

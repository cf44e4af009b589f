package api

import (
	"net/http"
	"strings"
	"testing"

	"spyglass/api/reference"
	"spyglass/internal/activity"
	"spyglass/internal/repair"
)

// hidesAnyArgument is true only of an operation that declares no redaction.
func hidesAnyArgument(stream *activity.Stream, id string) bool {
	return !strings.Contains(string(stream.Arguments(id, []byte(`{"phrase":"typed"}`), true)), "typed")
}

func TestAnOperationWithoutARedactionIsHidden(t *testing.T) {
	p := newProbed()
	register(p.Server, operation{id: "forgetful", method: http.MethodPost, path: "/{session}/forgetful"}, p.probe)
	if !hidesAnyArgument(p.options.Stream, "forgetful") {
		t.Error("its arguments are shown")
	}
}

func TestEveryOperationDeclaresItsRedaction(t *testing.T) {
	s := describeAll()
	for _, item := range s.huma.OpenAPI().Paths {
		for _, op := range reference.Operations(item) {
			if hidesAnyArgument(s.options.Stream, op.OperationID) {
				t.Errorf("the log hides all of %s. Set redact in its registration.", op.OperationID)
			}
		}
	}
}

func TestARepairKnowsACallByItsTraits(t *testing.T) {
	effects := describeAll().effects
	for want, names := range map[repair.Effect]string{
		repair.Commit: "click browser_click press dialog drag upload download pdf screenshot browser_batch",
		repair.Entry:  "fill browser_fill fillForm type select check",
		repair.Read:   "text browser_get_text html markdown attribute count links extract evaluate url tabs requests console",
		repair.Check:  "expect waitFor browser_wait_for waitForText",
		"":            "goto browser_navigate hover scroll wait switchTab",
	} {
		for name := range strings.FieldsSeq(names) {
			if got, known := effects[name]; got != want || !known {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
	}
}

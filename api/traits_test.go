package api

import (
	"net/http"
	"strings"
	"testing"

	"spyglass/api/reference"
	"spyglass/internal/activity"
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

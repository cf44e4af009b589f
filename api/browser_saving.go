package api

import (
	"context"

	"spyglass/browser"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

// Saved is in the reply of an operation that can write its result to a file.
type Saved struct {
	Path string `json:"path,omitempty" doc:"With path: the file that has the result."`
	Size int    `json:"size,omitempty" doc:"With path: its bytes."`
}

// checkSaving refuses a path before the operation does anything. Runs and scripts have no say over the file roots.
func checkSaving(ctx context.Context, session browser.Handle, path string) error {
	if caller := openapi.CallerFrom(ctx); path != "" && caller.Confined() {
		return fault.New(fault.Forbidden, "a %s may not write to a path. Leave it out.", caller.Kind)
	} else if path != "" {
		return session.Files().Check(path)
	}
	return nil
}

// save writes a result in place of the reply.
func save(session browser.Handle, path, what string, data []byte) (Saved, reply, error) {
	path, err := session.Files().Save(path, data)
	return Saved{path, len(data)}, say("Saved %s, %d bytes, to %s", what, len(data), path), err
}

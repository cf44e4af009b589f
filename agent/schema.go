package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"spyglass/internal/fault"
)

const (
	maxSchemaParts = 10_000
	// A schema goes into every prompt, and the validator reads it again at each of its levels.
	maxSchemaBytes = 100_000
)

// compileSchema prepares a caller's output_schema. It fetches nothing.
func compileSchema(raw json.RawMessage) (*jsonschema.Resolved, error) {
	if len(raw) > maxSchemaBytes {
		return nil, fault.New(fault.TooLarge, "output_schema is %d bytes, and the limit is %d. Describe only what you need.", len(raw), maxSchemaBytes)
	}
	var schema jsonschema.Schema
	var tree any
	err := errors.Join(json.Unmarshal(raw, &schema), json.Unmarshal(raw, &tree))
	if err == nil {
		err = (&expansion{root: tree}).visit(tree)
	}
	var resolved *jsonschema.Resolved
	if err == nil {
		// The validator refuses a draft that it doesn't know, though the keywords in use are the same.
		if schema.Schema = ""; schema.ItemsArray != nil || schema.Definitions != nil {
			schema.Schema = "http://json-schema.org/draft-07/schema#"
		}
		resolved, err = schema.Resolve(nil)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, `output_schema can't be used: %s. Give a JSON Schema, such as {"type": "array", "items": {"type": "string"}}.`, line(err.Error(), 300))
	}
	return resolved, nil
}

// expansion walks a schema as if its references were written out. The validator
// would follow a reference to itself until the process died.
type expansion struct {
	root  any
	parts int
}

func (e *expansion) visit(node any) error {
	if e.parts++; e.parts > maxSchemaParts {
		return fmt.Errorf("it refers to itself, or has more than %d parts", maxSchemaParts)
	}
	children, _ := node.([]any)
	fields, _ := node.(map[string]any)
	for name, value := range fields {
		text, isText := value.(string)
		switch {
		case isText && name == "$ref":
			if value = e.lookUp(text); value == nil {
				return fmt.Errorf("%q is no path in it, as #/$defs/name would be", text)
			}
		case isText && (name == "$dynamicRef" || name == "$id" && e.parts > 1):
			return fmt.Errorf("%s is not supported there", name)
		}
		children = append(children, value)
	}
	for _, child := range children {
		if err := e.visit(child); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) lookUp(reference string) any {
	path := strings.Split(reference, "/")
	// An escape could make the validator read the path in another way.
	if path[0] != "#" || strings.ContainsAny(reference, "%~") {
		return nil
	}
	node := e.root
	for _, name := range path[1:] {
		fields, _ := node.(map[string]any)
		node = fields[name]
	}
	return node
}

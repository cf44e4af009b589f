package scripted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// CheckSchema holds a tool's schema to Kimi's rule, a type on every property, and to llama.cpp's, required properties first.
func CheckSchema(raw json.RawMessage) error {
	var schema struct {
		Type              string
		Items, Properties json.RawMessage
		Required          []string
	}
	switch err := json.Unmarshal(raw, &schema); {
	case err != nil:
		return err
	case schema.Type == "":
		return errors.New("type is not defined")
	case schema.Type == "array":
		return CheckSchema(schema.Items)
	case schema.Properties == nil:
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(schema.Properties))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	var names []string
	for decoder.More() {
		name, err := decoder.Token()
		var property json.RawMessage
		if err := errors.Join(err, decoder.Decode(&property), CheckSchema(property)); err != nil {
			return fmt.Errorf("%v: %w", name, err)
		}
		names = append(names, fmt.Sprint(name))
	}
	if !slices.Equal(names[:min(len(names), len(schema.Required))], schema.Required) {
		return fmt.Errorf("the properties %v don't start with the required %v", names, schema.Required)
	}
	return nil
}

package openapi

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
)

// schema has only the keywords that every model provider and local grammar accepts.
// The server enforces the others.
type schema struct {
	Ref         string             `json:"$ref,omitempty"`
	Type        typeName           `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Default     any                `json:"default,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
}

// typeName is one JSON type. Of a list of types it keeps the first that isn't null.
type typeName string

func (t *typeName) UnmarshalJSON(data []byte) error {
	var names []string
	if json.Unmarshal(data, &names) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name != "null" }); i >= 0 {
		*t = typeName(names[i])
	}
	return nil
}

// plain returns a copy without references. One that leads back to itself becomes any object.
func (s *schema) plain(components map[string]*schema, inside []string) *schema {
	if s == nil {
		return &schema{}
	}
	if s.Ref != "" {
		target := &schema{Type: "object"}
		if !slices.Contains(inside, s.Ref) {
			target = components[path.Base(s.Ref)].plain(components, append(inside, s.Ref))
		}
		if s.Description != "" {
			target.Description = s.Description
		}
		return target
	}
	copied := *s
	if s.Items != nil {
		copied.Items = s.Items.plain(components, inside)
	}
	if s.Properties != nil {
		copied.Properties = make(map[string]*schema, len(s.Properties))
		for name, property := range s.Properties {
			copied.Properties[name] = property.plain(components, inside)
		}
	}
	return &copied
}

// without returns a copy that lacks some optional properties.
func (s *schema) without(names []string) *schema {
	copied := *s
	copied.Properties = maps.Clone(s.Properties)
	for _, name := range names {
		delete(copied.Properties, name)
	}
	return &copied
}

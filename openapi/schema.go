package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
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
	// pattern is never read from the specification, as only local servers are sent one.
	pattern string
}

// MarshalJSON writes the schema for a model. Kimi refuses a whole request for one property without a type, so
// what may be anything is offered as text. llama.cpp parses a call only if its required arguments come first.
func (s *schema) MarshalJSON() ([]byte, error) {
	type keywords schema
	offered := struct {
		keywords
		Properties json.RawMessage `json:"properties,omitempty"`
		Required   []string        `json:"required,omitempty"`
		Pattern    string          `json:"pattern,omitempty"`
	}{keywords: keywords(*s), Required: s.Required, Pattern: s.pattern}
	offered.Type = cmp.Or(s.Type, "string")
	if s.Properties == nil {
		return json.Marshal(offered)
	}
	rank := func(name string) int { return cmp.Or(slices.Index(s.Required, name)+1, len(s.Required)+1) }
	names := slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	var properties [][]byte
	for _, name := range names {
		property, err := json.Marshal(map[string]*schema{name: s.Properties[name]})
		if err != nil {
			return nil, err
		}
		properties = append(properties, property[1:len(property)-1])
	}
	offered.Properties = slices.Concat([]byte("{"), bytes.Join(properties, []byte(",")), []byte("}"))
	return json.Marshal(offered)
}

// OfferedSchema rewrites a tool's schema in the form that models are offered, without some optional arguments.
func OfferedSchema(input json.RawMessage, without ...string) (json.RawMessage, error) {
	var s schema
	if err := json.Unmarshal(input, &s); err != nil {
		return nil, err
	}
	return json.Marshal(s.without(without))
}

// NarrowSchema keeps only some of a tool's arguments, without their descriptions, and holds those in patterns to theirs.
func NarrowSchema(input json.RawMessage, required, optional []string, patterns map[string]string) (json.RawMessage, error) {
	var whole schema
	if err := json.Unmarshal(input, &whole); err != nil {
		return nil, err
	}
	narrow := schema{Type: whole.Type, Properties: map[string]*schema{}, Required: required}
	for _, name := range slices.Concat(required, optional) {
		property := whole.Properties[name]
		if property == nil {
			return nil, fmt.Errorf("the tool has no argument %s", name)
		}
		property.Description, property.pattern, narrow.Properties[name] = "", patterns[name], property
	}
	return json.Marshal(&narrow)
}

// SchemaHeldTo returns a schema in which an argument, if it has that, can only be one of some texts.
func SchemaHeldTo(input json.RawMessage, argument string, texts []string) json.RawMessage {
	var s schema
	if json.Unmarshal(input, &s) != nil || s.Properties[argument] == nil {
		return input
	}
	for _, text := range texts {
		s.Properties[argument].Enum = append(s.Properties[argument].Enum, text)
	}
	held, _ := json.Marshal(&s) // It came from JSON.
	return held
}

// SchemaWith returns the tool's schema with one more optional argument, which is text.
func (t Tool) SchemaWith(argument string) (json.RawMessage, error) {
	s := schema{Properties: map[string]*schema{argument: {Type: "string"}}}
	if err := json.Unmarshal(t.InputSchema, &s); err != nil {
		return nil, err
	}
	return json.Marshal(&s)
}

// Takes reports whether the tool has an argument, offered or not.
func (t Tool) Takes(argument string) bool {
	var s schema
	return json.Unmarshal(t.InputSchema, &s) == nil && s.Properties[argument] != nil || slices.Contains(t.Unoffered, argument)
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

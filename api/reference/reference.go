// Package reference lays an OpenAPI specification out for people: for /docs, and for docs/tools.md.
package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/openapi"
)

// Group is the operations of one tag.
type Group struct {
	Name, Description string
	Operations        []Operation
}

// Operation is one route.
type Operation struct {
	Name, Method, Path, Description string
	Traits                          []string
	Arguments, Reply                []Field
	// Produces lists the media types of a reply that isn't JSON.
	Produces []string
}

// Field is an argument or a part of a reply. One inside another has a name such as tabs[].url.
type Field struct{ Name, In, Type, Notes string }

// Many tools have these, and leave them unexplained to save a model's tokens.
var commonArguments = map[string]string{
	"ref":        "An element's ref from a snapshot, such as e5.",
	"selector":   `CSS, text=Sign in, or role=button[name="Sign in"].`,
	"max_chars":  "Where the text is cut.",
	"cursor":     "Continues a reply that was cut.",
	"limit":      "How many to list.",
	"timeout_ms": "How long to wait.",
}

// Groups returns the groups that have operations, in the specification's order.
func Groups(specification *huma.OpenAPI) []Group {
	byTag := map[string][]Operation{}
	for _, item := range specification.Paths {
		for _, op := range Operations(item) {
			byTag[op.Tags[0]] = append(byTag[op.Tags[0]], describe(op, schemas{specification.Components.Schemas}))
		}
	}
	var groups []Group
	for _, tag := range specification.Tags {
		if operations := byTag[tag.Name]; operations != nil {
			slices.SortFunc(operations, func(a, b Operation) int { return cmp.Compare(a.Name, b.Name) })
			groups = append(groups, Group{Name: tag.Name, Description: tag.Description, Operations: operations})
		}
	}
	return groups
}

// Operations lists the operations of one path.
func Operations(item *huma.PathItem) []*huma.Operation {
	return slices.DeleteFunc([]*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete},
		func(op *huma.Operation) bool { return op == nil })
}

func describe(op *huma.Operation, s schemas) Operation {
	out := Operation{Name: op.OperationID, Method: op.Method, Path: op.Path, Description: op.Description}
	traits, _ := op.Extensions[openapi.TraitsKey].(openapi.Traits)
	for name, has := range map[string]bool{"read-only": traits.ReadOnly, "destructive": traits.Destructive, "open to runs and scripts": traits.Delegable} {
		if has {
			out.Traits = append(out.Traits, name)
		}
	}
	slices.Sort(out.Traits)

	var optional []Field
	for _, p := range op.Parameters {
		switch field := s.field(p.Name, p.In, p.Schema, p.Required); {
		case p.In == "path" && p.Name == "session":
			// Every browser operation has it, and the route shows it.
		case p.Required:
			out.Arguments = append(out.Arguments, field)
		default:
			optional = append(optional, field)
		}
	}
	if op.RequestBody != nil {
		out.Arguments = append(out.Arguments, s.fields("", "body", op.RequestBody.Content["application/json"].Schema, nil)...)
	}
	out.Arguments = append(out.Arguments, optional...)

	content := op.Responses["200"].Content
	if reply := content["application/json"]; reply != nil {
		out.Reply = s.fields("", "", reply.Schema, nil)
	} else {
		out.Produces = slices.Sorted(maps.Keys(content))
	}
	return out
}

type schemas struct{ huma.Registry }

func (s schemas) resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return s.SchemaFromRef(schema.Ref)
	}
	return schema
}

// fields lists an object's fields, the required ones first, each followed by its own.
func (s schemas) fields(prefix, in string, object *huma.Schema, inside []*huma.Schema) []Field {
	if object = s.resolve(object); slices.Contains(inside, object) {
		return nil
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(object.Properties)), func(name string) bool {
		return slices.Contains(object.Required, name)
	})
	var fields []Field
	for i, name := range slices.Concat(object.Required, optional) {
		schema := object.Properties[name]
		fields = append(fields, s.field(prefix+name, in, schema, in != "" && i < len(object.Required)))
		if schema.Items != nil {
			schema, name = schema.Items, name+"[]"
		}
		fields = append(fields, s.fields(prefix+name+".", in, schema, append(inside, object))...)
	}
	return fields
}

func (s schemas) field(name, in string, schema *huma.Schema, required bool) Field {
	var notes []string
	if required {
		notes = append(notes, "Required.")
	}
	if schema.Description != "" {
		notes = append(notes, strings.TrimSuffix(schema.Description, ".")+".")
	} else if meaning := commonArguments[name]; meaning != "" && in != "" {
		notes = append(notes, meaning)
	}
	if choices := cmp.Or(schema.Items, schema).Enum; choices != nil {
		notes = append(notes, "One of: "+strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", ")+".")
	}
	if schema.Maximum != nil {
		notes = append(notes, fmt.Sprintf("At most %.0f.", *schema.Maximum))
	}
	if schema.Default != nil {
		notes = append(notes, fmt.Sprintf("Default: %v.", schema.Default))
	}
	return Field{Name: name, In: in, Type: s.typeName(schema), Notes: strings.Join(notes, " ")}
}

func (s schemas) typeName(schema *huma.Schema) string {
	if schema = s.resolve(schema); schema.Items != nil {
		return "list of " + s.typeName(schema.Items)
	}
	return cmp.Or(schema.Type, "any")
}

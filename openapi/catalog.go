package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// TraitsKey is the extension that holds an operation's [Traits] in the specification.
const TraitsKey = "x-spyglass"

// Traits is what the specification says of an operation beyond OpenAPI.
type Traits struct {
	Group       string   `json:"toolset,omitempty"`
	ReadOnly    bool     `json:"readOnly,omitempty"`
	Destructive bool     `json:"destructive,omitempty"`
	Delegable   bool     `json:"delegable,omitempty"`
	Structured  bool     `json:"structured,omitempty"`
	Slow        Slowness `json:"slow,omitempty"`
	// Unoffered arguments are left out of the schema that models see.
	Unoffered []string `json:"unoffered,omitempty"`
}

// Slowness says why a tool's call can outlast an MCP client's timeout. It then goes on between the client's calls.
type Slowness string

// The kinds of slow call.
const (
	// SlowJob goes on until it ends.
	SlowJob Slowness = "job"
	// SlowHandoff waits for a person and holds its session, so it gives way to the client's next call there.
	SlowHandoff Slowness = "handoff"
)

type document struct {
	Tags       []struct{ Name string }
	Paths      map[string]map[string]documented
	Components struct{ Schemas map[string]*schema }
	Off        map[string]Problem     `json:"x-spyglass-off"`
	Local      map[string]LocalTraits `json:"x-spyglass-local"`
}

type documented struct {
	OperationID string
	Description string
	Traits      Traits `json:"x-spyglass"`
	Parameters  []parameter
	RequestBody *content
	Responses   map[string]content
}

type parameter struct {
	Name     string
	In       string
	Required bool
	Explode  *bool
	Schema   *schema
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

// catalog is a specification, reduced to what calls need.
type catalog struct {
	tools  []Tool
	byName map[string]*operation
	// off says why the server lacks an operation that a setting would give it.
	off map[string]Problem
}

func newCatalog(specification []byte) (*catalog, error) {
	var doc document
	if err := json.Unmarshal(specification, &doc); err != nil {
		return nil, fmt.Errorf("its /openapi.json can't be read: %w", err)
	}
	c := &catalog{byName: map[string]*operation{}, off: doc.Off}
	for path, methods := range doc.Paths {
		for method, d := range methods {
			if _, endless := d.Responses["200"].Content["text/event-stream"]; endless {
				continue
			}
			op := d.flatten(strings.ToUpper(method), path, doc.Components.Schemas)
			inputSchema, err := json.Marshal(op.input.without(d.Traits.Unoffered))
			if err != nil {
				return nil, err
			}
			c.byName[op.name] = op
			c.tools = append(c.tools, Tool{
				Name: op.name, Description: d.Description, Group: d.Traits.Group, InputSchema: inputSchema,
				ReadOnly: d.Traits.ReadOnly, Slow: d.Traits.Slow,
				Delegable: d.Traits.Delegable, Structured: d.Traits.Structured, Unoffered: d.Traits.Unoffered,
				LocalTraits: doc.Local[op.name],
			})
		}
	}
	// Groups come in the order of the specification's tags, and what is in none comes last.
	rank := map[string]int{"": len(doc.Tags)}
	for i, tag := range doc.Tags {
		rank[tag.Name] = i
	}
	slices.SortFunc(c.tools, func(a, b Tool) int {
		return cmp.Or(cmp.Compare(rank[a.Group], rank[b.Group]), cmp.Compare(a.Name, b.Name))
	})
	return c, nil
}

func (d documented) flatten(method, path string, components map[string]*schema) *operation {
	op := &operation{
		name: d.OperationID, method: method, path: path, hasBody: d.RequestBody != nil,
		parameters: map[string]parameter{},
		input:      &schema{Type: "object", Properties: map[string]*schema{}},
	}
	for _, p := range d.Parameters {
		if p.In != "path" && p.In != "query" {
			continue
		}
		op.parameters[p.Name] = p
		op.input.Properties[p.Name] = p.Schema.plain(components, nil)
		switch {
		case p.In == "path" && p.Name == sessionArgument:
			// Some fifty tools have it, so the server's instructions explain it once.
			op.input.Properties[p.Name] = &schema{Type: "string"}
		case p.Required:
			op.input.Required = append(op.input.Required, p.Name)
		}
	}
	if op.hasBody {
		body := d.RequestBody.Content["application/json"].Schema.plain(components, nil)
		maps.Copy(op.input.Properties, body.Properties)
		op.input.Required = append(op.input.Required, body.Required...)
	}
	return op
}

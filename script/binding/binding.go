// Package binding turns the API's operations into the methods of a script's browser object.
// It writes their JavaScript, their TypeScript declarations and the list of their names.
package binding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/openapi"
)

// Method is how a script calls an operation. The types come from the operation's schemas.
type Method struct {
	Name string
	// Params lists the arguments that are given by position, such as "key, selector?". A ? marks an optional one.
	// The other arguments go in a last parameter, options.
	Params string
	// AsText names a parameter that takes a number too, and sends it as text. If it is a list, one item will do.
	AsText string
	// Omit lists the arguments that are not declared as options.
	Omit string
	// Returns names the field of the reply that the method returns, whole even if it takes several calls.
	// Without it, an action returns the page, and a read-only operation nothing.
	Returns string
	// Types gives the TypeScript type of an argument, or of the field that is returned, where its schema says too little.
	Types map[string]string
	// Doc is the comment that an editor shows.
	Doc string
}

// Binding joins a method to its operation.
type Binding struct {
	Method
	Operation string
	// Scriptable is set when scripts may call the operation, though it isn't delegable.
	Scriptable bool
}

// CustomMethods names, by operation, the methods that sandbox/browser.js writes by hand.
var CustomMethods = map[string]string{
	"browser_links": "links", "browser_extract": "extract", "browser_evaluate": "evaluate", "browser_tab_list": "url",
	"browser_expect": "expect", "browser_console_messages": "console", "browser_network_requests": "requests",
}

// neverOptions are no use to a script: it has one session, names elements by selector, and gets texts whole.
var neverOptions = []string{"session", "ref", "max_chars", "cursor"}

// method is a binding with what the specification says of its operation.
type method struct {
	Binding
	params, options []argument
	// result is the schema of the field that is returned, if any is.
	result          *huma.Schema
	readOnly, paged bool
}

type argument struct {
	name     string
	schema   *huma.Schema
	optional bool
}

func resolve(specification *huma.OpenAPI, b Binding) (method, error) {
	op := findOperation(specification, b.Operation)
	if op == nil {
		return method{}, fmt.Errorf("the specification has no operation %s", b.Operation)
	}
	traits, _ := op.Extensions[openapi.TraitsKey].(openapi.Traits)
	if !traits.Delegable && !b.Scriptable {
		return method{}, fmt.Errorf("a script may not call %s. Make it delegable or scriptable", b.Operation)
	}
	schemas := specification.Components.Schemas
	arguments := argumentsOf(schemas, op)
	for _, name := range slices.Concat(names(b.Params), names(b.Omit), names(b.AsText)) {
		if arguments[strings.TrimSuffix(name, "?")] == nil {
			return method{}, fmt.Errorf("%s has no argument %q. It has: %s", b.Operation, name, strings.Join(slices.Sorted(maps.Keys(arguments)), ", "))
		}
	}

	m := method{Binding: b, readOnly: traits.ReadOnly, paged: arguments["cursor"] != nil}
	for _, param := range names(b.Params) {
		name, optional := strings.CutSuffix(param, "?")
		m.params = append(m.params, argument{name, arguments[name], optional})
		delete(arguments, name)
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(neverOptions, name) && !slices.Contains(names(b.Omit), name) {
			m.options = append(m.options, argument{name, arguments[name], true})
		}
	}
	if b.Returns != "" {
		if m.result = fieldsOf(schemas, op.Responses["200"].Content)[b.Returns]; m.result == nil {
			return method{}, fmt.Errorf("the reply of %s has no field %q", b.Operation, b.Returns)
		}
	}
	return m, nil
}

func findOperation(specification *huma.OpenAPI, id string) *huma.Operation {
	for _, item := range specification.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil && op.OperationID == id {
				return op
			}
		}
	}
	return nil
}

// argumentsOf returns the path, query and body fields in one map, as a call takes them.
func argumentsOf(schemas huma.Registry, op *huma.Operation) map[string]*huma.Schema {
	arguments := map[string]*huma.Schema{}
	for _, parameter := range op.Parameters {
		arguments[parameter.Name] = parameter.Schema
	}
	if op.RequestBody != nil {
		maps.Copy(arguments, fieldsOf(schemas, op.RequestBody.Content))
	}
	return arguments
}

func fieldsOf(schemas huma.Registry, content map[string]*huma.MediaType) map[string]*huma.Schema {
	body := content["application/json"]
	if body == nil {
		return nil
	}
	return cmp.Or(schemas.SchemaFromRef(body.Schema.Ref), body.Schema).Properties
}

// names splits a list such as "key, selector?".
func names(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

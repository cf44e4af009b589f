package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/internal/fault"
	"spyglass/internal/parameter"
	"spyglass/internal/secret"
	"spyglass/internal/words"
)

const maxParameters = 100

// A value of these types is the path of a file that the run may upload, or a list of such paths.
const (
	fileType  = "file"
	filesType = "files"
)

// Parameter is one input that a script declares.
type Parameter parameter.Declaration[json.RawMessage]

func (p Parameter) isSecret() bool { return parameter.Declaration[json.RawMessage](p).IsSecret() }

// SecretNames lists the parameters whose values must not be shown.
func (d Details) SecretNames() (names []string) {
	for _, p := range d.Parameters {
		if p.isSecret() {
			names = append(names, p.Name)
		}
	}
	return names
}

// TransformSchema makes the type required, as only a sub-agent infers a missing one.
func (Parameter) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	if !slices.Contains(schema.Required, "type") {
		schema.Required = append(schema.Required, "type")
		schema.PrecomputeMessages()
	}
	return schema
}

// parameterTypes tells, for each type, whether a decoded JSON value is of it.
var parameterTypes = map[string]func(any) bool{
	"string":  is[string],
	"number":  is[json.Number],
	"boolean": is[bool],
	"array":   is[[]any],
	"object":  is[map[string]any],
	fileType:  isPath,
	filesType: func(value any) bool {
		items, ok := value.([]any)
		return ok && !slices.ContainsFunc(items, func(item any) bool { return !isPath(item) })
	},
	"integer": func(value any) bool {
		written, ok := value.(json.Number)
		number, _ := written.Float64()
		// From 2^53 on, a number such as 6.02e23 is not an integer. Other numbers of that size get a better message from checkNumbers.
		return ok && number == math.Trunc(number) && (math.Abs(number) < unsafeInteger || !isSafe(written))
	},
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isPath(value any) bool { return is[string](value) && value != "" }

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Bind checks a run's arguments, which exactjson has decoded, against the declared
// parameters, and fills in the defaults. Text such as "3" serves for any type, and null is absent.
func (s Script) Bind(params map[string]any) (map[string]any, error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.ContainsFunc(s.Parameters, func(p Parameter) bool { return p.Name == name }) {
			return nil, fault.New(fault.InvalidArgument, "unknown parameter %.80q. %s", name, s.usage())
		}
	}
	bound := map[string]any{}
	for _, p := range s.Parameters {
		given, _ := json.Marshal(params[p.Name]) // What was decoded always encodes.
		value := decodeValue(given)
		if value == nil {
			value = decodeValue(p.Default)
		}
		if value == nil {
			if p.Required {
				return nil, fault.New(fault.InvalidArgument, "parameter %q is missing. %s", p.Name, s.usage())
			}
			continue
		}
		value, err := p.convert(value)
		if err == nil {
			if err = checkNumbers(value); err != nil && p.isSecret() {
				err = errors.New("has a number that JavaScript would round. Declare it as a string")
			}
		}
		if err != nil {
			return nil, fault.New(fault.InvalidArgument, "parameter %q %w.", p.Name, err)
		}
		bound[p.Name] = value
	}
	return bound, nil
}

func (s Script) usage() string {
	if len(s.Parameters) == 0 {
		return "The script declares no parameters."
	}
	return "The script takes (" + s.Signature() + ")."
}

// Signature lists the parameters, such as `postcode: string, limit?: integer = 5`.
func (d Details) Signature() string {
	parts := make([]string, len(d.Parameters))
	for i, p := range d.Parameters {
		switch {
		case decodeValue(p.Default) != nil:
			parts[i] = p.Name + "?: " + p.Type + " = " + p.brief(p.Default)
		case p.Required:
			parts[i] = p.Name + ": " + p.Type
		default:
			parts[i] = p.Name + "?: " + p.Type
		}
	}
	return strings.Join(parts, ", ")
}

func (p Parameter) convert(value any) (any, error) {
	fits := parameterTypes[p.Type]
	if fits == nil {
		return nil, fmt.Errorf("has the unknown type %.80q", p.Type)
	}
	if fits(value) {
		return value, nil
	}
	text, _ := value.(string)
	if parsed := decodeValue([]byte(text)); fits(parsed) {
		return parsed, nil
	}
	if p.Type == filesType && isPath(value) {
		return []any{value}, nil
	}
	return nil, fmt.Errorf("must be of type %s, not %s", p.Type, p.brief(value))
}

func checkParameters(parameters []Parameter) error {
	if len(parameters) > maxParameters {
		return fault.New(fault.TooLarge, "a script may declare %d parameters at most. Group some in an object.", maxParameters)
	}
	for i, p := range parameters {
		switch {
		case len(p.Name) > maxNameBytes || !identifier.MatchString(p.Name):
			return fault.New(fault.InvalidArgument, "%.80q can't be a parameter's name. Use letters, digits and _, such as max_price.", p.Name)
		case slices.ContainsFunc(parameters[:i], func(earlier Parameter) bool { return earlier.Name == p.Name }):
			return fault.New(fault.InvalidArgument, "parameter %q is declared twice. Remove one.", p.Name)
		case parameterTypes[p.Type] == nil:
			return fault.New(fault.InvalidArgument, "parameter %q has the type %.80q. Use one of: %s.",
				p.Name, p.Type, strings.Join(slices.Sorted(maps.Keys(parameterTypes)), ", "))
		}
		for _, value := range []any{decodeValue(p.Default), decodeValue(p.Example)} {
			if _, err := p.convert(value); value != nil && err != nil {
				return fault.New(fault.InvalidArgument, "the default and the example of parameter %q %w.", p.Name, err)
			}
		}
	}
	return nil
}

// brief shows one of the parameter's values in a message.
func (p Parameter) brief(value any) string {
	if p.isSecret() {
		return secret.Hidden
	}
	text, _ := json.Marshal(value)
	return words.Shorten(string(text), 80)
}

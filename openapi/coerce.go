package openapi

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
)

// coerce gives a sloppy value the type that the schema asks for, where its meaning is plain.
// Anything else is left for the server to refuse. It never changes the value it is given.
func (s *schema) coerce(value any) any {
	if s == nil || s.Type == "" {
		return value
	}
	value = asJSON(value)
	if s.Type == "string" {
		return s.coerceText(value)
	}
	if text, ok := value.(string); ok {
		value = s.parse(text)
	}
	switch s.Type {
	case "array":
		return s.coerceList(value)
	case "object":
		return s.coerceObject(value)
	case "integer":
		if number, ok := value.(json.Number); ok {
			return json.Number(strings.TrimSuffix(number.String(), ".0"))
		}
	}
	return value
}

func (s *schema) coerceText(value any) any {
	text, ok := scalarText(value)
	if !ok {
		return value
	}
	for _, choice := range s.Enum {
		if name, ok := choice.(string); ok && strings.EqualFold(name, text) {
			return name
		}
	}
	return text
}

// parse reads a string as JSON, if it holds what the schema asks for.
func (s *schema) parse(text string) any {
	source := text
	if s.Type == "boolean" {
		source = strings.ToLower(text)
	}
	var fits bool
	parsed := decode(source)
	switch parsed.(type) {
	case bool:
		fits = s.Type == "boolean"
	case json.Number:
		fits = s.Type == "integer" || s.Type == "number"
	case []any:
		fits = s.Type == "array"
	case map[string]any:
		fits = s.Type == "object" || s.Type == "array" && s.Items != nil && s.Items.Type == "object"
	}
	if !fits {
		return text
	}
	return parsed
}

func (s *schema) coerceList(value any) any {
	items, ok := value.([]any)
	if !ok && value != nil {
		items = []any{value}
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = s.Items.coerce(item)
	}
	return list
}

func (s *schema) coerceObject(value any) any {
	fields, ok := value.(map[string]any)
	if !ok || s.Properties == nil {
		return value
	}
	object := make(map[string]any, len(fields))
	for name, field := range fields {
		if field != nil {
			object[name] = s.Properties[name].coerce(field)
		}
	}
	return object
}

// asJSON turns any Go value into the types that decoding JSON gives.
func asJSON(value any) any {
	switch value.(type) {
	case nil, string, bool, float64, json.Number, []any, map[string]any:
		return value
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return value
	}
	return decode(string(encoded))
}

// decode returns nil for what isn't exactly one JSON value.
func decode(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil
	}
	return value
}

func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(value), true
	default:
		return "", false
	}
}

// Package shape describes a JSON value without its data, and tells whether another is of the same form.
package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
)

// A shape stops at these, and takes whatever lies beyond.
const (
	maxDepth    = 8
	maxParts    = 500
	maxKeyBytes = 100
)

// The kinds that have a rule of their own.
const (
	nothing  = "nothing"
	text     = "a text"
	list     = "a list"
	object   = "an object"
	anything = "anything"
)

// Shape is the form of a value, or of all the items of a list together.
type Shape struct {
	// Kinds are those of the values that hold something.
	Kinds []string `json:"kinds"`
	// Empty are those of the others: null, and an empty text or list.
	Empty  []string          `json:"empty,omitempty"`
	Item   *Shape            `json:"item,omitempty"`
	Fields map[string]*Shape `json:"fields,omitempty"`
}

// Of describes a document. hide is applied to its keys.
func Of(document json.RawMessage, hide func(string) string) *Shape {
	var value any
	_ = exactjson.Unmarshal(document, &value) // What is no JSON is nothing.
	s, b := &Shape{}, builder{hide: hide, room: maxParts}
	b.add(s, value, 0)
	return s
}

type builder struct {
	hide func(string) string
	room int
}

func include(kinds *[]string, kind string) {
	if !slices.Contains(*kinds, kind) {
		*kinds = append(*kinds, kind)
	}
}

func (b *builder) add(s *Shape, value any, depth int) {
	if depth > maxDepth {
		include(&s.Kinds, anything)
		return
	}
	switch value := value.(type) {
	case nil:
		include(&s.Empty, nothing)
	case string:
		s.note(text, strings.TrimSpace(value) == "")
	case bool:
		include(&s.Kinds, "true or false")
	case []any:
		if s.note(list, len(value) == 0); s.Item == nil && len(value) > 0 {
			s.Item = &Shape{}
		}
		for _, item := range value {
			b.add(s.Item, item, depth+1)
		}
	case map[string]any:
		include(&s.Kinds, object)
		b.addFields(s, value, depth)
	default:
		include(&s.Kinds, "a number")
	}
}

func (s *Shape) note(kind string, isEmpty bool) {
	if isEmpty {
		include(&s.Empty, kind)
	} else {
		include(&s.Kinds, kind)
	}
}

func (b *builder) addFields(s *Shape, fields map[string]any, depth int) {
	if s.Fields == nil {
		s.Fields = map[string]*Shape{}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		key := b.hide(name)
		if s.Fields[key] == nil {
			if b.room--; b.room < 0 || len(key) > maxKeyBytes {
				include(&s.Kinds, anything)
				return
			}
			s.Fields[key] = &Shape{}
		}
		b.add(s.Fields[key], fields[name], depth+1)
	}
}

// Differs says how a value departs from this shape, or returns "". An empty value where there was data is what a wrong selector gives, and so differs.
func (s *Shape) Differs(other *Shape) string { return s.differs(other, "the output") }

func (s *Shape) differs(other *Shape, path string) string {
	if slices.Contains(s.Kinds, anything) || slices.Contains(other.Kinds, anything) {
		return ""
	}
	if len(other.Kinds) == 0 && len(s.Kinds) > 0 && len(s.Empty) == 0 {
		return fmt.Sprintf("%s is empty, and was %s", path, strings.Join(s.Kinds, " or "))
	}
	known := slices.Concat(s.Kinds, s.Empty)
	// A field that was only ever null may be of any kind.
	if path != "the output" && slices.Equal(known, []string{nothing}) {
		return ""
	}
	for _, kind := range slices.Concat(other.Kinds, other.Empty) {
		if !slices.Contains(known, kind) && (kind != nothing || len(other.Kinds) == 0) {
			return fmt.Sprintf("%s is %s, and was %s", path, kind, strings.Join(known, " or "))
		}
	}
	if s.Item != nil && other.Item != nil {
		if difference := s.Item.differs(other.Item, "each item of "+path); difference != "" {
			return difference
		}
	}
	if !slices.Contains(s.Kinds, object) || !slices.Contains(other.Kinds, object) {
		return ""
	}
	keys, otherKeys := slices.Sorted(maps.Keys(s.Fields)), slices.Sorted(maps.Keys(other.Fields))
	if !slices.Equal(keys, otherKeys) {
		return fmt.Sprintf("%s has the keys %q, and had %q", path, otherKeys, keys)
	}
	for _, key := range keys {
		if difference := s.Fields[key].differs(other.Fields[key], fmt.Sprintf("%q in %s", key, path)); difference != "" {
			return difference
		}
	}
	return ""
}

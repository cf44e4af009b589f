// Package exactjson reads and writes JSON without changing how it is spelled. It decodes
// each number as a [json.Number], since a float64 would round a long id before anything
// could check it. It encodes <, > and & as themselves, which models and people read more easily.
package exactjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// NewEncoder is [json.NewEncoder], but does not escape HTML.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// MarshalLine returns a value's JSON and a newline, as [NewEncoder] writes them.
func MarshalLine(value any) ([]byte, error) {
	var line bytes.Buffer
	err := NewEncoder(&line).Encode(value)
	return line.Bytes(), err
}

// Unmarshal is [json.Unmarshal], but for the numbers that it stores in an interface.
func Unmarshal(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("it is not one JSON value")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Object keeps its numbers whoever decodes it.
type Object map[string]any

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Object) UnmarshalJSON(data []byte) error { return Unmarshal(data, (*map[string]any)(o)) }

// Objects is a list that does as [Object] does.
type Objects []map[string]any

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Objects) UnmarshalJSON(data []byte) error { return Unmarshal(data, (*[]map[string]any)(o)) }

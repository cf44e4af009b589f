// Package exactjson decodes JSON with each number as it was written, as a
// [json.Number]. A float64 would round a long id before anything could check it.
package exactjson

import (
	"bytes"
	"encoding/json"
	"errors"
)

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

package secret

import (
	"bytes"
	"encoding/json"

	"spyglass/internal/exactjson"
)

// JSON hides the remembered values in a document's strings. It keeps the order of keys and the digits of numbers.
func (m *Mask) JSON(raw json.RawMessage) json.RawMessage {
	var out json.RawMessage
	copied := 0
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return append(out, raw[copied:]...)
		}
		end := int(decoder.InputOffset())
		isKey := bytes.HasPrefix(raw[end:], []byte(":"))
		if text, ok := token.(string); ok && !isKey && m.Text(text) != text {
			start := before + bytes.IndexByte(raw[before:], '"')
			masked, _ := exactjson.MarshalLine(m.Text(text)) // A string always encodes.
			out, copied = append(append(out, raw[copied:start]...), bytes.TrimSpace(masked)...), end
		}
	}
}

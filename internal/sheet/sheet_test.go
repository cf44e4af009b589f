package sheet

import (
	"encoding/json"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"spyglass/internal/child"
)

func TestMain(m *testing.M) {
	child.Dispatch(Program)
	goleak.VerifyTestMain(m)
}

// schemaOf takes fields such as "name! price:number due=2024-01-31": ! is required, and = gives an example.
func schemaOf(fields string) (schema Schema) {
	for written := range strings.FieldsSeq(fields) {
		var field Field
		written, field.Example, _ = strings.Cut(written, "=")
		written, field.Required = strings.CutSuffix(written, "!")
		field.Name, field.Type, _ = strings.Cut(written, ":")
		schema.Fields = append(schema.Fields, field)
	}
	return schema
}

// read gives a file's records as JSON and then its warnings, or else its error.
func read(t *testing.T, data string, schema Schema) string {
	t.Helper()
	source := Source{Data: []byte(data)}
	for _, field := range schema.Fields {
		source.Columns = append(source.Columns, field.Name)
	}
	grids, err := Read(t.Context(), source)
	if err != nil {
		return "error: " + err.Error()
	}
	records, warnings, err := Bind(grids, schema)
	if err != nil {
		return "error: " + err.Error()
	}
	var values []map[string]any
	for _, record := range records {
		values = append(values, record.Values)
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(append([]string{string(encoded)}, warnings...), "\n")
}

func expect(t *testing.T, name, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s:\ngot  %.600s\nwant %s", name, got, want)
		}
	}
}

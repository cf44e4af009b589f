package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
)

const (
	// From this size on, neighbouring integers are one number to JavaScript.
	unsafeInteger = 1 << 53
	// A number keeps this many digits at any size.
	safeDigits = 15
)

// checkNumbers refuses a value that holds, at any depth, a number that a script would get rounded.
func checkNumbers(value any) error {
	var parts []any
	switch value := value.(type) {
	case json.Number:
		if !isSafe(value) {
			return fmt.Errorf("holds %.40s, which is too large for JavaScript to keep exactly. Pass it as a string, in quotes", value)
		}
	case []any:
		parts = value
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, value[key])
		}
	}
	for _, part := range parts {
		if err := checkNumbers(part); err != nil {
			return err
		}
	}
	return nil
}

// isSafe allows a large number only as a measure, such as 6.02e23. One that is written
// out is refused even if it looks round, as a client may have rounded it already.
func isSafe(number json.Number) bool {
	value, err := number.Float64()
	if err != nil {
		return false
	}
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(number.String()), "e")
	digits := strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
	return math.Abs(value) < unsafeInteger || hasExponent && len(digits) <= safeDigits
}

// checkDeclaredNumbers runs only on a save. A stored script with such a default still opens, and a run that needs it is refused.
func checkDeclaredNumbers(parameters []Parameter) error {
	for _, p := range parameters {
		for _, declared := range []json.RawMessage{p.Default, p.Example} {
			typed, _ := p.convert(decodeValue(declared)) // Its type has been checked.
			if err := checkNumbers(typed); err != nil {
				return fault.New(fault.InvalidArgument, "the default or the example of parameter %q %w.", p.Name, err)
			}
		}
	}
	return nil
}

// decodeValue returns nil for null, and for what is not JSON.
func decodeValue(text []byte) (value any) {
	_ = exactjson.Unmarshal(text, &value)
	return value
}

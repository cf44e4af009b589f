package agent

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"spyglass/internal/exactjson"
)

// arguments are those of a run's own tool. They are read as leniently as an operation's.
type arguments map[string]any

// text returns a string as it is, and any other value as JSON.
func (a arguments) text(name string) string {
	switch value := a[name].(type) {
	case nil:
		return ""
	case string:
		return strings.TrimSpace(value)
	default:
		return string(encode(value))
	}
}

func (a arguments) flag(name string) (value, given bool) {
	value, err := strconv.ParseBool(a.text(name))
	return value, err == nil
}

// list takes one text for a list of one.
func (a arguments) list(name string) []string {
	var list []string
	if text := a.text(name); text != "" && json.Unmarshal([]byte(text), &list) != nil {
		return []string{text}
	}
	return list
}

func (a arguments) decode(name string, into any, shape string) error {
	if text := a.text(name); text != "" && exactjson.Unmarshal([]byte(text), into) != nil {
		return fmt.Errorf("%s must be %s", name, shape)
	}
	return nil
}

package jsonfile

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"spyglass/internal/exactjson"
	"spyglass/internal/nesting"
)

// ParseLines returns the objects of a file that has one on each line, and the number
// of each one's line. It skips blank lines and comments. Numbers keep their digits.
func ParseLines(path string, saved []byte) (objects []map[string]any, lineNumbers []int, err error) {
	text, err := decode(path, saved)
	if err != nil {
		return nil, nil, err
	}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if nesting.Depth([]byte(line)) > maxDepth {
			return nil, nil, fmt.Errorf("%s, line %d is nested more than %d deep. Check that it is the right file", path, number, maxDepth)
		}
		// Inside brackets, a comment alone or a comma after the object is no error.
		list, err := hujson.Standardize([]byte("[" + line + "\n]"))
		if _, word, bare := strings.Cut(fmt.Sprint(err), "invalid literal: "); bare && strings.Contains(line, "{") {
			return nil, nil, fmt.Errorf("%s, line %d: %.40q is no JSON value. Put text in double quotes, and write null for no value", path, number, word)
		}
		var found []map[string]any
		if err != nil || exactjson.Unmarshal(list, &found) != nil || len(found) > 1 || len(found) == 1 && found[0] == nil {
			return nil, nil, fmt.Errorf(`%s, line %d: %.60q is not one whole JSON object. Put one on each line, such as {"city": "Oslo"}`,
				path, number, strings.TrimSpace(line))
		}
		if len(found) == 1 {
			objects, lineNumbers = append(objects, found[0]), append(lineNumbers, number)
		}
	}
	return objects, lineNumbers, nil
}

package script

import (
	"fmt"
	"maps"

	"spyglass/internal/jsonfile"
)

// BatchFile is a file with the parameters of one item on each line.
type BatchFile struct {
	Params []map[string]any

	path  string
	lines []int
}

// ReadBatchFile gives the common parameters to every line that doesn't have its own. common must not be nil.
func ReadBatchFile(path string, common map[string]any) (BatchFile, error) {
	params, lines, err := jsonfile.ReadLines(path)
	for i, own := range params {
		params[i] = maps.Clone(common)
		maps.Copy(params[i], own)
	}
	return BatchFile{Params: params, path: path, lines: lines}, err
}

// Position names the line that Params[i] came from.
func (f BatchFile) Position(i int) string { return fmt.Sprintf("%s, line %d", f.path, f.lines[i]) }

package script

import (
	"context"
	"fmt"

	"spyglass/internal/fault"
	"spyglass/openapi"
)

// File is one that a run downloaded or saved.
type File = openapi.File

// ListFiles names a run's files, as the end of a text. It is empty when there are none.
func ListFiles(files []File) string {
	const maxListed = 20
	if len(files) == 0 {
		return ""
	}
	var lines []string
	for _, file := range files[:min(len(files), maxListed)] {
		lines = append(lines, file.String())
	}
	if more := len(files) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("%d more are in the same folder.", more))
	}
	return "\nFiles:\n" + Indent(lines)
}

// uploads lists the files that a run may upload: those that its caller passed. A default is the script's choice, and doesn't count.
func (l *Library) uploads(ctx context.Context, script Script, given, bound map[string]any) (paths []string, err error) {
	for _, p := range script.Parameters {
		if given[p.Name] == nil {
			continue
		}
		for _, path := range p.paths(bound[p.Name]) {
			if openapi.CallerFrom(ctx).ForRun {
				return nil, fault.New(fault.Forbidden, "parameter %q is a file, and a sub-agent may not pass one. Test the script without it.", p.Name)
			}
			if _, err := l.options.Files.Resolve(path); err != nil {
				return nil, fault.New(fault.CodeOf(err), "parameter %q: %w Nothing was run.", p.Name, err)
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// paths lists the files in a parameter's bound value.
func (p Parameter) paths(value any) (paths []string) {
	if p.Type != fileType && p.Type != filesType {
		return nil
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if path, ok := item.(string); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"spyglass/internal/activity"
)

const blockSize = 256 << 10

// Query picks entries from the log. Empty fields match everything.
type Query struct {
	Level     slog.Level
	Component activity.Component
	// Contains is looked for anywhere in the line, in any case.
	Contains string
	Limit    int
}

// Open opens the newest log file in dir.
func Open(dir string) (*os.File, error) {
	return os.Open(filepath.Join(dir, currentName))
}

// Search returns the latest entries that match, newest first, from the current
// file and the one before it.
func Search(dir string, query Query) ([]activity.Entry, error) {
	paths := []string{filepath.Join(dir, currentName)}
	if rotated, _ := fs.Glob(os.DirFS(dir), rotatedNames); len(rotated) > 0 {
		paths = append(paths, filepath.Join(dir, slices.Max(rotated)))
	}
	entries := []activity.Entry{}
	wanted := bytes.ToLower(bytes.Trim(gjson.AppendJSONString(nil, query.Contains), `"`))
	for _, path := range paths {
		err := readBackward(path, func(line []byte) bool {
			var entry activity.Entry
			if query.admits(line) && (len(wanted) == 0 || bytes.Contains(bytes.ToLower(line), wanted)) && json.Unmarshal(line, &entry) == nil {
				entries = append(entries, entry)
			}
			return len(entries) < query.Limit
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(entries) >= query.Limit {
			break
		}
	}
	return entries, nil
}

func (q Query) admits(line []byte) bool {
	var level slog.Level
	return level.UnmarshalText([]byte(gjson.GetBytes(line, "level").Str)) == nil && level >= q.Level &&
		(q.Component == "" || gjson.GetBytes(line, "component").Str == string(q.Component))
}

// readBackward yields a file's lines from the last to the first.
func readBackward(path string, yield func(line []byte) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var unfinished []byte
	for end := info.Size(); end > 0; end -= blockSize {
		block := make([]byte, min(end, blockSize))
		if _, err := file.ReadAt(block, end-int64(len(block))); err != nil {
			return err
		}
		lines := bytes.Split(slices.Concat(block, unfinished), []byte("\n"))
		unfinished = lines[0]
		for _, line := range slices.Backward(lines[1:]) {
			if !yield(line) {
				return nil
			}
		}
	}
	yield(unfinished)
	return nil
}

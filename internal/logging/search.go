package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/activity"
)

const (
	blockSize = 256 << 10
	// filesPerSearch bounds the time of a search that finds little.
	filesPerSearch = 2
)

// Query picks entries from the log. Empty fields match everything.
type Query struct {
	Level     slog.Level
	Component activity.Component
	// Contains is looked for anywhere in the line, in any case.
	Contains string
	// Cursor is where an earlier search stopped.
	Cursor string
	Limit  int
}

// ErrStaleCursor is a search's error when its cursor names no file.
var ErrStaleCursor = errors.New("the cursor is of no log file that is still kept")

// Files lists the log's files, newest first.
func Files(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), rotatedNames) // The pattern is valid.
	var paths []string
	for _, name := range slices.Backward(append(names, currentName)) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// Search returns the latest entries that match, newest first, and a cursor unless it has reached the log's start.
func Search(dir string, query Query) (entries []activity.Entry, cursor string, err error) {
	entries = []activity.Entry{}
	from, offset, _ := strings.Cut(query.Cursor, "-")
	end, _ := strconv.ParseInt(offset, 10, 64) // Without one, it is the file's.
	searched, matches := 0, query.matcher()
	for _, path := range Files(dir) {
		mark := markOf(path)
		switch {
		case mark == "" || from != "" && mark != from:
			continue
		case searched == filesPerSearch:
			return entries, mark, nil
		}
		err := readBackward(path, end, func(line []byte, end int64) bool {
			var entry activity.Entry
			if !matches(line) || json.Unmarshal(line, &entry) != nil {
				return true
			}
			if len(entries) == query.Limit {
				cursor = fmt.Sprint(mark, "-", end)
				return false
			}
			entries = append(entries, entry)
			return true
		})
		if cursor != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return entries, cursor, err
		}
		from, end, searched = "", 0, searched+1
	}
	if from != "" {
		return nil, "", ErrStaleCursor
	}
	return entries, "", nil
}

// markOf names a file by the time of its first entry, as a rotation changes its name. It is empty for a file without one.
func markOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	if len(start) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", crc32.ChecksumIEEE(start))
}

// matcher looks for both spellings of a text: a reply is logged as it was sent, and all else with <, > and & escaped.
func (q Query) matcher() func(line []byte) bool {
	escaped := bytes.ToLower(gjson.AppendJSONString(nil, q.Contains))
	escaped = escaped[1 : len(escaped)-1]
	plain := []byte(strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(escaped)))
	return func(line []byte) bool {
		if admitted := q.admits(line); !admitted || q.Contains == "" {
			return admitted
		}
		line = bytes.ToLower(line)
		return bytes.Contains(line, escaped) || bytes.Contains(line, plain)
	}
}

func (q Query) admits(line []byte) bool {
	var level slog.Level
	return level.UnmarshalText([]byte(gjson.GetBytes(line, "level").Str)) == nil && level >= q.Level &&
		(q.Component == "" || gjson.GetBytes(line, "component").Str == string(q.Component))
}

// readBackward yields a file's lines, each with the offset of its end, from the last one before an offset to the first. 0 is the file's end.
func readBackward(path string, from int64, yield func(line []byte, end int64) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if from <= 0 || from > info.Size() {
		from = info.Size()
	}
	var unfinished []byte
	for end := from; end > 0; end -= blockSize {
		block := make([]byte, min(end, blockSize))
		if _, err := file.ReadAt(block, end-int64(len(block))); err != nil {
			return err
		}
		lines := bytes.Split(slices.Concat(block, unfinished), []byte("\n"))
		unfinished = lines[0]
		for _, line := range slices.Backward(lines[1:]) {
			if !yield(line, from) {
				return nil
			}
			from -= int64(len(line)) + 1
		}
	}
	yield(unfinished, from)
	return nil
}

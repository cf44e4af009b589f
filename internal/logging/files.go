package logging

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/DeRuina/timberjack"

	"spyglass/internal/activity"
)

const (
	currentName  = "current.log"
	rotatedNames = "current-*.log"
	maxFileMB    = 20
	filesKept    = 14
)

// files writes to current.log, and starts a new one each day or when it is full.
type files struct {
	rotator *timberjack.Logger
	stream  *activity.Stream
	day     string
	warned  bool
}

func newFiles(dir string, stream *activity.Stream) *files {
	return &files{
		stream:  stream,
		rotator: &timberjack.Logger{Filename: filepath.Join(dir, currentName), MaxSize: maxFileMB, MaxBackups: filesKept - 1, FileMode: 0o600},
	}
}

// Write never fails: the disk may have room again for the next entry.
func (f *files) Write(lines []byte) (int, error) {
	if err := f.write(lines); err != nil && !f.warned {
		f.warned = true
		f.stream.Publish(warning(fmt.Sprintf("The log files can't be written: %v. Free some space, or check SPYGLASS_DATA_DIR. Everything else carries on.", err)))
	}
	return len(lines), nil
}

func (f *files) write(lines []byte) error {
	// The rotator's own schedule would miss a midnight at which the server was not running.
	if today := time.Now().Format(time.DateOnly); today != f.day {
		if err := os.MkdirAll(filepath.Dir(f.rotator.Filename), 0o700); err != nil {
			return err
		}
		f.day = today
		if info, err := os.Stat(f.rotator.Filename); err == nil && info.ModTime().Format(time.DateOnly) != today {
			if err := f.rotator.RotateWithReason("day"); err != nil {
				return err
			}
		}
	}
	_, err := f.rotator.Write(lines)
	return err
}

func (f *files) close() { _ = f.rotator.Close() } // Every write has been checked.

// Package datadir keeps the data folder private, lets one process serve it,
// and tells the others where that process listens.
package datadir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Prepare makes the folder if need be, and makes it its owner's alone.
func Prepare(dir string) error {
	if err := prepare(dir); err != nil {
		return fmt.Errorf("SPYGLASS_DATA_DIR can't be used: %w", err)
	}
	return nil
}

func prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSticky != 0 {
		return fmt.Errorf("%s is shared between users. Choose a folder inside it", dir)
	}
	if err := os.Chmod(dir, 0o700); err != nil { //nolint:gosec // A folder needs its search bit.
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if target, err := os.Stat(path); err != nil || target.IsDir() {
			return fmt.Errorf("%s is a symbolic link, which could lead private data elsewhere. Remove it, or put a real folder there", path)
		}
	}
	return nil
}

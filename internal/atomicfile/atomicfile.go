// Package atomicfile replaces a file in one step: a reader, or a crash, finds the
// old content or the new. renameio does the same, but not on Windows or in an [os.Root].
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces or creates the file at path, in a folder that exists.
func Write(path string, content []byte, mode fs.FileMode) error {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return WriteIn(folder, filepath.Base(path), content, mode)
}

// WriteIn is [Write] for a name inside root.
func WriteIn(root *os.Root, name string, content []byte, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(name), "."+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

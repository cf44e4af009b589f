package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"spyglass/internal/atomicfile"
)

const (
	ownerOnly    fs.FileMode = 0o600
	backupSuffix             = ".spyglass-backup"
)

// save backs a file up and replaces it. It keeps its permissions, unless it may now hold a secret.
func save(path, text string, private bool) (Change, error) {
	change, err := backUpAndReplace(path, text, private)
	if err != nil {
		return Change{}, fmt.Errorf("%s was left as it is: %w. Use --print, and add the entry by hand", path, err)
	}
	return change, nil
}

func backUpAndReplace(path, text string, private bool) (Change, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Change{}, err
		}
		return Change{Changed: true}, atomicfile.Write(path, []byte(text), ownerOnly)
	}
	// People keep these files in a repository and link to them. The link must stay, and the backup stay out.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Change{}, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return Change{}, err
	}
	mode := info.Mode().Perm()
	if mode&0o200 == 0 {
		return Change{}, errors.New("it is read-only")
	}
	if private {
		mode = ownerOnly
	}
	original, err := os.ReadFile(target)
	if err != nil {
		return Change{}, err
	}
	backup := path + backupSuffix
	if err := atomicfile.Write(backup, original, ownerOnly); err != nil {
		return Change{}, err
	}
	return Change{Changed: true, Backup: backup}, atomicfile.Write(target, []byte(text), mode)
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

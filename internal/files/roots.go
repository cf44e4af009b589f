// Package files confines the paths that callers give to the folders that the
// operator allows.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"spyglass/internal/atomicfile"
	"spyglass/internal/fault"
)

const maxPathBytes = 4096

// Roots say where files may be. Nothing leads out of them, neither ".." nor a symbolic link.
type Roots struct {
	// Folders are absolute paths. A relative path lies in the first.
	Folders []string
	// Logins is the folder of saved logins, which is out of reach even if it lies in one of those.
	Logins string
}

// Resolve returns the absolute path of a regular file inside the roots.
func (r Roots) Resolve(path string) (string, error) {
	file, err := r.Open(path)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// Open opens a regular file inside the roots for reading.
func (r Roots) Open(path string) (*os.File, error) {
	folder, name, err := r.locate(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, r.explain(path, err)
	}
	defer root.Close()
	// Opening a named pipe would wait for ever, so look first.
	if err := checkRegular(root, name); err != nil {
		return nil, r.explain(path, err)
	}
	file, err := root.Open(name)
	return file, r.explain(path, err)
}

// Find is [Roots.Open], but looks for a relative path in each root in turn.
func (r Roots) Find(path string) (*os.File, error) {
	file, err := r.Open(path)
	for i := 1; i < len(r.Folders) && fault.CodeOf(err) == fault.NotFound && filepath.IsLocal(path); i++ {
		if other, otherErr := r.Open(filepath.Join(r.Folders[i], path)); otherErr == nil {
			return other, nil
		}
	}
	if fault.CodeOf(err) == fault.NotFound {
		err = fault.New(fault.NotFound, "There is no file %.300q in %s. browser_downloads lists the downloads.", path, r)
	}
	return file, err
}

// WriteFile saves data where only the owner can read it, and returns the
// absolute path. A file that was there stays whole if the write fails.
func (r Roots) WriteFile(path string, data []byte) (string, error) {
	folder, name, err := r.locate(path)
	if err != nil {
		return "", err
	}
	if err := replace(folder, name, data); err != nil {
		return "", r.explain(path, err)
	}
	return filepath.Join(folder, name), nil
}

func replace(folder, name string, data []byte) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := checkRegular(root, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteIn(root, name, data, 0o600)
}

var errNotRegular = errors.New("it is not a regular file")

func checkRegular(root *os.Root, name string) error {
	info, err := root.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return errNotRegular
	}
	return err
}

// locate finds the root that holds path, and the path's name in it.
func (r Roots) locate(path string) (folder, name string, err error) {
	absolute := path
	if !filepath.IsAbs(path) && len(r.Folders) > 0 {
		absolute = filepath.Join(r.Folders[0], path)
	}
	if len(absolute) > maxPathBytes {
		return "", "", fault.New(fault.InvalidArgument, "The path is longer than %d bytes. Use a shorter one.", maxPathBytes)
	}
	if r.Logins != "" && isWithin(absolute, r.Logins) {
		return "", "", fault.New(fault.Blocked, "%.300q is in SPYGLASS_LOGINS_DIR, which no file operation reaches. Use another folder, or name a saved login as login.", path)
	}
	for _, root := range r.Folders {
		// The root itself may be a link, as /tmp is on macOS.
		target, _ := filepath.EvalSymlinks(root)
		for _, folder := range []string{root, target} {
			if name, err := filepath.Rel(folder, absolute); err == nil && filepath.IsAbs(folder) && filepath.IsLocal(name) {
				return folder, name, nil
			}
		}
	}
	return "", "", r.outside(path)
}

// isWithin reports whether a path leads into a folder, by any link or spelling. Neither need exist yet.
func isWithin(path, folder string) bool {
	folder = resolved(folder)
	wanted, _ := os.Stat(folder)
	for path = resolved(path); ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); strings.EqualFold(path, folder) || err == nil && wanted != nil && os.SameFile(info, wanted) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	path = filepath.Clean(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func (r Roots) explain(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.NotFound, "There is no file %.300q. Files must be in %s; a relative path is in the first.", path, r)
	case strings.Contains(err.Error(), "escapes"): // os does not export this error.
		return r.outside(path)
	}
	return fault.New(fault.InvalidArgument, "Cannot use %.300q: %w. Name a file in %s.", path, err, r)
}

func (r Roots) outside(path string) error {
	return fault.New(fault.Blocked, "%.300q leads outside %s. Use a path inside, or add its folder to that setting.", path, r)
}

// String names the setting and its folders.
func (r Roots) String() string {
	return "SPYGLASS_ALLOWED_FILE_ROOTS (" + strings.Join(r.Folders, ", ") + ")"
}

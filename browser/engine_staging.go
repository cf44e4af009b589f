package browser

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"

	"spyglass/internal/fault"
)

// staging is the folder that files pass through, for a browser that can't reach ours. Others have none.
func (e *engine) staging() string {
	if e.process == nil {
		return ""
	}
	return e.process.Staging()
}

// downloadFolder is where the browser writes a download until it is complete.
func (e *engine) downloadFolder() string { return cmp.Or(e.staging(), e.browser.options.Downloads) }

func (e *engine) uploadFolder(id cdpbrowser.ContextID) string {
	return filepath.Join(e.staging(), "uploads-"+string(id))
}

// stageUploads returns paths at which the browser can read the files. A page may
// read one at any later time, so the copies last as long as the session.
func (s *session) stageUploads(files []string) ([]string, error) {
	s.mu.Lock()
	e, id := s.engine, s.contextID
	s.mu.Unlock()
	if e == nil || e.staging() == "" {
		return files, nil
	}
	staged := make([]string, len(files))
	for i, file := range files {
		var err error
		if staged[i], err = copyInto(e.uploadFolder(id), file); err != nil {
			return nil, fault.New(fault.Unavailable, "Nothing was attached: the browser is a snap, and the file could not be copied to its folder (%w). Make room there.", err)
		}
	}
	return staged, nil
}

func (e *engine) removeUploads(id cdpbrowser.ContextID) {
	if e.staging() != "" {
		_ = os.RemoveAll(e.uploadFolder(id)) // What is left goes when the browser stops.
	}
}

// copyInto gives the copy a folder of its own under parent, so that it keeps its name.
func copyInto(parent, file string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, filepath.Base(file))
	return path, copyFile(file, path)
}

// moveFile is [os.Rename], also from one file system to another.
func moveFile(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	defer os.Remove(from)
	return copyFile(from, to)
}

// copyFile keeps the time of the last change, which a page can read. It leaves nothing if it fails.
func copyFile(from, to string) (err error) {
	defer func() {
		if err != nil {
			_ = os.Remove(to)
		}
	}()
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

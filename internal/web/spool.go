package web

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"spyglass/internal/fault"
)

// spool holds a body as it arrives: a small one in memory, and a large one in a file.
// A download that waited for memory instead would run into its own time limit, or the site's.
type spool struct {
	dir    string
	buffer bytes.Buffer
	file   *os.File
	// err is a failure of the disk, which must not pass for one of the site.
	err error
}

func (s *spool) Write(data []byte) (int, error) {
	if s.file == nil && s.buffer.Len()+len(data) <= largeBody {
		return s.buffer.Write(data)
	}
	var err error
	if s.file == nil {
		err = s.moveToFile()
	}
	if err == nil {
		_, err = s.file.Write(data)
	}
	if err != nil {
		s.err = spoolFailure(err)
		return 0, s.err
	}
	return len(data), nil
}

func (s *spool) moveToFile() (err error) {
	if err := os.MkdirAll(cmp.Or(s.dir, os.TempDir()), 0o700); err != nil {
		return err
	}
	if s.file, err = os.CreateTemp(s.dir, "reply-*"); err != nil {
		return err
	}
	// With no name, it can't outlive a crash. Windows refuses this until it is closed.
	_ = os.Remove(s.file.Name())
	_, err = s.buffer.WriteTo(s.file)
	s.buffer = bytes.Buffer{}
	return err
}

// read returns the first size bytes.
func (s *spool) read(size int64) ([]byte, error) {
	if s.file == nil {
		return s.buffer.Bytes()[:size], nil
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(s.file, 0, size), body); err != nil {
		return nil, spoolFailure(err)
	}
	return body, nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // Its content is of no more use.
		_ = os.Remove(s.file.Name())
	}
}

func spoolFailure(err error) error {
	return fault.New(fault.Unavailable, "A large reply could not be held on disk: %w. Make room in SPYGLASS_DATA_DIR.", err)
}

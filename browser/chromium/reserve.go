package chromium

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

const (
	reserveFile = "spyglass.reserve"
	// reserveBytes holds a few thousand cookies. More are written too, if there is room.
	reserveBytes = 1 << 20
)

// ReadReserve returns what was last put in the profile's reserve: a file that takes its room in advance, so that it can be written on a full disk.
func (p *Process) ReadReserve() []byte {
	text, err := os.ReadFile(filepath.Join(p.profile.dir, reserveFile))
	if err != nil {
		_ = p.WriteReserve(nil) // A later write says so, if there is still no room.
	}
	return bytes.TrimSpace(text)
}

// WriteReserve replaces the reserve's text. It writes in place and pads with spaces, so as neither to need room nor to give any up.
func (p *Process) WriteReserve(text []byte) error {
	file, err := os.OpenFile(filepath.Join(p.profile.dir, reserveFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		padded := bytes.Repeat([]byte{' '}, max(reserveBytes, len(text), int(info.Size())))
		copy(padded, text)
		_, err = file.Write(padded)
	}
	return errors.Join(err, file.Close())
}

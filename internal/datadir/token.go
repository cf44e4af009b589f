package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"spyglass/internal/atomicfile"
)

const (
	tokenFile = "token"
	// MinTokenLength is the shortest token that is safe from guessing over a network.
	MinTokenLength = 32
)

// Token returns the folder's token, and makes one the first time. The lease keeps two processes from both making one.
func (l *Lease) Token() (string, error) {
	path := filepath.Join(l.dir, tokenFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text() + rand.Text() + "\n")
		err = atomicfile.Write(path, data, 0o600)
	} else if err == nil {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("the token can't be kept in SPYGLASS_DATA_DIR: %w", err)
	}
	token := strings.TrimSpace(string(data))
	if len(token) < MinTokenLength {
		return "", fmt.Errorf("the token in %s has under %d characters. Delete the file to have a new one made", path, MinTokenLength)
	}
	return token, nil
}

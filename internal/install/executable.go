package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Executable returns this program's path. It refuses the binary of `go run`, which would be gone when the client looks for it.
func Executable() (string, error) {
	path, err := os.Executable()
	if strings.Contains(filepath.ToSlash(path), "/go-build") {
		return "", errors.New(`"go run" leaves no program for a client to start. Run "go install ./cmd/spyglass", and then "spyglass install"`)
	}
	return path, err
}

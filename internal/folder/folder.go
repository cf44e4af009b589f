// Package folder guards a folder of named files that several servers and people share.
package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName     = ".lock"
	lockPoll     = 2 * time.Millisecond
	maxNameBytes = 64
)

// Capitals are out because many file systems can't tell them from small letters.
var slug = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// IsName reports whether every system can store a file under the name.
func IsName(name string) bool {
	// On Windows, IsLocal refuses the names of devices.
	return len(name) <= maxNameBytes && slug.MatchString(name) && filepath.IsLocal(name)
}

// Lock lets many read a folder, or one write it, across processes. The zero value is ready to use.
type Lock struct {
	// mu spares this process's own callers from polling for the file lock.
	mu sync.RWMutex
}

// Reading creates nothing, so that it works in a read-only folder.
func (l *Lock) Reading(ctx context.Context, dir string, read func() error) error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	// With no lock file, no server has ever written here.
	if _, err := lock.TryRLockContext(ctx, lockPoll); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return read()
}

// Writing makes the folder, for its owner only, if there is none.
func (l *Lock) Writing(ctx context.Context, dir string, write func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	return write()
}

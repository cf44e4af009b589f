package datadir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile    = "server.lock"
	addressFile = "server.json"

	// A process that holds the lock and gives no address is starting or stopping.
	claimTimeout = 20 * time.Second
	interval     = 10 * time.Millisecond
)

// ErrNoServer means that no process serves the folder.
var ErrNoServer = errors.New("no server is running")

// Address is how to reach the process that serves a folder.
type Address struct {
	// URL is empty if it has no port open.
	URL   string `json:"url"`
	Token string `json:"token,omitempty"`
	// NeedsToken says that even the folder's owner must send it.
	NeedsToken bool `json:"needs_token,omitempty"`
	PID        int  `json:"pid"`
	// Policy has a digest of each setting that limits what calls may reach.
	Policy map[string]string `json:"policy"`
}

// Lease is the right to serve a folder. It ends with its process, however that ends.
type Lease struct {
	dir  string
	lock *flock.Flock
}

// Claim returns either the lease on a prepared folder, or the address of the process that has it.
func Claim(ctx context.Context, dir string) (*Lease, *Address, error) {
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	lease := &Lease{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	for {
		won, err := lease.lock.TryLock()
		if err != nil {
			return nil, nil, fmt.Errorf("locking SPYGLASS_DATA_DIR: %w", err)
		}
		if won {
			lease.Withdraw()
			return lease, nil, nil
		}
		var address Address
		if data, err := os.ReadFile(filepath.Join(dir, addressFile)); err == nil && json.Unmarshal(data, &address) == nil {
			return nil, &address, nil
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return nil, nil, fmt.Errorf("another Spyglass holds %s and gives no address. Stop it, or set another SPYGLASS_DATA_DIR", dir)
		}
	}
}

// Find returns the address of the process that serves a folder, or [ErrNoServer].
// Only the lock says that one does: a port or an address file can outlive it.
func Find(ctx context.Context, dir string) (*Address, error) {
	if _, err := os.Stat(filepath.Join(dir, addressFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoServer
	}
	lease, address, err := Claim(ctx, dir)
	if lease != nil {
		lease.Release()
		return nil, ErrNoServer
	}
	return address, err
}

// Publish tells other processes where this one is.
func (l *Lease) Publish(address Address) error {
	address.PID = os.Getpid()
	data, err := json.Marshal(address)
	if err != nil {
		return err
	}
	// A reader that finds it half written reads it again.
	return os.WriteFile(filepath.Join(l.dir, addressFile), data, 0o600)
}

// Withdraw takes the address back, so that other processes wait for the lease instead.
func (l *Lease) Withdraw() { _ = os.Remove(filepath.Join(l.dir, addressFile)) }

// Release ends the lease.
func (l *Lease) Release() {
	l.Withdraw()
	_ = l.lock.Unlock()
}

package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"spyglass/internal/fault"
)

const (
	leaseFile        = "spyglass.lease"
	lockFile         = "SingletonLock"
	stagingFolder    = "spyglass-files"
	throwawayPattern = "spyglass-browser-*"
)

// localState answers whether the Windows account has an empty password. Chromium finds that out for each
// new profile by trying to log on with one, and enough failed logons lock the account. It asks again if the
// password has changed since the time given here, which is the latest there is.
const localState = `{"password_manager": {"os_password_blank": false, "os_password_last_changed": "9223372036854775807"}}`

// profile is a user data folder that this process alone may use.
type profile struct {
	dir       string
	lease     *flock.Flock
	throwaway bool
	// confined says that the browser is a snap.
	confined bool
	// wasLocked says that a browser's lock was there before this one started.
	wasLocked bool
}

// locate says where the profile is or, for a throwaway one, the folder to make it in.
func (o Options) locate(executable string) (dir string, confined bool, err error) {
	snap, err := findSnap(executable)
	switch {
	case snap == nil:
		return cmp.Or(o.Profile, os.TempDir()), false, err
	case o.Profile == "":
		return snap.folder(), true, nil
	}
	return snap.place(o.Profile), true, nil
}

// ProfileDir is where the profile is kept, which for a snap may not be where it was asked for.
func (o Options) ProfileDir() (string, error) {
	executable, err := Find(o.Executable)
	if err != nil {
		return "", err
	}
	dir, _, err := o.locate(executable)
	return dir, err
}

// CheckProfileFree fails if another Spyglass or another browser has the profile.
func (o Options) CheckProfileFree(ctx context.Context) error {
	dir, err := o.ProfileDir()
	if err != nil {
		return err
	}
	lease := flock.New(filepath.Join(dir, leaseFile), flock.SetFlag(os.O_RDONLY))
	defer lease.Close()
	if free, err := lease.TryLock(); err == nil && !free {
		return inUse(dir)
	}
	// A browser listens there for as long as it runs. Its lock would outlast a crash.
	if socket, err := os.Readlink(filepath.Join(dir, "SingletonSocket")); err == nil {
		if holder, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			_ = holder.Close()
			return inUse(dir)
		}
	}
	return nil
}

// leaseProfile takes the profile or, without one, a folder that goes when it is released.
func (o Options) leaseProfile(executable string) (*profile, error) {
	dir, confined, err := o.locate(executable)
	if err != nil {
		return nil, err
	}
	p := &profile{dir: dir, throwaway: o.Profile == "" || o.Trial, confined: confined}
	if err = os.MkdirAll(dir, 0o700); err == nil && p.throwaway {
		sweepThrowaways(dir)
		p.dir, err = os.MkdirTemp(dir, throwawayPattern)
	}
	if err != nil && confined {
		return nil, fault.New(fault.Unavailable, "The browser is a snap, and its profile can't be made: %w. Check that folder, or %s", err, useAnotherBrowser)
	} else if err != nil {
		return nil, fault.New(fault.Unavailable, "The browser's profile can't be made: %w. Check SPYGLASS_BROWSER_USER_DATA_DIR.", err)
	}
	p.lease = flock.New(filepath.Join(p.dir, leaseFile))
	if held, err := p.lease.TryLock(); err != nil {
		return nil, fmt.Errorf("leasing the browser's profile: %w", err)
	} else if !held {
		return nil, inUse(dir)
	}
	p.forgetLastRun()
	p.seed()
	p.wasLocked = p.isLocked()
	return p, nil
}

func inUse(dir string) error {
	return fault.New(fault.ProfileInUse, "Another process is using the browser profile %s. "+
		"Stop it, use a named session, or set SPYGLASS_BROWSER_USER_DATA_DIR to another folder.", dir)
}

// forgetLastRun removes staged files, and a lock left under
// another host name, which every new container has and Chromium never clears.
func (p *profile) forgetLastRun() {
	_ = os.RemoveAll(filepath.Join(p.dir, stagingFolder))
	lock := filepath.Join(p.dir, lockFile)
	host, _ := os.Hostname()
	if holder, err := os.Readlink(lock); err == nil && !strings.HasPrefix(holder, host+"-") {
		_ = os.Remove(lock)
	}
}

func (p *profile) isLocked() bool {
	_, err := os.Lstat(filepath.Join(p.dir, lockFile))
	return err == nil
}

// seed prepares the profile's files. A browser that can't write here says so, and on a full disk it can't record what is typed either.
func (p *profile) seed() {
	_ = os.MkdirAll(filepath.Join(p.dir, "Default"), 0o700)
	_ = p.blockSessionFiles()
	_ = p.setPreferences()
	path := filepath.Join(p.dir, "Local State")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		_ = os.WriteFile(path, []byte(localState), 0o600)
	}
}

func (p *profile) release() error {
	p.unblockSessionFiles()
	err := errors.Join(os.RemoveAll(filepath.Join(p.dir, stagingFolder)), p.lease.Unlock())
	if p.throwaway {
		err = errors.Join(err, os.RemoveAll(p.dir))
	}
	return err
}

// sweepThrowaways removes the folders of servers that were killed.
func sweepThrowaways(dir string) {
	leases, _ := filepath.Glob(filepath.Join(dir, throwawayPattern, leaseFile))
	for _, path := range leases {
		// A new lease exists for a moment before its owner locks it.
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		orphan := profile{dir: filepath.Dir(path), lease: flock.New(path), throwaway: true}
		if free, _ := orphan.lease.TryLock(); free {
			_ = orphan.release()
		}
	}
}

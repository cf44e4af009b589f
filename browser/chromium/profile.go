package chromium

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"spyglass/internal/fault"
)

const (
	leaseFile        = "spyglass.lease"
	throwawayPattern = "spyglass-browser-*"
)

// preferences turn off what has no flag: the download of a spelling dictionary, and the
// password manager, which would keep what is typed and check it with Google.
const preferences = `{
	"browser": {"enable_spellchecking": false}, "spellcheck": {"dictionaries": [], "dictionary": ""},
	"credentials_enable_service": false, "profile": {"password_manager_leak_detection": false}
}`

// profile is a user data folder that this process alone may use.
type profile struct {
	dir       string
	lease     *flock.Flock
	throwaway bool
}

// leaseProfile takes dir or, without one, a folder that goes when it is released.
func leaseProfile(dir string) (_ *profile, err error) {
	p := &profile{dir: dir, throwaway: dir == ""}
	if p.throwaway {
		sweepThrowaways()
		p.dir, err = os.MkdirTemp("", throwawayPattern)
	} else {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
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
	return p, nil
}

func inUse(dir string) error {
	return fault.New(fault.ProfileInUse, "Another process is using the browser profile %s. "+
		"Stop it, use a named session, or set SPYGLASS_BROWSER_USER_DATA_DIR to another folder.", dir)
}

// forgetLastRun removes the tabs that would reopen, and a lock left under
// another host name, which every new container has and Chromium never clears.
func (p *profile) forgetLastRun() {
	for _, tabs := range []string{"Sessions", "Sessions_Encrypted"} {
		_ = os.RemoveAll(filepath.Join(p.dir, "Default", tabs))
	}
	lock := filepath.Join(p.dir, "SingletonLock")
	host, _ := os.Hostname()
	if holder, err := os.Readlink(lock); err == nil && !strings.HasPrefix(holder, host+"-") {
		_ = os.Remove(lock)
	}
}

// seed gives a new profile its preferences.
func (p *profile) seed() {
	path := filepath.Join(p.dir, "Default", "Preferences")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(preferences), 0o600) // The browser works without them.
	}
}

func (p *profile) release() error {
	err := p.lease.Unlock()
	if p.throwaway {
		err = errors.Join(err, os.RemoveAll(p.dir))
	}
	return err
}

// sweepThrowaways removes the folders of servers that were killed.
func sweepThrowaways() {
	leases, _ := filepath.Glob(filepath.Join(os.TempDir(), throwawayPattern, leaseFile))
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

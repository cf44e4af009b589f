// Package login keeps saved logins: a folder of Playwright storage states, which several
// servers and people may share. Runs and scripts use them through openapi.Login.
package login

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"spyglass/browser"
	"spyglass/internal/fault"
	"spyglass/internal/folder"
)

const extension = ".json"

// Store is a folder of logins. It is safe for concurrent use.
type Store struct {
	dir  string
	lock folder.Lock
}

// NewStore touches no file until it is needed.
func NewStore(dir string) *Store { return &Store{dir: dir} }

// Info is all that may be shown of a login.
type Info struct {
	Name        string    `json:"name"`
	Domains     []string  `json:"domains" doc:"The hosts that it is for. A sub-agent that uses it stays on them."`
	Cookies     int       `json:"cookies" doc:"How many it has."`
	Origins     int       `json:"origins" doc:"How many origins it has storage for."`
	SavedAt     time.Time `json:"saved_at,omitzero" required:"false"`
	RefreshedAt time.Time `json:"refreshed_at,omitzero" required:"false" doc:"When a run last refreshed one of its cookies."`
	Problem     string    `json:"problem,omitempty" doc:"Why it can't be used, when its file is damaged."`
}

// CheckName refuses a name that a login can't be stored under.
func CheckName(name string) error {
	if folder.IsName(name) {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%.80q can't be a login's name. Use up to 64 small letters, digits, - and _, such as shop-admin.", name)
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, name+extension) }

// List describes the logins, the damaged ones too.
func (s *Store) List(ctx context.Context) ([]Info, error) {
	infos := []Info{}
	err := s.lock.Reading(ctx, s.dir, func() error {
		found, err := os.ReadDir(s.dir)
		for _, entry := range found {
			name, isState := strings.CutSuffix(entry.Name(), extension)
			if !isState || strings.HasPrefix(name, ".") {
				continue
			}
			if f, err := s.read(name); err != nil {
				infos = append(infos, Info{Name: name, Domains: []string{}, Problem: err.Error()})
			} else {
				infos = append(infos, f.info(name))
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return infos, explainDisk(err)
}

// Get returns a login, for a session to start with.
func (s *Store) Get(ctx context.Context, name string) (saved browser.Login, info Info, err error) {
	err = s.lock.Reading(ctx, s.dir, func() error {
		f, err := s.read(name)
		if err == nil {
			saved, info = browser.Login{Name: name, Save: f.Record.Save, Domains: f.Record.Domains, State: f.State}, f.info(name)
		}
		return err
	})
	return saved, info, explainDisk(err)
}

// Save stores a state, in place of any login of that name.
func (s *Store) Save(ctx context.Context, name string, domains []string, state browser.State) (info Info, replaced bool, err error) {
	if err := CheckName(name); err != nil {
		return info, false, err
	}
	f := file{State: state, Record: record{Save: rand.Text(), Domains: domains, SavedAt: time.Now().UTC().Truncate(time.Second)}}
	err = s.lock.Writing(ctx, s.dir, func() error {
		replaced = s.exists(name)
		return writeFile(s.path(name), f)
	})
	return f.info(name), replaced, explainDisk(err)
}

// Delete removes a login. Sessions that have it stay signed in.
func (s *Store) Delete(ctx context.Context, name string) error {
	if err := s.mustExist(name); err != nil {
		return err
	}
	return explainDisk(s.lock.Writing(ctx, s.dir, func() error {
		if err := s.mustExist(name); err != nil {
			return err
		}
		return os.Remove(s.path(name))
	}))
}

func (s *Store) exists(name string) bool {
	_, err := os.Lstat(s.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Store) mustExist(name string) error {
	if err := CheckName(name); err != nil || s.exists(name) {
		return err
	}
	return fault.New(fault.NotFound, "there is no login named %q. login_list shows those that exist, and login_save makes one.", name)
}

func (s *Store) read(name string) (file, error) {
	if err := s.mustExist(name); err != nil {
		return file{}, err
	}
	f, err := readFile(s.path(name))
	if err != nil {
		return f, fault.New(fault.Unreadable, "login %q can't be used: %s. Fix its file, or save it again.", name, strings.TrimSuffix(err.Error(), "."))
	}
	return f, nil
}

func explainDisk(err error) error {
	if err == nil || fault.CodeOf(err) != fault.Internal {
		return err
	}
	return fault.New(fault.Unavailable, "the logins folder can't be used: %w. Check SPYGLASS_LOGINS_DIR.", err)
}

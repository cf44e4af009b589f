package script

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/folder"
)

// store is a folder of scripts, which several servers and people may share.
type store struct {
	dir  string
	lock folder.Lock
}

// Summary is a stored script without its source, or the reason why it can't be used.
type Summary struct {
	Name string `json:"name"`
	Details
	Problem string `json:"problem,omitempty" doc:"Why the script can't be used, when its files are damaged."`
}

func (s *store) files(name string) files { return files{dir: s.dir, name: name} }

func (s *store) list(ctx context.Context) ([]Summary, error) {
	entries := []Summary{}
	err := s.reading(ctx, func() error {
		found, err := os.ReadDir(s.dir)
		for _, file := range found {
			name, isSource := strings.CutSuffix(file.Name(), ".js")
			if !isSource || strings.HasPrefix(name, ".") {
				continue
			}
			script, err := s.files(name).read()
			entry := Summary{Name: name, Details: script.Details}
			if err != nil {
				entry.Problem = err.Error()
			}
			entries = append(entries, entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return entries, err
}

func (s *store) get(ctx context.Context, name string) (script Script, err error) {
	err = s.reading(ctx, func() error {
		script, err = s.files(name).read()
		return err
	})
	return script, err
}

func (s *store) save(ctx context.Context, script Script, overwrite bool) (saved Script, err error) {
	files := s.files(script.Name)
	err = s.writing(ctx, func() error {
		if !overwrite && files.exist() {
			return fault.New(fault.Conflict, "a script named %q exists. Choose another name, or overwrite it.", script.Name)
		}
		if script.Replaces != "" {
			if now, err := files.read(); err != nil || now.Revision() != script.Replaces {
				return fault.New(fault.Conflict, "script %q was saved, edited or deleted meanwhile, and is left as it is. Read it again with script_get.", script.Name)
			}
		}
		saved, err = files.write(script)
		return err
	})
	return saved, err
}

func (s *store) delete(ctx context.Context, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return s.writing(ctx, s.files(name).remove)
}

func (s *store) countRuns(ctx context.Context, name string, runs int) error {
	return s.writing(ctx, func() error { return s.files(name).countRuns(runs) })
}

func (s *store) reading(ctx context.Context, read func() error) error {
	return explainDisk(s.lock.Reading(ctx, s.dir, read))
}

func (s *store) writing(ctx context.Context, write func() error) error {
	return explainDisk(s.lock.Writing(ctx, s.dir, write))
}

func explainDisk(err error) error {
	if err == nil || fault.CodeOf(err) != fault.Internal {
		return err
	}
	return fault.New(fault.Unavailable, "the scripts folder can't be used: %w. Check SPYGLASS_SCRIPTS_DIR.", err)
}

package files

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"spyglass/internal/fault"
)

const maxRemembered = 10_000

var configuresTools = regexp.MustCompile(`(?i)(?:^|/)(?:\.|(?:claude|agents?|gemini|qwen|skill|copilot-instructions)(?:\.\w+)?\.md$)`)

// Saver writes files inside the roots, and replaces only its own. A root may be a project's
// folder, and clients run a tool that only reads the page without asking.
type Saver struct {
	Roots Roots

	mu sync.Mutex
	// own has the time at which each file was written.
	own map[string]time.Time
}

// Check refuses a path that Save would.
func (s *Saver) Check(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkLocked(path)
}

func (s *Saver) checkLocked(path string) error {
	folder, name, err := s.Roots.locate(path)
	if err != nil {
		return err
	}
	if configuresTools.MatchString(filepath.ToSlash(name)) {
		return fault.New(fault.Blocked, "Nothing was saved: tools take orders from hidden files and folders, and from files such as AGENTS.md. Give another path than %.300q.", path)
	}
	absolute := filepath.Join(folder, name)
	if info, err := os.Lstat(absolute); err == nil && !info.ModTime().Equal(s.own[absolute]) {
		return fault.New(fault.InvalidArgument, "Nothing was saved: %.300q is there already, and this server didn't write it. Give another path, or delete that first.", absolute)
	}
	return nil
}

// Save returns the file's absolute path.
func (s *Saver) Save(path string, data []byte) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkLocked(path); err != nil {
		return "", err
	}
	saved, err := s.Roots.WriteFile(path, data)
	if info, statErr := os.Lstat(saved); err == nil && statErr == nil {
		if s.own == nil || len(s.own) > maxRemembered {
			s.own = map[string]time.Time{}
		}
		s.own[saved] = info.ModTime()
	}
	return saved, err
}

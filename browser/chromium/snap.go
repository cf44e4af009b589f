package chromium

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"spyglass/internal/fault"
)

// snapCommand finds the snap that a wrapper starts, as Ubuntu's chromium-browser does.
var snapCommand = regexp.MustCompile(`(?m)^\s*exec\s.*?(?:/snap/bin/|\bsnap run )([a-z0-9][\w-]*)`)

// snap is a browser that snapd confines. It has a /tmp of its own, and can use no hidden folder at the top of the home folder.
type snap struct{ name, home string }

// findSnap returns nil for an executable that is no snap.
func findSnap(executable string) (*snap, error) {
	name := snapName(executable)
	if name == "" {
		return nil, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fault.New(fault.Unavailable, "%s is a snap, which needs a home folder: %w. Set HOME, or %s", executable, err, useAnotherBrowser)
	}
	return &snap{name, home}, nil
}

func snapName(executable string) string {
	const maxWrapper = 64 << 10
	path := executable
	// A snap's command is a link to the snap program, which goes by the name of that link.
	for range 10 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if filepath.Base(target) == "snap" {
			name, _, _ := strings.Cut(filepath.Base(path), ".")
			return name
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	if info, err := os.Stat(path); err != nil || info.Size() > maxWrapper {
		return ""
	}
	script, _ := os.ReadFile(path)
	if command := snapCommand.FindSubmatch(script); command != nil {
		return string(command[1])
	}
	return ""
}

// folder is where both the snap and this process can write.
func (s *snap) folder() string { return filepath.Join(s.home, "snap", s.name, "common", "spyglass") }

// place returns dir if the snap can use it, and otherwise a folder that stands for it.
func (s *snap) place(dir string) string {
	if s.canUse(resolved(dir)) {
		return dir
	}
	digest := sha256.Sum256([]byte(dir))
	return filepath.Join(s.folder(), fmt.Sprintf("profile-%x", digest[:6]))
}

func (s *snap) canUse(dir string) bool {
	inHome, err := filepath.Rel(resolved(s.home), dir)
	if err != nil || !filepath.IsLocal(inHome) {
		return strings.HasPrefix(dir, "/media/") || strings.HasPrefix(dir, "/run/media/") || strings.HasPrefix(dir, "/mnt/")
	}
	if strings.HasPrefix(inHome, "snap/") {
		return strings.HasPrefix(inHome, "snap/"+s.name+"/")
	}
	return !strings.HasPrefix(inHome, ".")
}

// resolved follows the links in as much of a path as exists, since confinement goes by the real one.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

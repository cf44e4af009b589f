package files

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"spyglass/internal/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteThenRead(t *testing.T) {
	base := t.TempDir()
	roots := Roots{Folders: []string{filepath.Join(base, "files"), filepath.Join(base, "downloads")}}
	for path, want := range map[string]string{
		"logins/state.json":                      filepath.Join(roots.Folders[0], "logins", "state.json"),
		"../downloads/near.txt":                  filepath.Join(roots.Folders[1], "near.txt"),
		filepath.Join(roots.Folders[1], "a.txt"): filepath.Join(roots.Folders[1], "a.txt"),
	} {
		for _, content := range []string{"first, and longer", "second"} {
			written, err := roots.WriteFile(path, []byte(content))
			must(t, err)
			resolved, err := roots.Resolve(path)
			must(t, err)
			data, err := os.ReadFile(resolved)
			must(t, err)
			if written != want || resolved != want || string(data) != content {
				t.Errorf("%s: wrote %s, resolved %s, read %q", path, written, resolved, data)
			}
		}
		info, err := os.Stat(want)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestNothingLeadsOutside(t *testing.T) {
	base := t.TempDir()
	roots, private := Roots{Folders: []string{filepath.Join(base, "files")}}, filepath.Join(base, "files-private", "key")
	must(t, os.Mkdir(roots.Folders[0], 0o700))
	must(t, os.Mkdir(filepath.Dir(private), 0o700))
	must(t, os.WriteFile(private, []byte("kept"), 0o600))
	must(t, os.Symlink(private, filepath.Join(roots.Folders[0], "link")))
	must(t, os.Symlink("../files-private", filepath.Join(roots.Folders[0], "folder")))

	for _, path := range []string{private, "../files-private/key", "link", "folder/key", "folder/new"} {
		_, resolveErr := roots.Resolve(path)
		_, readErr := roots.Open(path)
		_, writeErr := roots.WriteFile(path, []byte("changed"))
		for _, err := range []error{resolveErr, readErr, writeErr} {
			if fault.CodeOf(err) != fault.Blocked || !strings.Contains(err.Error(), "SPYGLASS_ALLOWED_FILE_ROOTS ("+roots.Folders[0]) {
				t.Errorf("%s: got %v", path, err)
			}
		}
	}
	if data, _ := os.ReadFile(private); string(data) != "kept" {
		t.Errorf("the file outside holds %q", data)
	}
}

func TestWhatIsNoFile(t *testing.T) {
	roots := Roots{Folders: []string{t.TempDir()}}
	for path, want := range map[string]fault.Code{"missing": fault.NotFound, "": fault.InvalidArgument, "a\x00b": fault.InvalidArgument} {
		if _, err := roots.Resolve(path); fault.CodeOf(err) != want {
			t.Errorf("%q: got %v, want %s", path, err, want)
		}
	}
}

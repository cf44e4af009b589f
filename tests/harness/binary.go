// Package harness runs the built binary as its users do, for tests and benchmarks.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Timeout is the longest wait for anything, on a machine that may be loaded.
const Timeout = 2 * time.Minute

// T is the part of [testing.TB] that the harness needs. A program can use [Main] to get one.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
	TempDir() string
	Context() context.Context
}

// Root is the folder of the module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Binary builds spyglass, once, and returns its path.
func Binary(t T) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("building spyglass: %v", err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	noteSources()
	// The same path each time lets go build skip the link when nothing changed.
	path := filepath.Join(Root(), ".cache", "test", "spyglass")
	if raceDetector {
		path = filepath.Join(Root(), ".cache", "test", "race", "spyglass")
	}
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-buildvcs=false", fmt.Sprintf("-race=%t", raceDetector), "-o", path, "./cmd/spyglass")
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// noteSources reads the product's folders, so that go test doesn't reuse a result after they change.
func noteSources() {
	_ = filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "tests") {
			return fs.SkipDir
		}
		return err
	})
}

// Eventually waits for something that gives no signal of its own.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

package chromium

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// described is the last browser that was asked its version, which costs as much as a tenth of starting it.
var described struct {
	sync.Mutex
	executable, text string
	modified         time.Time
}

// Prepare does what it can of a start without starting a browser.
func (o Options) Prepare() {
	if executable, err := Find(o.Executable); err == nil && o.Stealth {
		describe(executable)
	}
}

// describe returns a text with the browser's name and version.
func describe(executable string) string {
	described.Lock()
	defer described.Unlock()
	file, err := os.Stat(executable)
	if err != nil {
		return ""
	}
	if described.text == "" || described.executable != executable || !described.modified.Equal(file.ModTime()) {
		described.executable, described.modified, described.text = executable, file.ModTime(), askVersion(executable)
	}
	return described.text
}

func askVersion(executable string) string {
	if runtime.GOOS == "windows" {
		// There --version opens a window, but each version has a folder beside the program.
		folders, _ := filepath.Glob(filepath.Join(filepath.Dir(executable), "[1-9]*.*.*.*"))
		if len(folders) == 0 {
			return ""
		}
		return folders[len(folders)-1]
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, executable, "--version")
	command.WaitDelay = time.Second
	printed, _ := command.Output() // A browser that can't run says why when it is started.
	return string(printed)
}

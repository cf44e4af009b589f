// Package chromium finds, starts and stops a Chromium process.
package chromium

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"spyglass/internal/fault"
)

// Find returns the executable that was asked for or, without one, the best that is installed.
func Find(wanted string) (string, error) {
	if wanted != "" {
		path, err := exec.LookPath(wanted)
		if err != nil {
			return "", fault.New(fault.BrowserMissing,
				"SPYGLASS_BROWSER_EXECUTABLE can't be run: %w. Correct it, or unset it to use an installed browser.", err)
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fault.New(fault.BrowserMissing,
		"No Chromium, Chrome, Edge or Brave was found. Install one, or set SPYGLASS_BROWSER_EXECUTABLE to its path.")
}

func candidates() []string {
	switch runtime.GOOS {
	case "darwin":
		var programs []string
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser"} {
			programs = append(programs, filepath.Join(app+".app", "Contents", "MacOS", app))
		}
		return within([]string{"/Applications", os.ExpandEnv("$HOME/Applications")}, programs)
	case "windows":
		return within([]string{os.Getenv("LocalAppData"), os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)")}, []string{
			`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`,
		})
	default:
		return []string{
			"chromium", "google-chrome-stable", "google-chrome", "chromium-browser",
			"microsoft-edge-stable", "microsoft-edge", "brave-browser", "brave", "/opt/google/chrome/chrome",
		}
	}
}

func within(folders, programs []string) (paths []string) {
	for _, program := range programs {
		for _, folder := range folders {
			paths = append(paths, filepath.Join(folder, program))
		}
	}
	return paths
}

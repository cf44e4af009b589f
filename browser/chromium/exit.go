package chromium

import (
	"regexp"
	"runtime"
	"strings"

	"spyglass/internal/fault"
)

const (
	// exitProfileNotLocked is Chromium's exit code when another browser has its profile, and also when it can't write there.
	exitProfileNotLocked = 21
	// quotedBytes is how much of the browser's last words a message holds.
	quotedBytes = 1000

	useAnotherBrowser = "install a browser that is no snap, such as Google Chrome's package, and set SPYGLASS_BROWSER_EXECUTABLE to it."
)

var lockFailure = regexp.MustCompile(`Failed to create .*Singleton\w+: (.*)`)

// WhyItExited explains a browser that never answered. Call it after Stop.
func (p *Process) WhyItExited() error {
	said := p.stderr.String()
	lower := strings.ToLower(said)
	notLocked := p.cmd.ProcessState.ExitCode() == exitProfileNotLocked
	advice := "Run `spyglass doctor`, or set SPYGLASS_BROWSER_EXECUTABLE to another browser."
	switch {
	case notLocked && p.profile.isTaken(said), strings.Contains(lower, "existing browser session"):
		return inUse(p.profile.dir)
	case notLocked:
		advice = "It can't write in its profile, " + p.profile.dir + ". Check that the disk has room. If the browser is confined, as a snap or a Flatpak is, " +
			"set SPYGLASS_BROWSER_USER_DATA_DIR to a folder that it may use, or " + useAnotherBrowser
	case strings.Contains(lower, "$display"):
		advice = "There is no display: set DISPLAY, or SPYGLASS_BROWSER_HEADLESS=true."
	case strings.Contains(lower, "snap to be installed"):
		advice = "It only stands for a snap, which is missing. Run `snap install chromium`, or " + useAnotherBrowser
	case strings.Contains(lower, "sandbox"):
		advice = "Allow user namespaces on this machine, or set SPYGLASS_BROWSER_SANDBOX=false."
	case p.profile.confined:
		advice = "It is a snap, which may not start in a service or a container, or with a home folder outside /home. Run Spyglass in a login session, or " + useAnotherBrowser
	}
	said = strings.ToValidUTF8(said[max(0, len(said)-quotedBytes):], "")
	return fault.New(fault.BrowserCrashed, "The browser stopped as it started (%s), saying %q. %s", p.cmd.ProcessState, said, advice)
}

// isTaken tells whether a browser that could not lock the profile, and said this, found another one there.
func (p *profile) isTaken(said string) bool {
	if failure := lockFailure.FindStringSubmatch(said); failure != nil {
		return strings.HasPrefix(failure[1], "File exists")
	}
	// On Windows the lock is no file.
	return p.wasLocked || p.isLocked() || runtime.GOOS == "windows"
}

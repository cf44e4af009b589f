package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/harness"
)

// snapHome makes a home folder with the data folder in its usual, hidden place, and a browser that behaves as a snap.
func snapHome(t *testing.T) (home string, settings harness.Settings) {
	t.Helper()
	home, command := t.TempDir(), filepath.Join(t.TempDir(), "chromium")
	if err := os.Symlink(filepath.Join(harness.Root(), "tests", "testdata", "snap"), command); err != nil {
		t.Fatal(err)
	}
	return home, onLoopback(harness.Settings{"BROWSER_EXECUTABLE": command, "DATA_DIR": filepath.Join(home, ".spyglass")})
}

func snapVariables(t *testing.T, home string) []string {
	t.Helper()
	return []string{"HOME=" + home, "REAL_BROWSER=" + installedBrowser(t)}
}

func runDoctor(t *testing.T, settings harness.Settings, variables ...string) string {
	t.Helper()
	command := harness.Command(t, settings, "doctor")
	command.Env = append(command.Env, variables...)
	return harness.Finish(t, command).Stdout
}

func TestASnapKeepsLoginsDownloadsAndUploads(t *testing.T) {
	home, settings := snapHome(t)
	own, members := filepath.Join(home, "snap", "chromium", "common", "spyglass"), startMembersSite(t)
	harness.Contains(t, runDoctor(t, settings, snapVariables(t, home)...), "ok    browser", "its profile is "+own)

	report := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.txt")
		fmt.Fprint(w, "Sales rose.")
	})
	page := members.Page(`<a href="` + report + `">Report</a> <input type=file>
		<button onclick="const file = document.querySelector('input').files[0]; file.text().then(text => document.body.append(file.name + ' says ' + text))">Read</button>`)
	server := startWith(t, settings, snapVariables(t, home)...)
	visit(t, server, "default").goTo(members.URL + "/sign-in?user=ann")
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		v.goTo(page)
		v.click("a")
		saved := v.lastDownload(t, 1)
		if text, _ := os.ReadFile(saved.Path); string(text) != "Sales rose." || filepath.Dir(saved.Path) != filepath.Join(server.DataDir, "downloads") {
			t.Fatalf("the download is %+v, and holds %q", saved, text)
		}
		v.do("browser_upload", harness.Args{"selector": "input", "paths": []string{saved.Path}})
		v.click("button")
		v.do("browser_wait_for_text", harness.Args{"text": saved.Name + " says Sales rose."})
	})
	server.Stop()

	// Only the profile is left, with no copy of a file in it.
	left, _ := filepath.Glob(filepath.Join(own, "*"))
	if staged, _ := filepath.Glob(filepath.Join(own, "*", "spyglass-files")); len(left) != 1 || len(staged) > 0 {
		t.Errorf("it left %v and %v", left, staged)
	}
	visit(t, startWith(t, settings, snapVariables(t, home)...), "default").goTo(members.URL + "/account").Has("visit ann, remembered ann")
}

func TestAProfileThatTheBrowserCannotWriteIsNotCalledInUse(t *testing.T) {
	// Called by its own name, the stand-in is not known for a snap. Only the throwaway profiles are within its reach.
	settings := harness.Settings{"BROWSER_EXECUTABLE": filepath.Join(harness.Root(), "tests", "testdata", "snap")}
	home, err := os.MkdirTemp("", "") //nolint:usetesting // Chromium's socket needs a shorter path.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	settings["DATA_DIR"] = filepath.Join(home, ".spyglass")
	variables := append(snapVariables(t, home), "TMPDIR="+home)

	harness.Contains(t, runDoctor(t, settings, variables...), "FAIL  browser", "can't write in its profile, "+settings["DATA_DIR"])
	server := startWith(t, settings, variables...)
	visit(t, server, "private").goTo("about:blank")
	server.Fails("browser_navigate", harness.Args{"url": "about:blank"}, "browser_crashed", "Permission denied", "SPYGLASS_BROWSER_USER_DATA_DIR")
}

func TestASnapThatCannotStartSaysWhy(t *testing.T) {
	for said, advice := range map[string]string{
		"/system.slice/spyglass.service is not a snap cgroup":                  "login session",
		"Command chromium-browser requires the chromium snap to be installed.": "snap install chromium",
	} {
		wrapper := settingsFile(t, "#!/bin/sh\necho '"+said+"' >&2\nexit 1\nexec /snap/bin/chromium \"$@\"\n", 0o700)
		harness.Contains(t, runDoctor(t, harness.Settings{"BROWSER_EXECUTABLE": wrapper}, "HOME="+t.TempDir()), "FAIL  browser", said, advice)
	}
}

func TestDoctorFailsWhatWouldThenFail(t *testing.T) {
	harness.Contains(t, runDoctor(t, harness.Settings{"BROWSER_HEADLESS": "false"}, "DISPLAY=", "WAYLAND_DISPLAY="), "FAIL  browser", "There is no display")

	nobody := servingBytes(t, http.StatusNotFound, "text/plain", "")
	harness.Contains(t, runDoctor(t, harness.Settings{"BROWSER_MODE": "connect", "BROWSER_URL": nobody}), "FAIL  browser", "--user-data-dir")

	server := harness.Start(t, nil)
	server.Call("browser_navigate", harness.Args{"url": "about:blank"})
	harness.Lacks(t, runDoctor(t, server.Settings), "FAIL")
	profile := filepath.Join(server.DataDir, "profile")
	sharing := harness.Settings{"BROWSER_USER_DATA_DIR": profile}
	harness.Contains(t, runDoctor(t, sharing), "FAIL  browser", "Another process is using")
	// Without its lease, it is a browser that somebody else started.
	if err := os.Remove(filepath.Join(profile, "spyglass.lease")); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, runDoctor(t, sharing), "FAIL  browser", "Another process is using")
	harness.Start(t, sharing).Fails("browser_navigate", harness.Args{"url": "about:blank"}, "profile_in_use")
}

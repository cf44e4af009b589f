package tests

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"spyglass/tests/harness"
	"spyglass/tests/process"
)

// filesHolding lists the files under a folder that have the text, in UTF-8 or UTF-16.
func filesHolding(folder, text string) (found []string) {
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) || bytes.Contains(content, wide) {
				found = append(found, path)
			}
		}
		return nil
	})
	return found
}

// shutDownMachine does to the server and its browsers what a system's shutdown does, and starts the server again.
func shutDownMachine(t *testing.T, server *harness.Server) *harness.Server {
	t.Helper()
	all := process.Descendants(server.Process.Pid)
	for _, p := range all {
		p.Signal(syscall.SIGTERM)
	}
	server.Stop()
	harness.Eventually(t, "the browser to exit", func() bool { return !slices.ContainsFunc(all, process.ID.IsBrowser) })
	return harness.Start(t, server.Settings)
}

func TestAFreshLoginOutlivesAShutdown(t *testing.T) {
	v, members := visit(t, harness.Start(t, onLoopback(nil)), "default"), startMembersSite(t)
	v.do("browser_set_cookie", harness.Args{"name": "visit", "value": "ann", "url": members.URL})
	v.Server = shutDownMachine(t, v.Server)
	v.goTo(members.URL+"/account").Has("visit ann", "tab t1")

	v.goTo(members.URL + "/sign-in?user=bob")
	v.Server = shutDownMachine(t, v.Server)
	v.goTo(members.URL + "/account").Has("visit bob, remembered bob")

	// What a script stores is written a moment later, unasked.
	v.goTo(members.Page(`<script>localStorage.token = 'from-a-script'; setTimeout(() => document.cookie = 'by-a-script=1', 1000)</script>`))
	profile := filepath.Join(v.DataDir, "profile", "Default")
	harness.Eventually(t, "the login to be written", func() bool {
		return len(filesHolding(filepath.Join(profile, "Local Storage"), "from-a-script")) > 0 && len(filesHolding(filepath.Join(profile, "Cookies"), "by-a-script")) > 0
	})
	v.Server = shutDownMachine(t, v.Server)
	v.goTo(members.URL + "/account").Has("visit bob, remembered bob, token from-a-script")
	v.do("browser_get_cookies", nil).Has("by-a-script")
}

func TestAFullDiskIsReportedAndLosesNoCookie(t *testing.T) {
	// The small disk is in a namespace of the server's own, and goes with it.
	disk, members := t.TempDir(), startMembersSite(t)
	onSmallDisk := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=40m tmpfs "$0" && exec "$@"`, disk}
	trial := exec.Command(onSmallDisk[0], append(onSmallDisk[1:], "true")...)
	if output, err := trial.CombinedOutput(); err != nil {
		t.Skipf("no small disk can be made here: %v: %s", err, output)
	}
	settings := onLoopback(harness.Settings{"BROWSER_USER_DATA_DIR": disk, "BROWSER_SANDBOX": "false"})
	command := harness.Command(t, settings, "serve")
	command.Path, command.Args = trial.Path, append(onSmallDisk, command.Args...)
	v := visit(t, harness.Launch(t, settings, command), "default")
	v.goTo(members.URL + "/account").Lacks("disk")

	filler := fmt.Sprintf("/proc/%d/root%s/filler", v.Process.Pid, disk)
	if err := os.WriteFile(filler, make([]byte, 41<<20), 0o600); err == nil {
		t.Fatal("the disk did not fill")
	}
	v.goTo(members.URL+"/sign-in?user=ann").Has("Welcome", "profile is full", "Free some space")
	v.do("browser_set_cookie", harness.Args{"name": "given", "value": "1", "url": members.URL}).Has("profile is full")
	harness.Eventually(t, "the log's warning", func() bool { return strings.Contains(v.Output(), "what sites store may be lost") })
	v.in("private").goTo(members.URL + "/account").Lacks("disk")
	v.do("browser_close", nil)

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	v.goTo(members.URL+"/account").Has("visit ann, remembered ann", "tab t1").Lacks("disk")
	// The reserve must not bring them back over later ones.
	v.goTo(members.URL + "/sign-in?user=bob")
	v.do("browser_close", nil)
	v.goTo(members.URL + "/account").Has(signedInAs("bob"))
	v.do("browser_get_cookies", nil).Has("given=1")
}

func TestWhatIsTypedStaysOutOfTheProfile(t *testing.T) {
	// These are an earlier release's preferences, which left autofill on, and one of the user's own.
	profile, members := t.TempDir(), startMembersSite(t)
	preferences := filepath.Join(profile, "Default", "Preferences")
	if err := os.MkdirAll(filepath.Join(profile, "Default", "Sessions"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(preferences, []byte(`{"credentials_enable_service": false, "intl": {"accept_languages": "cy", "selected_languages": "cy"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	v := visit(t, harness.Start(t, onLoopback(harness.Settings{"BROWSER_USER_DATA_DIR": profile})), "default")
	v.goTo(members.URL + "/sign-in?user=ann")
	form := members.Page(`<form method=post action=/account><input name=nickname autofocus><input name=password type=password><textarea name=notes></textarea><button>Go</button></form>`)
	tab, enter := harness.Args{"type": "keydown", "key": "Tab", "key_code": 9}, harness.Args{"type": "keydown", "key": "Enter", "key_code": 13}
	typed := func(text string) harness.Args { return harness.Args{"type": "text", "text": "zqtyped" + text} }
	v.goTo(form)
	v.click("[name=nickname]")
	v.do("browser_input", harness.Args{"events": []any{typed("name"), tab, typed("password"), tab, typed("notes"), tab, enter}})
	v.do("browser_wait_for_text", harness.Args{"text": signedInAs("ann")})
	v.Stop()
	if found := filesHolding(profile, "zqtyped"); len(found) > 0 {
		t.Errorf("what was typed is in %v", found)
	}

	v.Server = harness.Start(t, v.Settings)
	v.goTo(members.URL + "/account").Has(signedInAs("ann"))
	v.do("browser_evaluate", harness.Args{"expression": "navigator.language"}).Has("cy")
}

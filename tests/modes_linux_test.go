package tests

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

// startXvfb starts a display that needs no screen, and returns its name.
func startXvfb(t *testing.T) string {
	t.Helper()
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp")
	output, err := xvfb.StdoutPipe()
	if err == nil {
		err = xvfb.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = xvfb.Process.Signal(os.Interrupt)
		_ = xvfb.Wait()
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return ":" + strings.TrimSpace(number)
}

// startWith starts a server with more variables in its environment.
func startWith(t *testing.T, settings harness.Settings, variables ...string) *harness.Server {
	t.Helper()
	command := harness.Command(t, settings, "serve")
	command.Env = append(command.Env, variables...)
	return harness.Launch(t, settings, command)
}

func TestTheDefaultSessionCanHaveAWindow(t *testing.T) {
	settings, members := onLoopback(harness.Settings{"BROWSER_HEADLESS": "false"}), startMembersSite(t)
	startWith(t, settings, "DISPLAY=", "WAYLAND_DISPLAY=").Fails("browser_navigate", harness.Args{"url": members.URL}, "browser_crashed", "SPYGLASS_BROWSER_HEADLESS")

	server := startWith(t, settings, "DISPLAY="+startXvfb(t), "WAYLAND_DISPLAY=")
	page := members.Page(`<p>Screen <script>document.write(screen.width, " ", navigator.userAgent, " ", navigator.webdriver)</script>
		<a href="/sign-in?user=ann" target="_blank">Sign in</a>`)
	visit(t, server, "private").goTo(page).Has("Screen 1920")
	v := visit(t, server, "default")
	v.goTo(page).Has("Screen 1600", "false").Lacks("Headless")
	v.click("a").Has("Welcome", "t2")
	if shot := v.do("browser_screenshot", nil); len(shot.Data) == 0 {
		t.Error("the screenshot is empty")
	}
	for _, tab := range []string{"t1", "t2"} {
		v.do("browser_tab_close", harness.Args{"tab": tab})
	}
	v.goTo(members.URL + "/account").Has(signedInAs("ann")).Lacks("reset")
	v.do("browser_close", nil)
	v.goTo(members.URL + "/account").Has(signedInAs("ann"))
	if open := v.tabCount(); open != 1 {
		t.Errorf("%d tabs are open", open)
	}
	harness.Lacks(t, server.Output(), "is blocked")
}

func TestAMissingBrowserIsExplained(t *testing.T) {
	server := harness.Start(t, harness.Settings{"BROWSER_EXECUTABLE": filepath.Join(t.TempDir(), "chromium")})
	server.Fails("browser_navigate", harness.Args{"url": "about:blank"}, "browser_missing", "SPYGLASS_BROWSER_EXECUTABLE can't be run")
	server.Fails("browser_doctor", nil, "browser_missing")
	server.Call("browser_session_list", nil).Lacks("doctor")
}

func TestWithNoBrowserOnThePathOnlyChromesOwnFolderIsLeft(t *testing.T) {
	const chrome = "/opt/google/chrome/chrome"
	server := startWith(t, harness.Settings{"BROWSER_EXECUTABLE": ""}, "PATH="+t.TempDir())
	if _, err := exec.LookPath(chrome); err == nil {
		server.Call("browser_doctor", nil).Has("works, at " + chrome)
	} else {
		server.Fails("browser_doctor", nil, "browser_missing", "Install", "SPYGLASS_BROWSER_EXECUTABLE")
	}
}

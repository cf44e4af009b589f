package tests

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mafredri/cdp/devtool"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// startOwnBrowser starts a browser as a person would for connect mode, with one tab, and returns its address.
func startOwnBrowser(t *testing.T, page string) (address string, stop func()) {
	t.Helper()
	profile, err := os.MkdirTemp("", "own-browser") //nolint:usetesting // Its helpers outlive it for a moment, which would fail TempDir's removal.
	if err != nil {
		t.Fatal(err)
	}
	browser := exec.Command(installedBrowser(t), "--headless", "--no-sandbox", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server", page)
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = browser.Process.Kill()
		_ = browser.Wait()
		_ = os.RemoveAll(profile)
	}
	t.Cleanup(stop)
	harness.Eventually(t, "the browser's port", func() bool {
		written, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, found := strings.Cut(string(written), "\n")
		address = "http://127.0.0.1:" + port
		return found
	})
	return address, stop
}

func pagesOpenIn(t *testing.T, browser string) (urls []string) {
	t.Helper()
	targets, err := devtool.New(browser).List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		if target.Type == devtool.Page {
			urls = append(urls, target.URL)
		}
	}
	slices.Sort(urls)
	return urls
}

func TestConnectModeBorrowsABrowser(t *testing.T) {
	members := startMembersSite(t)
	redirecting(members)
	theirs := members.URL + "/sign-in?user=owner"
	browser, stopBrowser := startOwnBrowser(t, theirs)
	harness.Eventually(t, "the owner's tab", func() bool { return slices.Contains(pagesOpenIn(t, browser), theirs) })
	settings := onLoopback(harness.Settings{"BROWSER_MODE": "connect", "BROWSER_URL": browser, "ALLOWED_DOMAINS": "127.0.0.1"})
	server := harness.Start(t, settings)

	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		v.goTo(members.URL + "/account").Has(signedInAs(map[string]string{"default": "owner", "private": "nobody"}[v.session]))
		v.do("browser_tab_list", nil).Lacks("sign-in")
		closed := startBystander(t)
		v.triesToLeave(members, closed.forbidden)
		v.goTo(members.Page("<p>Probes"))
		for _, kind := range []string{"image", "frame", "fetch", "worker"} {
			v.request(kind, closed.forbidden)
		}
		if len(closed.asked) > 0 {
			t.Errorf("the forbidden server was asked for %s", <-closed.asked)
		}
	})

	// The policy applies to Spyglass's tabs, and not to those of the browser's owner.
	elsewhere := startBystander(t)
	if _, err := devtool.New(browser).CreateURL(t.Context(), elsewhere.forbidden+"/"); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the owner's new tab to load", func() bool { return len(elsewhere.asked) > 0 })
	server.Call("browser_tab_list", nil).Lacks(elsewhere.forbidden)
	server.Stop()
	harness.Eventually(t, "only the owner's tabs to be left", func() bool {
		return slices.Equal(pagesOpenIn(t, browser), []string{theirs, elsewhere.forbidden + "/"})
	})

	version, err := devtool.New(browser).Version(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	v := visit(t, harness.Start(t, alsoSet(settings, "BROWSER_URL", version.WebSocketDebuggerURL)), "default")
	v.goTo(members.URL + "/account").Has(signedInAs("owner"))
	stopBrowser()
	harness.Eventually(t, "the tabs to go", func() bool { return v.tabCount() == 0 })
	v.fails("browser_navigate", harness.Args{"url": theirs}, "browser_missing", "SPYGLASS_BROWSER_URL")
}

func TestLaunchModeRunsExactlyItsExecutable(t *testing.T) {
	launching := func(executable string) harness.Settings {
		return onLoopback(harness.Settings{"BROWSER_MODE": "launch", "BROWSER_EXECUTABLE": executable})
	}
	blank := harness.Args{"url": "about:blank"}
	harness.Start(t, launching(installedBrowser(t))).Call("browser_doctor", nil).Has("Chrome/", "works", installedBrowser(t))
	failsWith(t, harness.Run(t, launching(""), "serve"), 2, "SPYGLASS_BROWSER_EXECUTABLE")
	harness.Start(t, launching(filepath.Join(t.TempDir(), "absent"))).Fails("browser_navigate", blank, "browser_missing", "SPYGLASS_BROWSER_EXECUTABLE")
	harness.Start(t, launching(harness.Binary(t))).Fails("browser_navigate", blank, "browser_crashed", "stopped as it started", "SPYGLASS_BROWSER_EXECUTABLE")
}

func TestDisabledModeKeepsTheWebTools(t *testing.T) {
	server := harness.Start(t, onLoopback(harness.Settings{"BROWSER_MODE": "disabled"}))
	tools := strings.Join(server.MCP(harness.Revision2026, "").ToolNames(), " ")
	harness.Contains(t, tools, "fetch_url", "web_search")
	harness.Lacks(t, tools, "browser_", "render_page")
	harness.Contains(t, server.HTTP(http.MethodPost, "/v1/sessions/default/navigate", `{"url": "about:blank"}`, "Content-Type: application/json").Body,
		"browser_disabled", "SPYGLASS_BROWSER_MODE")
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "text/plain", "No browser needed"))).Has("No browser needed")
}

func TestWithoutEvalNoCallerRunsPageJavaScript(t *testing.T) {
	const setting = "SPYGLASS_ALLOW_EVAL"
	server, web := harness.Start(t, onLoopback(harness.Settings{"ALLOW_EVAL": "false"})), site.Start(t)
	page := web.Page("<title>Untouched</title>")
	server.Call("browser_navigate", harness.Args{"url": page})
	harness.Lacks(t, strings.Join(server.MCP(harness.Revision2026, "").ToolNames(), " "), "browser_evaluate")

	change := harness.Args{"expression": `document.title = "Changed"`}
	harness.Contains(t, server.HTTP(http.MethodPost, "/v1/sessions/default/evaluate", `{"expression": "1"}`, "Content-Type: application/json").Body, "forbidden", setting)
	server.Fails("browser_batch", harness.Args{"steps": []any{harness.Args{"tool": "browser_evaluate", "arguments": change}}}, "forbidden", setting)
	server.Fails("script_trial", trial(fmt.Sprintf(`await browser.goto(%q); return browser.evaluate("1")`, page)), "script_failed", "browser.evaluate", setting)
	server.Fails("browser_navigate", harness.Args{"url": `javascript:document.title = "Changed"`}, "blocked")
	server.Fails("browser_navigate", harness.Args{"url": `data:text/html,<script>document.title = "Changed"</script>`}, "blocked")
	server.Call("browser_snapshot", nil).Has("Untouched")
}

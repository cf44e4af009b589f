package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/browser/chromium"
	"spyglass/tests/harness"
)

func installedBrowser(t *testing.T) string {
	t.Helper()
	path, err := chromium.Find(os.Getenv("SPYGLASS_BROWSER_EXECUTABLE"))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStorageStateTravelsToAndFromPlaywright(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server, members := harness.Start(t, onLoopback(harness.Settings{"ALLOWED_FILE_ROOTS": folder})), startMembersSite(t)
	playwright := func(t *testing.T, action, file, path string) string {
		t.Helper()
		return printed(t, harness.Finish(t, exec.Command("node", "playwright/state.js", installedBrowser(t), action, filepath.Join(folder, file), members.URL+path)))
	}
	playwright(t, "save", "theirs.json", "/sign-in?user=ann")
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		v.do("browser_set_storage_state", harness.Args{"path": "theirs.json"}).Has("cookies: 2, origins: 1")
		v.goTo(members.URL+"/account").Has(signedInAs("ann"), "tab t1").Lacks("!")

		v.goTo(members.URL + "/sign-in?user=" + v.session)
		v.goTo(members.Other + "/account")
		v.do("browser_storage_state", harness.Args{"path": "ours.json"}).Has("cookies: 2, origins: 1")
		harness.Contains(t, playwright(t, "load", "ours.json", "/account"), signedInAs(v.session))
		v.do("browser_snapshot", nil).Has(members.Other, signedInAs("nobody")).Lacks("!")
	})
}

func TestCookiesAndStorage(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	account := members.URL + "/account"
	good := harness.Args{"name": "visit", "value": "ann", "domain": "127.0.0.1", "path": "/"}
	token := harness.Args{"origin": members.URL, "localStorage": []any{harness.Args{"name": "token", "value": "ann"}}}
	scenario := func(name string, test func(*testing.T, visitor)) {
		t.Run(name, func(t *testing.T) { test(t, visit(t, server, name)) })
	}

	scenario("cookies", func(_ *testing.T, v visitor) {
		v.do("browser_set_cookie", harness.Args{"name": "visit", "value": "ann", "url": account, "http_only": true})
		v.do("browser_set_cookie", harness.Args{"name": "wide", "value": "1", "domain": ".Shop.example", "secure": true, "same_site": "None"})
		v.do("browser_set_cookie", harness.Args{"name": "__Host-id", "value": "2", "url": "https://www.shop.example"})
		v.goTo(account).Has("visit ann")
		v.do("browser_get_cookies", harness.Args{"url": account}).Has("visit=ann").Lacks("wide")
		v.do("browser_get_cookies", harness.Args{"url": "https://WWW.shop.example/a"}).Has("wide=1", "__Host-id=2").Lacks("visit")
		v.do("browser_get_cookies", harness.Args{"url": "http://www.shop.example/a"}).Has("no cookies")
		v.do("browser_clear_cookies", harness.Args{"domain": "hop.example"}).Has("deleted: 0")
		v.do("browser_clear_cookies", harness.Args{"domain": "shop.example"}).Has("deleted: 2")
		v.do("browser_get_cookies", nil).Has("visit=ann").Lacks("shop.example")
		v.do("browser_clear_cookies", nil).Has("deleted: 1")
		v.goTo(account).Has("visit nobody")
	})
	scenario("partitioned", func(_ *testing.T, v visitor) {
		v.goTo(strings.Replace(members.Page(`<script>document.cookie = "chip=1; Secure; Partitioned; Path=/"</script>`), members.URL, members.Other, 1))
		state := v.do("browser_storage_state", nil).Has("partitionKey").Field("state")
		v.do("browser_clear_cookies", harness.Args{"domain": "localhost"}).Has("deleted: 1")
		v.do("browser_get_cookies", nil).Has("no cookies")
		v.do("browser_set_storage_state", harness.Args{"state": state})
		v.do("browser_evaluate", harness.Args{"expression": "document.cookie"}).Has("chip=1")
	})
	scenario("firefox", func(_ *testing.T, v visitor) {
		// This is how Playwright's Firefox and WebKit write a cookie that names no SameSite.
		cookie := harness.Args{"name": "visit", "value": "ann", "domain": "127.0.0.1", "path": "/", "expires": -1, "secure": false, "sameSite": "None"}
		v.do("browser_set_storage_state", harness.Args{"state": harness.Args{"cookies": []any{cookie}}})
		v.goTo(account).Has("visit ann")
	})
	scenario("storage", func(_ *testing.T, v visitor) {
		v.goTo(account)
		use := func(area, action string, more ...string) harness.Reply {
			args := harness.Args{"area": area, "action": action}
			for i, value := range more {
				args[[]string{"key", "value"}[i]] = value
			}
			return v.do("browser_storage", args)
		}
		use("local", "set", "token", "ann")
		use("session", "set", "length", `"); '`)
		v.goTo(account).Has("token ann")
		use("session", "get").Has("length", "); '").Lacks("token")
		use("local", "remove", "token").Has("Removed")
		use("local", "get", "token").Has("no such item")
		use("session", "clear").Has("Removed")
		use("session", "get").Has("no such item")
		v.fails("browser_storage", harness.Args{"area": "local", "action": "set", "key": "a"}, "invalid_argument", "value")
	})
	scenario("refusals", func(_ *testing.T, v visitor) {
		for cause, cookie := range map[string]harness.Args{
			"semicolon":  {"name": "a", "value": "b; Secure", "url": account},
			"4096":       {"name": "a", "value": strings.Repeat("b", 5000), "url": account},
			"domain":     {"name": "a", "value": "b"},
			"path":       {"name": "a", "value": "b", "url": account, "path": "x"},
			"be secure":  {"name": "a", "value": "b", "url": account, "same_site": "None"},
			"__Host-":    {"name": "__Host-a", "value": "b", "url": "https://shop.example", "path": "/x"},
			"whole addr": {"name": "a", "value": "b", "url": "shop.example"},
		} {
			v.fails("browser_set_cookie", cookie, "invalid_argument", cause)
		}
		withCookie := func(bad harness.Args) harness.Args {
			return harness.Args{"cookies": []any{good, bad}, "origins": []any{token}}
		}
		withOrigin := func(origin, value string) harness.Args {
			bad := harness.Args{"origin": origin, "localStorage": []any{harness.Args{"name": "a", "value": value}}}
			return harness.Args{"cookies": []any{good}, "origins": []any{token, bad}}
		}
		for cause, state := range map[string]harness.Args{
			"neither":       {"cookie": []any{good}},
			"cookies":       {"cookies": "visit=ann", "origins": []any{token}},
			"domain":        withCookie(harness.Args{"name": "a", "value": "b"}),
			"sameSite":      withCookie(harness.Args{"name": "a", "value": "b", "domain": "shop.example", "sameSite": "sometimes"}),
			"refuses":       withCookie(harness.Args{"name": " a", "value": "b", "domain": "shop.example"}),
			"not an origin": withOrigin("file:///", "b"),
			"127.0.0.1:999": withOrigin("http://127.0.0.1:99999", "b"),
		} {
			v.fails("browser_set_storage_state", harness.Args{"state": state}, "invalid_argument", "Nothing was set", cause)
		}
		v.fails("browser_set_storage_state", harness.Args{"path": "../spyglass.db"}, "blocked", "SPYGLASS_ALLOWED_FILE_ROOTS")
		v.goTo(account).Has(signedInAs("nobody"))
	})
}

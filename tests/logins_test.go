package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

func storedLogin(t *testing.T, server *harness.Server, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(server.DataDir, "logins", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// withLogin starts a session signed in.
func withLogin(t *testing.T, server *harness.Server, session, login string) visitor {
	t.Helper()
	v := visit(t, server, session)
	v.do("browser_set_storage_state", harness.Args{"login": login})
	return v
}

func TestSavedLogins(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, onLoopback(harness.Settings{"LOG_LEVEL": "debug"}))
	folder := filepath.Join(server.DataDir, "logins")
	scenario := func(name string, test func(*testing.T, *harness.Server, *portal)) {
		t.Run(name, func(t *testing.T) {
			server := server.For(t)
			test(t, server, startPortal(t))
			server.Call("browser_close_all", nil)
		})
	}

	scenario("save, use, list and delete", func(t *testing.T, server *harness.Server, p *portal) {
		const stored, short = "stored-0123456789-abcdef", "plain words"
		server.Call("login_list", nil).Has("no saved logins")
		v := visit(t, server, "default")
		v.goTo(strings.Replace(p.Page(`<script>document.cookie = "stranger=1; Path=/"; localStorage.stranger = 1</script>`), p.URL, p.Other, 1))
		v.goTo(p.Page(fmt.Sprintf(`<script>localStorage.token = %q; localStorage.other = %q</script>`, stored, short)))
		p.signIn(v, "ann")
		token := p.latestToken()
		v.do("login_save", harness.Args{"name": "ann"}).Has("Saved the login ann", "127.0.0.1 (cookies: 1, origins: 1)").Lacks(token, stored, "!")
		harness.Lacks(t, storedLogin(t, server, "ann"), "stranger")
		if info, _ := os.Stat(filepath.Join(folder, "ann.json")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("its mode is %v", info.Mode())
		}
		server.Call("login_list", nil).Has("ann: 127.0.0.1").Lacks(token, stored, short)

		fresh := withLogin(t, server, "fresh", "ann")
		fresh.goTo(p.URL + "/desk").Has("Desk of ann").Lacks("!")
		fresh.do("browser_evaluate", harness.Args{"expression": "localStorage.token.length + localStorage.token"}).Has("24(hidden)")
		fresh.do("browser_get_cookies", nil).Lacks(token)

		server.Call("login_delete", harness.Args{"name": "ann"})
		server.Call("login_list", nil).Has("no saved logins")
		harness.Lacks(t, server.Output(), token, stored, short)
	})

	scenario("refusals", func(t *testing.T, server *harness.Server, p *portal) {
		p.saveLogin(t, server, "bob")
		before := storedLogin(t, server, "bob")
		v := visit(t, server, "empty")
		v.fails("login_save", harness.Args{"name": "bob"}, "not_found", "Nothing was saved", "empty")
		v.goTo("about:blank")
		v.fails("login_save", harness.Args{"name": "bob"}, "invalid_argument", "Nothing was saved", "domains")
		v.goTo(p.URL + "/about")
		v.fails("login_save", harness.Args{"name": "bob"}, "no_effect", "Nothing was saved", "127.0.0.1")
		v.goTo(p.Page(`<script>document.cookie = "anonymous=1"</script>` + portalSignIn))
		v.fails("login_save", harness.Args{"name": "bob"}, "conflict", "Nothing was saved", "asks to sign in")
		p.signIn(v, "eve")
		v.fails("login_save", harness.Args{"name": "bob", "domains": []string{"shop.example"}}, "no_effect", "it has cookies for 127.0.0.1")
		v.fails("login_save", harness.Args{"name": "bob", "domains": []string{p.URL}}, "invalid_argument", "not a domain")
		for _, name := range []string{"../bob", "Bob", ".lock"} {
			v.fails("login_save", harness.Args{"name": name}, "invalid_argument", "login's name")
			v.fails("browser_set_storage_state", harness.Args{"login": name}, "invalid_argument", "login's name")
		}
		v.in("never").fails("browser_set_storage_state", harness.Args{"login": "nobody"}, "not_found", `"nobody"`, "login_list")
		v.in("default").fails("browser_set_storage_state", harness.Args{"login": "bob"}, "invalid_argument", "private session")
		v.fails("browser_set_storage_state", harness.Args{"login": "bob", "path": "a.json"}, "invalid_argument", "either")
		server.Fails("login_delete", harness.Args{"name": "nobody"}, "not_found", `"nobody"`)
		harness.Lacks(t, server.HTTP("GET", "/v1/sessions", "").Body, "never")
		if storedLogin(t, server, "bob") != before {
			t.Error("a refused call changed the login")
		}

		if err := os.WriteFile(filepath.Join(folder, "torn.json"), []byte(`{"cookies": [{"name": "sid", "value": torn-value`), 0o600); err != nil {
			t.Fatal(err)
		}
		server.Call("login_list", nil).Has("bob: 127.0.0.1", `login "torn" can't be used`).Lacks("torn-value")
		v.fails("browser_set_storage_state", harness.Args{"login": "torn"}, "unreadable", `"torn"`)
		server.Call("login_delete", harness.Args{"name": "torn"})
	})

	scenario("Playwright reads and writes the files", func(t *testing.T, server *harness.Server, p *portal) {
		members := startMembersSite(t)
		playwright := func(action, name, url string) string {
			return printed(t, harness.Finish(t, exec.Command("node", "playwright/state.js", installedBrowser(t), action, filepath.Join(folder, name+".json"), url)))
		}
		p.saveLogin(t, server, "cat")
		harness.Contains(t, playwright("load", "cat", p.URL+"/desk"), "Desk of cat")

		playwright("save", "dropped", members.URL+"/sign-in?user=dan")
		server.Call("login_list", nil).Has("dropped: 127.0.0.1 (cookies: 2, origins: 1)")
		v := withLogin(t, server, "dropped", "dropped")
		v.goTo(members.URL + "/account").Has(signedInAs("dan"))
		v.goTo(members.URL + "/sign-in?user=renewed")
		v.do("login_refresh", nil).Has(": 2.")
		withLogin(t, server, "again", "dropped").goTo(members.URL + "/account").Has("visit renewed, remembered renewed, token dan")
	})

	scenario("sessions that overlap", func(t *testing.T, server *harness.Server, p *portal) {
		p.saveLogin(t, server, "fay")
		early, late, idle := withLogin(t, server, "early", "fay"), withLogin(t, server, "late", "fay"), withLogin(t, server, "idle", "fay")
		early.goTo(p.URL + "/rotate")
		older := p.latestToken()
		early.goTo(p.URL + "/prefer?theme=dark")
		late.goTo(p.URL + "/rotate")
		idle.goTo(p.URL + "/desk")
		idle.goTo(strings.Replace(p.Page(`<script>document.cookie = "stranger=1"</script>`), p.URL, p.Other, 1))
		late.do("login_refresh", nil).Has(": 1.")
		early.do("login_refresh", nil).Has(": 1.")
		idle.do("login_refresh", nil).Has(": 0.")
		harness.Contains(t, storedLogin(t, server, "fay"), p.latestToken(), "dark")
		harness.Lacks(t, storedLogin(t, server, "fay"), older, "stranger")

		p.saveLogin(t, server, "fay")
		saved := storedLogin(t, server, "fay")
		late.goTo(p.URL + "/rotate")
		late.do("login_refresh", nil).Has(": 0.")
		if storedLogin(t, server, "fay") != saved {
			t.Error("an older session changed a newer save")
		}
		last := withLogin(t, server, "last", "fay")
		last.goTo(p.URL + "/rotate")
		server.Call("login_delete", harness.Args{"name": "fay"})
		last.do("login_refresh", nil).Has(": 0.")
		server.Call("login_list", nil).Lacks("fay")
	})

	scenario("signing out", func(t *testing.T, server *harness.Server, p *portal) {
		p.saveLogin(t, server, "gus")
		saved := storedLogin(t, server, "gus")
		v := withLogin(t, server, "leaving", "gus")
		v.goTo(p.URL + "/desk")
		v.do("browser_click", harness.Args{"selector": "text=Sign out"}).Has("Welcome").Lacks("expired")
		p.signIn(v, "somebody")
		v.do("login_refresh", nil).Has("signed out", "login_save").Lacks("expired")
		if storedLogin(t, server, "gus") != saved {
			t.Error("a session that signed out changed the login")
		}
	})

	scenario("expiry", func(t *testing.T, server *harness.Server, p *portal) {
		p.saveLogin(t, server, "hal")
		p.expire()
		v := withLogin(t, server, "stale", "hal")
		v.goTo(p.URL+"/desk").Has(`! The login "hal" has probably expired`, "login_save")
		v.do("browser_click", harness.Args{"selector": "text=About"})
		v.do("login_refresh", nil).Has("probably expired", p.URL+"/enter.")
		p.signIn(v, "hal")
		v.do("login_refresh", nil).Has(": 1.")
		withLogin(t, server, "renewed", "hal").goTo(p.URL + "/desk").Has("Desk of hal")
	})

	scenario("which pages ask to sign in", func(t *testing.T, server *harness.Server, p *portal) {
		p.saveLogin(t, server, "ida")
		for page, asks := range map[string]bool{
			`<title>Sign in - Accounts</title><input type=email><button>Next</button>`:                                  true,
			`<h1>Log in</h1><button>Log in with your company</button>`:                                                  true,
			`<p>Your session has expired.</p>`:                                                                          true,
			`<form><input autocomplete=username><input type=password autocomplete=current-password><button>Влез</form>`: true,
			`<h1>Database</h1><form><input name=user><input type=password><button>Save</button></form>`:                 false,
			`<h1>Your login</h1><form><input type=password><input type=password><button>Change</button></form>`:         false,
			`<h1>Login history</h1><input name=user><a href=/logout>Log out</a>`:                                        false,
			`<h1>News</h1><form hidden><input type=password><button>Sign in</button></form>`:                            false,
		} {
			v := withLogin(t, server, "judging", "ida")
			if reply := v.goTo(p.Page(page)); strings.Contains(reply.Text, "probably expired") != asks {
				t.Errorf("%s: want %t, got:\n%s", page, asks, reply.Text)
			}
			v.do("browser_close", nil)
		}
	})
}

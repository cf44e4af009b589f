package tests

import (
	"testing"

	"spyglass/tests/harness"
)

func TestAScriptRunsWithASavedLogin(t *testing.T) {
	t.Parallel()
	server, p := startForScripts(t), startPortal(t)
	p.saveLogin(t, server, "ann")
	visiting := func(path, then, login string) harness.Args {
		args := trial("await browser.goto('" + p.URL + path + "');\n" + then)
		args["login"] = login
		return args
	}
	const heading = "return browser.text('h1');"

	wantScriptOutput(t, server.Call("script_trial", visiting("/desk", heading, "ann")), `"Desk of ann"`)
	server.Call("script_trial", visiting("/desk", "return browser.url();", "")).Has("/enter")
	server.Call("script_save", harness.Args{"name": "desk", "source": visiting("/desk", heading, "")["source"]})
	harness.Contains(t, harness.Run(t, server.Settings, "script", "run", "desk", "--login", "ann").Stdout, "Desk of ann")

	token := p.latestToken()
	server.Call("script_trial", visiting("/desk", "const [{ id }] = await browser.requests(); return browser.requests({ id });", "ann")).Has("Desk of ann").Lacks(token)
	server.Fails("script_trial", visiting("/desk", "await browser.click('#absent', { timeout_ms: 50 });", "ann"), "script_failed", "Correct the selector")
	server.Fails("script_trial", trial("await browser.call('browser_set_storage_state', { login: 'ann' });"), "script_failed", "forbidden")
	server.Fails("script_run", harness.Args{"name": "desk", "login": "nobody"}, "not_found", `"nobody"`)
	server.Call("script_get", harness.Args{"name": "desk"}).Has("Runs: 1.")

	server.Fails("script_trial", visiting("/rotate", "throw new Error('no');", "ann"), "script_failed")
	harness.Contains(t, storedLogin(t, server, "ann"), token)
	server.Call("script_trial", visiting("/rotate", "", "ann"))
	harness.Contains(t, storedLogin(t, server, "ann"), p.latestToken())

	p.expire()
	for _, then := range []string{"return browser.text();", "await browser.click('text=Sign out', { timeout_ms: 50 });"} {
		if failed := server.Fails("script_trial", visiting("/desk", then, "ann"), "script_failed", "probably expired", "login_save").Script; !failed.LoginExpired {
			t.Errorf("got %+v", failed)
		}
	}
	server.Call("script_trial", harness.Args{"source": "function run() {}", "login": "ann"})
	server.Call("browser_session_list", nil).Lacks("script-")
}

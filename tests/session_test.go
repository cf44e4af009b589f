package tests

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// onLoopback lets the browser reach this machine, under several names, and nothing else.
func onLoopback(more harness.Settings) harness.Settings {
	settings := harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,*.localhost", "ACTION_TIMEOUT_MS": "30000"}
	maps.Copy(settings, more)
	return settings
}

// startMembersSite signs ?user= in at /sign-in, with a cookie that has no expiry, one that has, and local storage. /account shows all three.
func startMembersSite(t *testing.T) *site.Site {
	t.Helper()
	members := site.Start(t)
	members.HandleFunc("/sign-in", func(w http.ResponseWriter, r *http.Request) {
		user := r.FormValue("user")
		w.Header().Add("Set-Cookie", "visit="+user+"; HttpOnly; SameSite=Strict")
		w.Header().Add("Set-Cookie", "remembered="+user+"; Max-Age=3600")
		fmt.Fprintf(w, `<!doctype html><p>Welcome<script>localStorage.token = %q</script>`, user)
	})
	members.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		cookie := func(name string) string {
			if c, err := r.Cookie(name); err == nil {
				return html.EscapeString(c.Value)
			}
			return "nobody"
		}
		fmt.Fprintf(w, `<!doctype html><p>visit %s, remembered %s, token <script>document.write(localStorage.token ?? "nobody")</script>`, cookie("visit"), cookie("remembered"))
	})
	return members
}

func signedInAs(user string) string {
	return fmt.Sprintf("visit %s, remembered %[1]s, token %[1]s", user)
}

func TestSessionsShareNothing(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	visitors := []visitor{visit(t, server, "default"), visit(t, server, "ann"), visit(t, server, "bob")}
	for _, v := range visitors {
		v.goTo(members.URL + "/account").Has(signedInAs("nobody"))
		v.goTo(members.URL + "/sign-in?user=" + v.session)
	}
	visitors[1].do("browser_tab_new", harness.Args{"url": members.Page("<title>Ann's diary</title>")})
	visitors[2].do("browser_tab_list", nil).Lacks("diary", "user=ann")
	for _, v := range visitors {
		v.goTo(members.URL + "/account").Has(signedInAs(v.session))
	}

	visitors[0].do("browser_tab_close", harness.Args{"tab": "t1"})
	visitors[0].goTo(members.URL+"/account").Has(signedInAs("default"), "tab t2").Lacks("!")

	server.Call("browser_close_all", nil).Has("ann", "bob", "default")
	visitors[0].goTo(members.URL + "/account").Has(signedInAs("default"))
	visitors[1].goTo(members.URL + "/account").Has(signedInAs("nobody"))
}

func TestSessionsAndTabsAreBounded(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(harness.Settings{"MAX_SESSIONS": "1", "MAX_TABS": "2"})), startMembersSite(t)
	ann, bob := visit(t, server, "ann"), visit(t, server, "bob")
	opener := members.Page(`<button onclick="window.open('/account')">Open</button>`)
	ann.goTo(members.URL + "/sign-in?user=ann")
	bob.fails("browser_navigate", harness.Args{"url": opener}, "busy", "SPYGLASS_MAX_SESSIONS")

	ann.do("browser_tab_new", harness.Args{"url": opener})
	ann.fails("browser_tab_new", nil, "busy", "SPYGLASS_MAX_TABS")
	ann.click("button").Has("SPYGLASS_MAX_TABS")
	ann.do("browser_storage_state", nil).Has(`"token"`)
	if open := ann.tabCount(); open != 2 {
		t.Errorf("%d tabs are open", open)
	}
	ann.do("browser_close", nil)
	bob.goTo(opener)
}

func TestAProfileHasOneOwner(t *testing.T) {
	t.Parallel()
	settings, members := onLoopback(harness.Settings{"BROWSER_USER_DATA_DIR": t.TempDir()}), startMembersSite(t)
	first, second := harness.Start(t, settings), harness.Start(t, settings)
	visit(t, first, "default").goTo(members.URL + "/sign-in?user=ann")
	second.Fails("browser_navigate", harness.Args{"url": members.URL}, "profile_in_use", "SPYGLASS_BROWSER_USER_DATA_DIR")
	visit(t, second, "private").goTo(members.URL + "/account").Has(signedInAs("nobody"))
	first.Stop()
	visit(t, second, "default").goTo(members.URL + "/account").Has(signedInAs("ann"))
}

package tests

import (
	"encoding/json"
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

// surfer makes its calls in one session.
type surfer struct {
	*harness.Server
	session string
}

// inBothBrowsers runs a test in the default session and in a private one.
func inBothBrowsers(t *testing.T, server *harness.Server, test func(*testing.T, surfer)) {
	t.Helper()
	for _, session := range []string{"default", "private"} {
		t.Run(session, func(t *testing.T) { test(t, surfer{server.For(t), session}) })
	}
}

func (v surfer) with(args harness.Args) harness.Args {
	all := harness.Args{"session": v.session}
	maps.Copy(all, args)
	return all
}

func (v surfer) do(name string, args harness.Args) harness.Reply { return v.Call(name, v.with(args)) }

func (v surfer) fails(name string, args harness.Args, code string, wanted ...string) {
	v.Fails(name, v.with(args), code, wanted...)
}

func (v surfer) open(url string) harness.Reply {
	return v.do("browser_navigate", harness.Args{"url": url})
}

func (v surfer) click(selector string) harness.Reply {
	return v.do("browser_click", harness.Args{"selector": selector})
}

// evaluate decodes an expression's value.
func (v surfer) evaluate(expression string, into any) {
	reply := v.do("browser_evaluate", harness.Args{"expression": expression, "timeout_ms": harness.Patience.Milliseconds() / 2})
	reply.Decode(&struct{ Value any }{into})
}

func (v surfer) tabCount() int {
	var list struct{ Tabs []json.RawMessage }
	v.do("browser_tab_list", nil).Decode(&list)
	return len(list.Tabs)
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
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	surfers := []surfer{{server, "default"}, {server, "ann"}, {server, "bob"}}
	for _, v := range surfers {
		v.open(members.URL + "/account").Has(signedInAs("nobody"))
		v.open(members.URL + "/sign-in?user=" + v.session)
	}
	surfers[1].do("browser_tab_new", harness.Args{"url": members.Page("<title>Ann's diary</title>")})
	surfers[2].do("browser_tab_list", nil).Lacks("diary", "user=ann")
	for _, v := range surfers {
		v.open(members.URL + "/account").Has(signedInAs(v.session))
	}

	surfers[0].do("browser_tab_close", harness.Args{"tab": "t1"})
	surfers[0].open(members.URL+"/account").Has(signedInAs("default"), "tab t2").Lacks("!")

	server.Call("browser_close_all", nil).Has("ann", "bob", "default")
	surfers[0].open(members.URL + "/account").Has(signedInAs("default"))
	surfers[1].open(members.URL + "/account").Has(signedInAs("nobody"))
}

func TestSessionsAndTabsAreBounded(t *testing.T) {
	server, members := harness.Start(t, onLoopback(harness.Settings{"MAX_SESSIONS": "1", "MAX_TABS": "2"})), startMembersSite(t)
	ann, bob := surfer{server, "ann"}, surfer{server, "bob"}
	opener := members.Page(`<button onclick="window.open('/account')">Open</button>`)
	ann.open(members.URL + "/sign-in?user=ann")
	bob.fails("browser_navigate", harness.Args{"url": opener}, "busy", "SPYGLASS_MAX_SESSIONS")

	ann.do("browser_tab_new", harness.Args{"url": opener})
	ann.fails("browser_tab_new", nil, "busy", "SPYGLASS_MAX_TABS")
	ann.click("button").Has("SPYGLASS_MAX_TABS")
	ann.do("browser_storage_state", nil).Has(`"token"`)
	if open := ann.tabCount(); open != 2 {
		t.Errorf("%d tabs are open", open)
	}
	ann.do("browser_close", nil)
	bob.open(opener)
}

func TestAProfileHasOneOwner(t *testing.T) {
	settings, members := onLoopback(harness.Settings{"BROWSER_USER_DATA_DIR": t.TempDir()}), startMembersSite(t)
	first, second := harness.Start(t, settings), harness.Start(t, settings)
	surfer{first, "default"}.open(members.URL + "/sign-in?user=ann")
	second.Fails("browser_navigate", harness.Args{"url": members.URL}, "profile_in_use", "SPYGLASS_BROWSER_USER_DATA_DIR")
	surfer{second, "private"}.open(members.URL + "/account").Has(signedInAs("nobody"))
	first.Stop()
	surfer{second, "default"}.open(members.URL + "/account").Has(signedInAs("ann"))
}

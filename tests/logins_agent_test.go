package tests

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

// outsider is a site that no login is for. It lists the paths that it was asked for.
type outsider struct {
	url   string
	mu    sync.Mutex
	asked []string
}

func startOutsider(t *testing.T) *outsider {
	t.Helper()
	web := site.Start(t)
	o := &outsider{url: web.Other + "/out"}
	web.HandleFunc("/out/{name}", func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.asked = append(o.asked, r.PathValue("name")); r.PathValue("name") == "cdn.js" {
			fmt.Fprint(w, `document.write("The library loaded.")`)
		} else {
			fmt.Fprint(w, "<!doctype html><p>Outside")
		}
	})
	return o
}

// strays are the requests that it got, other than for the page's own script.
func (o *outsider) strays() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(o.asked, " "), "cdn.js", ""))
}

func TestSubAgentsWithALogin(t *testing.T) {
	t.Parallel()
	engine := startOutsider(t)
	rig := startAgents(t, scripted.Options{}, onLoopback(harness.Settings{"SEARCH_ENGINES": "searxng", "SEARXNG_URL": engine.url + "/search"}))
	scenario := func(name string, test func(*testing.T, *agentRig, *portal)) {
		t.Run(name, func(t *testing.T) {
			r, p := *rig, startPortal(t)
			r.t, r.Server = t, rig.For(t)
			p.saveLogin(t, r.Server, "ann")
			test(t, &r, p)
		})
	}
	goTo := func(url string) scripted.Turn { return scripted.Call("browser_navigate", "url", url) }
	ann := harness.Args{"login": "ann"}

	scenario("only a run that succeeds refreshes it", func(t *testing.T, r *agentRig, p *portal) {
		r.play("Give up", ann, goTo(p.URL+"/rotate"), scripted.Call("finish", "output", "No.", "success", false))
		harness.Lacks(t, storedLogin(t, r.Server, "ann"), p.latestToken())
		run := r.play("Read the desk", ann, goTo(p.URL+"/desk"), goTo(p.URL+"/rotate"), scripted.Finish("Done."))
		mustSucceed(t, run)
		harness.Contains(t, r.told("Read the desk", 2), "Desk of ann")
		harness.Contains(t, storedLogin(t, r.Server, "ann"), p.latestToken())
		harness.Lacks(t, r.HTTP("GET", "/v1/sessions", "").Body, run.ID)
	})

	scenario("bad input starts nothing", func(_ *testing.T, r *agentRig, _ *portal) {
		r.Fails("agent_run", harness.Args{"task": "Never begun", "login": "nobody"}, "not_found", `"nobody"`)
		r.Fails("agent_automate", harness.Args{"task": "Never begun", "login": "nobody"}, "not_found", `"nobody"`)
		r.Fails("agent_find", harness.Args{"objective": "Never begun", "login": "nobody"}, "not_found", `"nobody"`)
		r.Fails("agent_run", harness.Args{"task": "Never begun", "login": "ann", "domains": []string{"https://shop.example"}}, "invalid_argument", "not a domain")
		r.Call("agent_status", nil).Lacks("Never begun")
	})

	scenario("it stays on the login's domains", func(t *testing.T, r *agentRig, p *portal) {
		out := startOutsider(t)
		p.Handle("/away", http.RedirectHandler(out.url+"/redirect", http.StatusFound))
		page := p.Page(strings.ReplaceAll(`<script src="OUT/cdn.js"></script><iframe src="OUT/frame"></iframe><a href="OUT/link">Link</a>
			<a href="OUT/tab" target=_blank>Tab</a><button onclick="window.open('OUT/popup')">Popup</button><form method=post action="OUT/form"><button>Send</button></form>`, "OUT", out.url))
		moving := p.Page(`<script>location = "` + out.url + `/moved"</script>`)
		turns := []scripted.Turn{goTo(page)}
		var refused []int
		refuse := func(turn scripted.Turn) { turns, refused = append(turns, turn), append(refused, len(turns)+2) }
		for _, name := range []string{"Link", "Tab", "Popup", "Send"} {
			refuse(scripted.Call("browser_click", "selector", "text="+name))
			turns = append(turns, goTo(page))
		}
		refuse(scripted.Call("browser_click", "selector", "text=Link", "button", "middle"))
		turns = append(turns, goTo(page))
		refuse(scripted.Call("browser_click", "selector", "text=Send", "modifiers", []string{"Shift"}))
		turns = append(turns, goTo(page))
		for _, turn := range []scripted.Turn{
			scripted.Call("browser_evaluate", "expression", "fetch('"+out.url+"/evaluate')"),
			goTo(out.url + "/navigate"), goTo(p.URL + "/away"), goTo(moving), scripted.Call("browser_tab_new", "url", out.url+"/new"),
			scripted.Call("browser_batch", "steps", []harness.Args{{"tool": "navigate", "arguments": harness.Args{"url": out.url + "/batch"}}}),
			scripted.Call("fetch_url", "url", out.url+"/fetch"), scripted.Call("fetch_url", "url", p.URL+"/away"),
			scripted.Call("fetch_url", "url", moving, "render", "always"), scripted.Call("web_search", "query", "desk of ann"),
		} {
			refuse(turn)
		}
		mustSucceed(t, r.play("Wander", ann, append(turns, scripted.Finish("Stayed."))...))
		harness.Contains(t, r.told("Wander", 2), "The library loaded.", "localhost is blocked")
		for _, turn := range refused {
			harness.Contains(t, r.told("Wander", turn), "run stays on 127.0.0.1")
		}
		if strays := out.strays() + engine.strays(); strays != "" {
			t.Errorf("these requests left: %s", strays)
		}

		for _, more := range []string{"localhost", "*"} {
			task := "Visit " + more
			mustSucceed(t, r.play(task, harness.Args{"login": "ann", "domains": []string{more}}, goTo(p.URL+"/away"), goTo(p.URL+"/desk"), scripted.Finish("Went.")))
			harness.Contains(t, r.told(task, 2), "Outside")
			harness.Contains(t, r.told(task, 3), "Desk of ann")
		}
	})

	scenario("neither a model nor a script names one", func(t *testing.T, r *agentRig, p *portal) {
		step := []harness.Args{{"tool": "set_storage_state", "arguments": harness.Args{"login": "ann"}}}
		r.play("Help yourself", nil, scripted.Call("browser_set_storage_state", "login", "ann"), scripted.Call("login_list"),
			scripted.Call("browser_batch", "steps", step, "confirm", true), goTo(p.URL+"/desk"), scripted.Finish("No."))
		for turn, want := range map[int]string{2: "there is no tool", 3: "there is no tool", 4: "may not call", 5: "Welcome"} {
			harness.Contains(t, r.told("Help yourself", turn), want)
		}
		for _, operation := range []string{"login_list", "login_refresh", "login_save', {name: 'x'}, '", "login_check', {name: 'ann'}, '", "login_delete', {name: 'ann'}, '", "browser_set_storage_state', {login: 'ann'}, '"} {
			r.Fails("script_trial", harness.Args{"source": "function run() { return browser.call('" + operation + "') }"}, "script_failed", "may not call")
		}
	})

	scenario("an automation's trials", func(t *testing.T, r *agentRig, p *portal) {
		out := startOutsider(t)
		save := func(url string) scripted.Turn {
			return scripted.Call("script_save", "name", "desk", "source", "async function run() { await browser.goto('"+url+"'); return browser.text('h1') }")
		}
		run := r.automate("Script the desk", harness.Args{"login": "ann"},
			save(out.url+"/trial"), scripted.Call("script_test"), save(p.URL+"/desk"), scripted.Call("script_test"), scripted.Finish("Done."))
		mustSucceed(t, run)
		harness.Contains(t, r.told("Script the desk", 3), "run stays on 127.0.0.1")
		harness.Contains(t, run.Text, "Desk of ann", `"login":"ann"`)
		if strays := out.strays(); strays != "" {
			t.Errorf("these requests left: %s", strays)
		}
	})

	scenario("research", func(t *testing.T, r *agentRig, p *portal) {
		r.model.Play("Whose desk", goTo(p.URL+"/desk"), scripted.Call("cite_source", "url", p.URL+"/desk", "quote", "Three orders are waiting."),
			scripted.Call("finish", "answer", "Ann's [1].", "confidence", "high"))
		mustSucceed(t, r.call("agent_find", harness.Args{"objective": "Whose desk", "login": "ann"}))
	})

	scenario("expiry", func(t *testing.T, r *agentRig, p *portal) {
		p.expire()
		p.Handle("/company", http.RedirectHandler(startOutsider(t).url+"/start?client_id=portal", http.StatusFound))
		for _, path := range []string{"/desk", "/company"} {
			run := r.play("Open "+path, ann, goTo(p.URL+path), scripted.Finish("The desk is empty."))
			harness.Contains(t, run.Text, "ended without success", `"ann" has probably expired`, "login_save")
		}
	})

	scenario("the command", func(t *testing.T, r *agentRig, p *portal) {
		r.model.Play("Use the command", goTo(p.URL+"/desk"), scripted.Finish("Done."))
		printed(t, harness.Run(t, r.Settings, "agent", "--login", "ann", "Use the command"))
		harness.Contains(t, r.told("Use the command", 2), "Desk of ann")
	})
}

func TestTheLoginsFolder(t *testing.T) {
	t.Parallel()
	root, p := t.TempDir(), startPortal(t)
	folder := filepath.Join(root, "logins")
	settings := harness.Settings{"LOGINS_DIR": folder, "ALLOWED_FILE_ROOTS": root}
	server := harness.Start(t, onLoopback(settings))
	v := visit(t, server, "files")
	v.goTo(p.Page("<input type=file>"))
	v.fails("browser_storage_state", harness.Args{"path": "logins/planted.json"}, "blocked", "SPYGLASS_LOGINS_DIR")
	p.saveLogin(t, server, "ann")

	paths := []string{"logins/ann.json", filepath.Join(folder, "ann.json"), "other/../logins/ann.json"}
	if os.Symlink("logins", filepath.Join(root, "link")) == nil {
		paths = append(paths, "link/ann.json")
	}
	for _, path := range paths {
		v.fails("browser_upload", harness.Args{"selector": "input", "paths": []string{path}}, "blocked", "SPYGLASS_LOGINS_DIR")
		v.fails("browser_set_storage_state", harness.Args{"path": path}, "blocked", "SPYGLASS_LOGINS_DIR")
		v.fails("browser_storage_state", harness.Args{"path": path}, "blocked", "SPYGLASS_LOGINS_DIR")
	}

	// Another server shares the folder, and can't write to it. Root writes anywhere, so the lock is made one that only a reader can open.
	lock := filepath.Join(folder, ".lock")
	if err := errors.Join(os.Remove(lock), os.Mkdir(lock, 0o500), os.Chmod(folder, 0o500)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(folder, 0o700) })
	source := "async function run() { await browser.goto('" + p.URL + "/rotate'); return browser.text('h1') }"
	harness.Start(t, onLoopback(settings)).Call("script_trial", harness.Args{"source": source, "login": "ann"}).Has("Rotated", "was not refreshed", "SPYGLASS_LOGINS_DIR")
}

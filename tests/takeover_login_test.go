package tests

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mafredri/cdp/devtool"
	"github.com/mafredri/cdp/rpcc"

	"spyglass/browser/key"
	"spyglass/tests/harness"
)

const handPassword = "zq-Horse7!staple"

// ticketDesk takes tickets from those who have signed in, with its own form or through a popup of another site's.
type ticketDesk struct {
	mu      sync.Mutex
	tickets []string
}

func startTicketDesk(h *hand) *ticketDesk {
	desk, web := &ticketDesk{}, h.site
	serve := func(w http.ResponseWriter, markup string) {
		fmt.Fprint(w, "<!doctype html><title>Desk</title>", markup, h.eyes)
	}
	const form = `<form method=post><label>User <input name=user></label><label>Password <input name=password type=password></label><button>Sign in</button></form>`
	isAnn := func(r *http.Request) bool {
		return r.FormValue("user") == "ann" && r.FormValue("password") == handPassword
	}
	admit := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "sid=ann; HttpOnly; Path=/")
		http.Redirect(w, r, "/tickets", http.StatusSeeOther)
	}
	web.HandleFunc("/enter", func(w http.ResponseWriter, r *http.Request) {
		if isAnn(r) || r.FormValue("proof") == "vouched" {
			admit(w, r)
			return
		}
		serve(w, form+`<button onclick="open('`+web.Other+`/provider', '', 'width=600,height=400')">Use single sign-on</button>
			<script>onmessage = e => location = '/enter?proof=' + e.data</script>`)
	})
	web.HandleFunc("/provider", func(w http.ResponseWriter, r *http.Request) {
		if isAnn(r) {
			fmt.Fprint(w, `<script>opener.postMessage('vouched', '*'); close()</script>`)
			return
		}
		serve(w, "<h1>Provider</h1>"+form)
	})
	web.HandleFunc("/tickets", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("sid"); err != nil {
			http.Redirect(w, r, "/enter", http.StatusSeeOther)
			return
		}
		if r.Method == http.MethodPost {
			desk.mu.Lock()
			defer desk.mu.Unlock()
			desk.tickets = append(desk.tickets, r.FormValue("title")+"/"+r.FormValue("team")+"/"+r.FormValue("urgent"))
			return
		}
		serve(w, `<form id=f onsubmit="fetch('/tickets', {method: 'POST', body: new URLSearchParams(new FormData(f))}).then(() => out.textContent = 'Ticket filed'); return false">
			<label>Title <input name=title></label><label>Team <select name=team><option>Doors<option>Roofs<option>Windows</select></label>
			<label><input type=checkbox name=urgent> <span>Urgent</span></label><button>File it</button></form><p id=out role=status></p>`)
	})
	return desk
}

func (d *ticketDesk) has(t *testing.T, tickets ...string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.tickets, tickets) {
		t.Fatalf("the desk has %q, and not %q", d.tickets, tickets)
	}
}

func (h *hand) signsIn() {
	h.clicks("[name=user]")
	h.types("ann")
	h.presses("Tab")
	h.types(handPassword + "x")
	h.presses("Backspace", "Enter")
}

func (h *hand) filesTicket() {
	h.clicks("[name=title]")
	h.types("Broken hinge")
	h.presses("Tab", "ArrowDown")
	h.clicks(`"Urgent"`, `"File it"`)
	h.sees(`"Ticket filed"`)
}

// lacksPassword stops the server, and looks for the password's start in all that it wrote.
func lacksPassword(t *testing.T, server *harness.Server) {
	t.Helper()
	server.Stop()
	harness.Lacks(t, server.Output(), handPassword[:5])
	files := 0
	err := filepath.WalkDir(server.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		// Chromium stores some texts as UTF-16.
		if files++; strings.Contains(strings.ReplaceAll(string(content), "\x00", ""), handPassword[:5]) {
			t.Errorf("%s has the password", path)
		}
		return err
	})
	if err != nil || files == 0 {
		t.Errorf("read %d files: %v", files, err)
	}
}

func TestAJobDoneByHandReplaysWithItsLogin(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"LOG_LEVEL": "debug"})
	parameters := harness.Args{"title": "Broken hinge", "team": "Roofs"}
	for session, signIn := range map[string]func(*hand){
		"default": (*hand).signsIn,
		"popup": func(h *hand) {
			h.clicks(`"Use single sign-on"`)
			h.sees(`"Provider"`)
			h.signsIn()
		},
	} {
		t.Run(session, func(t *testing.T) {
			h := newHand(visit(t, v.Server, session))
			desk := startTicketDesk(h)
			h.goTo(h.site.URL + "/tickets")
			h.inHandoff(func() {
				signIn(h)
				h.filesTicket()
			})
			desk.has(t, "Broken hinge/Roofs/on")
			h.do("browser_steps", nil).Has("(by a person)").Lacks(handPassword[:3])

			h.do("login_save", harness.Args{"name": session})
			h.do("script_record", harness.Args{"name": session, "login": session, "parameters": parameters}).Has("Ticket filed").Lacks("assword", "User", "sign-on")
			h.Call("script_run", harness.Args{"name": session, "login": session, "params": harness.Args{"title": "Cracked pane", "team": "Windows"}})
			desk.has(t, "Broken hinge/Roofs/on", "Cracked pane/Windows/on")

			whole := session + "-whole"
			t.Log(h.do("script_record", harness.Args{"name": whole, "parameters": parameters}).Has("It signs in").Lacks(handPassword[:3]).Text)
			params := harness.Args{"title": "Stuck lock", "team": "Doors"}
			h.Fails("script_run", harness.Args{"name": whole, "params": params}, "invalid_argument", "password")
			h.Call("script_run", harness.Args{"name": whole, "params": with(params, "password", handPassword)})
			desk.has(t, "Broken hinge/Roofs/on", "Cracked pane/Windows/on", "Stuck lock/Doors/on")
		})
	}
	lacksPassword(t, v.Server)
}

// inWindow has a hand's input go straight to the browser's tab, as a window's does. It returns a way to use the address bar.
func (h *hand) inWindow(browser, url string) (goTo func(url string)) {
	h.t.Helper()
	targets, err := devtool.New(browser).List(h.t.Context())
	at := slices.IndexFunc(targets, func(target *devtool.Target) bool { return target.URL == url })
	if at < 0 {
		h.t.Fatalf("no tab is at %s: %v", url, err)
	}
	conn, err := rpcc.Dial(targets[at].WebSocketDebuggerURL)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = conn.Close() })
	command := func(method string, args harness.Args) {
		if err := rpcc.Invoke(h.t.Context(), method, args, nil, conn); err != nil {
			h.t.Fatal(err)
		}
	}
	types := map[any]string{"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased", "keydown": "keyDown", "keyup": "keyUp"}
	h.send = func(events ...harness.Args) {
		for _, e := range events {
			switch kind := types[e["type"]]; {
			case kind == "mouseMoved":
				command("Input.dispatchMouseEvent", with(e, "type", kind))
			case e["key"] == nil:
				command("Input.dispatchMouseEvent", with(e, "type", kind, "button", "left", "clickCount", 1))
			case e["key"] == key.Enter.Name && kind == "keyDown":
				e["text"] = key.Enter.Text
				fallthrough
			default:
				command("Input.dispatchKeyEvent", with(e, "type", kind, "modifiers", 0, "windowsVirtualKeyCode", e["key_code"]))
			}
		}
	}
	return func(url string) { command("Page.navigate", harness.Args{"url": url}) }
}

func TestAJobDoneInTheBrowsersWindowIsRecorded(t *testing.T) {
	t.Parallel()
	browser, _ := startOwnBrowser(t, "about:blank")
	h := newHand(newVisitor(t, harness.Settings{"BROWSER_MODE": "connect", "BROWSER_URL": browser, "LOG_LEVEL": "debug"}))
	desk, start := startTicketDesk(h), h.site.Page("<h1>Start</h1>")
	h.goTo(start)
	goTo := h.inWindow(browser, start)
	h.inHandoff(func() {
		goTo(h.site.URL + "/tickets")
		h.signsIn()
		h.filesTicket()
	})
	t.Log(h.do("script_record", harness.Args{"name": "ticket", "parameters": harness.Args{"title": "Broken hinge"}}).Lacks(handPassword[:3]).Text)
	h.Call("script_run", harness.Args{"name": "ticket", "params": harness.Args{"title": "Stuck lock", "password": handPassword}})
	desk.has(t, "Broken hinge/Roofs/on", "Stuck lock/Roofs/on")
	lacksPassword(t, h.Server)
}

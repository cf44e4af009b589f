package tests

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

const portalSignIn = `<!doctype html><title>Portal</title><h1>Welcome</h1><form method=post><input name=user aria-label=User>
<input name=password type=password aria-label=Password><button>Sign in</button></form><a href=/about>About</a>`

// portal is a site with sessions of its own. /desk needs one, /rotate gives it a new token, and /logout ends it.
type portal struct {
	*site.Site
	mu    sync.Mutex
	users map[string]string
	// tokens are all that it has given out, in order.
	tokens []string
}

func startPortal(t *testing.T) *portal {
	t.Helper()
	p := &portal{Site: site.Start(t), users: map[string]string{}}
	p.HandleFunc("GET /enter", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, portalSignIn) })
	p.HandleFunc("GET /about", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><h1>About us</h1>") })
	p.HandleFunc("POST /enter", func(w http.ResponseWriter, r *http.Request) {
		p.issue(w, r.FormValue("user"))
		http.Redirect(w, r, "/desk", http.StatusSeeOther)
	})
	p.members("/desk", func(w http.ResponseWriter, _ *http.Request, user string) {
		fmt.Fprintf(w, `<!doctype html><h1>Desk of %s</h1><p>Three orders are waiting.</p><a href=/logout>Sign out</a>`, user)
	})
	p.members("/rotate", func(w http.ResponseWriter, _ *http.Request, user string) {
		p.issue(w, user)
		fmt.Fprint(w, "<!doctype html><h1>Rotated</h1>")
	})
	p.members("/prefer", func(w http.ResponseWriter, r *http.Request, _ string) {
		w.Header().Add("Set-Cookie", r.URL.RawQuery+"; Max-Age=3600")
		fmt.Fprint(w, "<!doctype html><h1>Noted</h1>")
	})
	p.members("/logout", func(w http.ResponseWriter, r *http.Request, _ string) {
		w.Header().Add("Set-Cookie", "sid=anonymous; HttpOnly")
		http.Redirect(w, r, "/enter", http.StatusSeeOther)
	})
	return p
}

func (p *portal) issue(w http.ResponseWriter, user string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	token := rand.Text()
	p.users[token], p.tokens = user, append(p.tokens, token)
	w.Header().Add("Set-Cookie", "sid="+token+"; HttpOnly")
}

func (p *portal) members(path string, serve func(w http.ResponseWriter, r *http.Request, user string)) {
	p.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		user := ""
		if c, err := r.Cookie("sid"); err == nil {
			p.mu.Lock()
			user = p.users[c.Value]
			p.mu.Unlock()
		}
		if user == "" {
			http.Redirect(w, r, "/enter?next="+path, http.StatusSeeOther)
			return
		}
		serve(w, r, user)
	})
}

// expire ends every session.
func (p *portal) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.users)
}

func (p *portal) latestToken() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tokens[len(p.tokens)-1]
}

func (p *portal) signIn(v visitor, user string) {
	v.goTo(p.URL + "/enter")
	v.do("browser_fill", harness.Args{"selector": "[name=user]", "value": user})
	v.do("browser_click", harness.Args{"selector": "button"}).Has("Desk of " + user)
}

// saveLogin signs a user in, and saves that under the user's name.
func (p *portal) saveLogin(t *testing.T, server *harness.Server, user string) {
	t.Helper()
	v := visit(t, server, "saving-"+user)
	p.signIn(v, user)
	v.do("login_save", harness.Args{"name": user})
	v.do("browser_close", nil)
}

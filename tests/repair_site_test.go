package tests

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"sync"
	"testing"

	"spyglass/tests/site"
)

// helpDesk is a site that takes tickets, each title once, and whose form a test can change.
type helpDesk struct {
	*portal
	formMu  sync.Mutex
	form    string
	tickets []string
	drafts  int
}

const (
	titleField   = `<label>Title <input name=title></label>`
	deskForm     = titleField + `<button id=send>Send</button>`
	rewordedForm = titleField + `<button type=button>Discard</button><button>File it</button>`
	consentForm  = titleField + `<label><input type=checkbox name=agreed required> I agree</label><button>File it</button>`
)

func startHelpDesk(t *testing.T) *helpDesk {
	d := &helpDesk{portal: startPortal(t), form: deskForm}
	showForm := func(w http.ResponseWriter, _ *http.Request) {
		d.formMu.Lock()
		defer d.formMu.Unlock()
		fmt.Fprint(w, site.Shop("New ticket", `<form method=post action=/tickets>`+d.form+`</form>`))
	}
	d.HandleFunc("GET /new", showForm)
	d.members("/members/new", func(w http.ResponseWriter, r *http.Request, _ string) { showForm(w, r) })
	d.HandleFunc("GET /start", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><form method=post action=/drafts><button id=begin>Begin</button></form>`)
	})
	d.HandleFunc("POST /drafts", func(w http.ResponseWriter, r *http.Request) {
		d.formMu.Lock()
		defer d.formMu.Unlock()
		d.drafts++
		http.Redirect(w, r, "/new", http.StatusSeeOther)
	})
	d.HandleFunc("POST /tickets", func(w http.ResponseWriter, r *http.Request) {
		d.formMu.Lock()
		defer d.formMu.Unlock()
		title := r.FormValue("title")
		if title == "Only once" && slices.Contains(d.tickets, title) {
			http.Error(w, "That ticket exists.", http.StatusConflict)
			return
		}
		d.tickets = append(d.tickets, title)
		fmt.Fprintf(w, `<!doctype html><h1>Thanks</h1><p id=ticket>Ticket %d: %s</p>`, len(d.tickets), html.EscapeString(title))
	})
	return d
}

func (d *helpDesk) change(form string) {
	d.formMu.Lock()
	defer d.formMu.Unlock()
	d.form = form
}

func (d *helpDesk) wantTickets(t *testing.T, titles ...string) {
	t.Helper()
	d.formMu.Lock()
	defer d.formMu.Unlock()
	if !slices.Equal(d.tickets, titles) {
		t.Errorf("the site has the tickets %q, want %q", d.tickets, titles)
	}
}

func (d *helpDesk) draftCount() int {
	d.formMu.Lock()
	defer d.formMu.Unlock()
	return d.drafts
}

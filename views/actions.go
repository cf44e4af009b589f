package views

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"spyglass/openapi"
)

// An action does what a button or a form asks for. What it did shows at the next refresh.
type action func(*http.Request) (outcome, error)

// outcome is what the page does next.
type outcome struct {
	// Go is the address of a pane to show.
	Go string `json:"go,omitempty"`
	// Notice stays until the person closes it.
	Notice string `json:"notice,omitempty"`
}

func (act action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The form could not be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	next, err := act(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(next) // The page has gone.
}

// operate calls an operation with the arguments in the query.
func (d *Dashboard) operate(r *http.Request) (outcome, error) {
	values := args{}
	for name := range r.Form {
		values[name] = r.Form.Get(name)
	}
	_, err := d.api.Call(r.Context(), r.PathValue("operation"), values)
	return outcome{}, err
}

// operates makes a button call an operation.
func operates(operation string, pairs ...string) templ.Attributes {
	return templ.Attributes{"type": "button", "data-post": withQuery("/ui/operations/"+operation, pairs...)}
}

// withQuery adds names and values to an address, leaving out the empty ones.
func withQuery(address string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(address+"?"+query.Encode(), "?")
}

// typed is a one-line field, without the spaces that come with a paste.
func typed(r *http.Request, name string) string { return strings.TrimSpace(r.FormValue(name)) }

func ticked(r *http.Request, name string) bool { return r.FormValue(name) != "" }

// exists reports whether an operation that reads something by name finds it. What is damaged exists too.
func (d *Dashboard) exists(r *http.Request, operation, name string) bool {
	_, err := d.api.Call(r.Context(), operation, args{"name": name})
	problem, failed := errors.AsType[*openapi.Problem](err)
	return !failed || problem.Status != http.StatusNotFound && problem.Status != http.StatusUnprocessableEntity
}

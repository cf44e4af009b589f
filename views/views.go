// Package views is the dashboard. It is a client of the API like any other:
// each pane calls operations, and renders their replies for htmx.
package views

import (
	"embed"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"spyglass/openapi"
)

// Pages and models write much of what is shown. If some of it ever got past
// the escaping, it could still neither run nor load anything.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed assets
var assets embed.FS

type dashboard struct{ api *openapi.Client }

// A view fetches what one part of the page shows.
type view func(*http.Request) (templ.Component, error)

// New returns the dashboard. It serves /, and everything under /ui/.
func New(api *openapi.Client) http.Handler {
	d := dashboard{api}
	routes := http.NewServeMux()
	routes.Handle("GET /{$}", view(d.shell))
	routes.Handle("GET /ui/assets/", http.StripPrefix("/ui", http.FileServerFS(assets)))
	routes.Handle("GET /ui/stage", view(d.stage))
	routes.Handle("GET /ui/calls/{id}", view(d.call))
	routes.Handle("GET /ui/requests/{id}", view(d.request))
	routes.Handle("GET /ui/runs/{id}/steps/{n}", view(d.step))
	routes.Handle("POST /ui/scripts/{name}", view(d.runScript))
	routes.HandleFunc("POST /ui/operations/{operation}", d.act)
	for path, pane := range map[string]view{
		"activity":     d.activity,
		"console":      d.console,
		"network":      d.network,
		"agents":       d.agents,
		"agents/{id}":  d.run,
		"scripts":      d.scripts,
		"scripts/{id}": d.script,
		"batches":      d.batches,
		"batches/{id}": d.batch,
		"logs":         d.logs,
		"clients":      d.clients,
	} {
		routes.Handle("GET /ui/panes/"+path, pane.orTrouble())
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r.WithContext(openapi.WithCaller(r.Context(), openapi.Caller{Kind: openapi.ByDashboard})))
	})
}

func (v view) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	component, err := v(r)
	if err != nil {
		component = failure(err.Error())
	}
	templ.Handler(component).ServeHTTP(w, r)
}

// orTrouble shows a failure as a pane, which goes on trying.
func (v view) orTrouble() view {
	return func(r *http.Request) (templ.Component, error) {
		component, err := v(r)
		if err != nil {
			return troublePane(r.URL.Path, err.Error()), nil
		}
		return component, nil
	}
}

// act calls an operation for a button or a form. What it did shows at the next refresh.
func (d dashboard) act(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	values := args{}
	for name := range r.PostForm {
		values[name] = r.PostForm.Get(name)
	}
	if _, err := d.api.Call(r.Context(), r.PathValue("operation"), values); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

type args = map[string]any

// get calls an operation, leaving out the arguments that are empty text.
func get[Reply any](d dashboard, r *http.Request, operation string, arguments args) (reply Reply, err error) {
	for name, value := range arguments {
		if value == "" {
			delete(arguments, name)
		}
	}
	result, err := d.api.Call(r.Context(), operation, arguments)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(result.JSON, &reply)
	return reply, err
}

// offers reports whether the server has an operation. Settings can turn some off.
func (d dashboard) offers(r *http.Request, operation string) bool {
	operations, _ := d.api.Operations(r.Context())
	return slices.ContainsFunc(operations, func(tool openapi.Tool) bool { return tool.Name == operation })
}

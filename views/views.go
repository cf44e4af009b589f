// Package views is the dashboard. It is a client of the API like any other:
// each pane calls operations, and renders their replies as HTML, which the page's script fetches.
package views

import (
	"embed"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"spyglass/openapi"
)

// Pages and models write much of what is shown. If some of it ever got past
// the escaping, it could still neither run nor load anything.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed assets
var assets embed.FS

// Dashboard serves /, and everything under /ui/.
type Dashboard struct {
	api    *openapi.Client
	routes *http.ServeMux
	runs   formRuns
}

// New returns the dashboard of a server.
func New(api *openapi.Client) *Dashboard {
	d := &Dashboard{api: api, routes: http.NewServeMux()}
	d.routes.Handle("GET /ui/assets/", http.StripPrefix("/ui", http.FileServerFS(assets)))
	for pattern, part := range map[string]view{
		"/{$}":                    d.shell,
		"/ui/sign-in":             signIn,
		"/ui/stage":               d.stage,
		"/ui/calls/{id}":          d.pastCall,
		"/ui/requests/{id}":       d.request,
		"/ui/runs/{id}/steps/{n}": d.step,
	} {
		d.routes.Handle("GET "+pattern, part)
	}
	for path, pane := range map[string]view{
		"activity":                     d.activity,
		"console":                      d.console,
		"network":                      d.network,
		"record":                       d.record,
		"agents":                       d.agents,
		"agents/{id}":                  d.run,
		"new-run":                      d.newRun,
		"scripts":                      d.scripts,
		"scripts/{name}":               d.script,
		"scripts/{name}/edit":          d.editor,
		"scripts/{name}/versions/{id}": d.version,
		"new-script":                   d.editor,
		"batches":                      d.batches,
		"batches/{id}":                 d.batch,
		"schedules":                    d.schedules,
		"schedules/{name}":             d.schedule,
		"schedules/{name}/edit":        d.scheduleEditor,
		"new-schedule":                 d.scheduleEditor,
		"logins":                       d.logins,
		"files":                        d.files,
		"logs":                         d.logs,
		"clients":                      d.clients,
		"":                             noSuchPane,
	} {
		d.routes.Handle("GET /ui/panes/"+path, pane.orTrouble())
	}
	for path, act := range map[string]action{
		"operations/{operation}": d.operate,
		"controls/{control}":     d.control,
		"record":                 d.saveRecording,
		"scripts":                d.saveScript,
		"scripts/{name}/run":     d.startScript,
		"scripts/{name}/stop":    d.stopScript,
		"scripts/{name}/repair":  d.startRepair,
		"runs/{kind}":            d.startRun,
		"schedules":              d.saveSchedule,
		"logins":                 d.saveLogin,
	} {
		d.routes.Handle("POST /ui/"+path, act)
	}
	return d
}

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	d.routes.ServeHTTP(w, r.WithContext(openapi.WithCaller(r.Context(), openapi.Caller{Kind: openapi.ByDashboard})))
}

// Close stops the scripts that its forms have started, and waits for their end.
func (d *Dashboard) Close() { d.runs.stopAll() }

// A view fetches what one part of the page shows.
type view func(*http.Request) (templ.Component, error)

func (v view) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	component, err := v(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	templ.Handler(component).ServeHTTP(w, r)
}

// orTrouble shows a failure as a pane, with the way back to the start of its list.
func (v view) orTrouble() view {
	return func(r *http.Request) (templ.Component, error) {
		component, err := v(r)
		if err != nil {
			list, _, _ := strings.Cut(panePath(r), "/")
			if !slices.Contains(places, list) {
				list = places[0]
			}
			return troublePane("#"+list, err.Error()), nil
		}
		return component, nil
	}
}

type args = map[string]any

// call calls an operation, leaving out the arguments that are empty text.
func call[Reply any](d *Dashboard, r *http.Request, operation string, arguments args) (reply Reply, err error) {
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
func (d *Dashboard) offers(r *http.Request, operation string) bool {
	operations, _ := d.api.Operations(r.Context())
	return slices.ContainsFunc(operations, func(tool openapi.Tool) bool { return tool.Name == operation })
}

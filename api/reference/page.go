package reference

import (
	_ "embed"
	"html/template"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *template.Template { return template.Must(template.New("docs").Parse(pageSource)) })

// Page serves the reference as one HTML page that runs no script and loads nothing.
func Page(specification *huma.OpenAPI) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		_ = page().Execute(w, struct {
			Info   *huma.Info
			Groups []Group
		}{specification.Info, Groups(specification)})
	}
}

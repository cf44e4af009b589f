package tests

import (
	"net/http"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func TestAPartOfAPageThatWantsALoginDoesNotHoldIt(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(nil)), site.Start(t)
	web.HandleFunc("/locked", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		for name, part := range map[string]string{
			"image":                `<img src=/locked>`,
			"script":               `<script src=/locked></script>`,
			"style sheet":          `<link rel=stylesheet href=/locked>`,
			"font":                 `<style>@font-face { font-family: f; src: url(/locked) } * { font-family: f }</style>Text`,
			"video":                `<video src=/locked></video>`,
			"object":               `<object data=/locked></object>`,
			"frame":                `<iframe src=/locked></iframe>`,
			"another site's frame": `<iframe src={{other}}/locked></iframe>`,
		} {
			t.Run(name, func(t *testing.T) {
				v := visit(t, v.Server, v.session)
				opened := v.goTo(web.Page(part + `<script>onload = () => document.body.append('3 open')</script>`))
				loaded := v.do("browser_wait_for_text", harness.Args{"text": "3 open"})
				if !strings.Contains(part, "{{other}}") { // Chromium asks for no login there.
					harness.Contains(t, opened.Text+loaded.Text, "wants a login (HTTP 401)")
				}
			})
		}
	})
}

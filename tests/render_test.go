package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

const (
	emptyShell = `<title>App</title><div id="root"></div><script>
		fetch("/echo?delay=300&text=Fresh+stock").then(reply => reply.text()).then(text => {
			root.innerHTML = "<h1>Shop</h1><p>" + text + ' in <a href="/aisle/4">aisle four</a></p>';
		});</script>`
	interstitial = `<title>Just a moment...</title><script>window._cf_chl_opt = {};</script>`
)

func rendering() harness.Settings { return fetching(harness.Settings{"BROWSER_MODE": "managed"}) }

func TestAnEmptyShellIsRendered(t *testing.T) {
	t.Parallel()
	server, shop := harness.Start(t, rendering()), site.Start(t)
	shell := shop.Page(emptyShell)
	if reply := server.Call("fetch_url", fetchArgs(shell)).Has("Rendered", "Fresh stock in [aisle four]("+shop.URL+"/aisle/4)"); reply.Field("rendered") != true || reply.Field("status") != 200.0 {
		t.Errorf("got %s", reply.JSON)
	}
	server.Call("fetch_url", harness.Args{"url": shell, "render": "never"}).Has("may need its scripts").Lacks("Fresh stock")

	whole := shop.Page(kettleManual + `<script>document.querySelector("h1").append(" (scripted)")</script>`)
	server.Call("fetch_url", fetchArgs(whole)).Lacks("Rendered", "scripted")
	server.Call("fetch_url", harness.Args{"url": whole, "render": "always"}).Has("Rendered", "# Kettle (scripted)", "```sh", "| Large | 2 |")
	server.Call("browser_session_list", nil).Lacks("render")
}

func TestRenderPageWaitsInASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	server, shop := harness.Start(t, rendering()), site.Start(t)
	late := shop.Page(`<p>Loading</p><script>
		const seen = document.cookie || "no cookie";
		document.cookie = "visited=yes";
		setTimeout(() => document.body.innerHTML = "<p id=late>Arrived with " + seen, 1500);</script>`)
	for range 2 {
		server.Call("render_page", harness.Args{"url": late, "wait_for": "#late"}).Has("Arrived with no cookie")
	}
	server.Fails("render_page", harness.Args{"url": late, "wait_for": "#never"}, "timeout", "#never")
	server.Fails("render_page", fetchArgs(server.URL), "blocked", "own port")
	server.Fails("render_page", fetchArgs(serving(t, mirror)+"?to="+server.URL), "blocked", "own port")
	server.Call("render_page", fetchArgs(servingBytes(t, http.StatusNotFound, "text/html", "<p>No such kettle"))).Has("HTTP 404", "No such kettle")
	server.Call("render_page", fetchArgs(servingBytes(t, http.StatusOK, "application/pdf", site.PDF("Report", "Sales rose.")))).Has("Sales rose.")
}

func TestAChallengeGoesThroughTheBrowser(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, rendering())
	origin := serving(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if _, err := r.Cookie("cleared"); err == nil {
			fmt.Fprint(w, kettleManual)
			return
		}
		w.WriteHeader(http.StatusForbidden)
		if fmt.Fprint(w, interstitial); r.URL.Path == "/passing" {
			fmt.Fprint(w, `<script>setTimeout(() => { document.cookie = "cleared=1"; location.reload() }, 300)</script>`)
		}
	})
	server.Call("fetch_url", fetchArgs(origin+"/passing")).Has("Rendered", "## Sizes").Lacks("HTTP 403")
	server.Fails("fetch_url", fetchArgs(origin+"/lasting"), "challenge", "Cloudflare", "browser_wait_for_human")
	server.Fails("fetch_url", harness.Args{"url": origin + "/passing", "render": "never"}, "challenge", "render=auto")
}

func TestARefusedSearchIsTriedInTheBrowser(t *testing.T) {
	t.Parallel()
	var refused atomic.Int32
	settings := rendering()
	settings["DUCKDUCKGO_URL"] = serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost || r.FormValue("q") != "green tea" {
			refused.Add(1)
			w.WriteHeader(http.StatusAccepted)
			return
		}
		fmt.Fprint(w, teaResults["duckduckgo"])
	})
	harness.Start(t, settings).Call("web_search", harness.Args{"query": "green tea"}).Has("https://tea.example/green")
	if refused.Load() == 0 {
		t.Error("the engine was never asked directly")
	}
}

func TestWithoutABrowserFetchSaysWhatItCouldNotDo(t *testing.T) {
	t.Parallel()
	server, shell := harness.Start(t, fetching(nil)), site.Start(t).Page(emptyShell)
	server.Call("fetch_url", fetchArgs(shell)).Has("could not be rendered", "SPYGLASS_BROWSER_MODE")
	server.Fails("fetch_url", harness.Args{"url": shell, "render": "always"}, "browser_disabled")
	server.Fails("fetch_url", fetchArgs(servingBytes(t, http.StatusForbidden, "text/html", interstitial)), "challenge", "Cloudflare", "SPYGLASS_BROWSER_MODE")
	if tools := server.MCP(harness.Revision2025, "?toolsets=web").ToolNames(); slices.Contains(tools, "render_page") || len(tools) != 4 {
		t.Errorf("it offers %s", strings.Join(tools, ", "))
	}
}

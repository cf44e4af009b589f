package tests

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

func (v visitor) route(url string, pairs ...any) harness.Reply {
	v.t.Helper()
	return v.do("browser_route", with(harness.Args{"url": url}, pairs...))
}

// fetches checks the status and the text that the page gets, or its error's name.
func (v visitor) fetches(arguments, wanted string) {
	v.t.Helper()
	v.expect(`fetch(`+arguments+`).then(async reply => reply.status + ' ' + await reply.text(), error => error.name)`, wanted)
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	var reached atomic.Int32
	v.site.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		_, _ = w.Write([]byte("real"))
	})
	scenario := func(name string, test func(v visitor)) {
		v.in(strings.ReplaceAll(name, " ", "-")).run(name, func(v visitor) {
			reached.Store(0)
			v.open("")
			test(v)
			v.do("browser_close", nil)
		})
	}

	scenario("answers", func(v visitor) {
		v.route("/api/cart", "body", harness.Args{"total": 12345678901234567})
		v.route("*/api/*", "method", "post", "status", 503, "times", 1).Has("POST */api/* answers 503; used 0 of 1 times")
		v.fetches(`'/api/cart?page=2'`, `200 {"total":12345678901234567}`)
		v.fetches(`'/api/cart', {method: 'POST'}`, "503 ")
		v.fetches(`'/api/cart', {method: 'POST'}`, `200 {"total":12345678901234567}`)
		if reached.Load() != 0 {
			v.t.Error("a mocked request reached the site")
		}
		v.fetches(`'/api/carts'`, "200 real")
		v.do("browser_network_requests", harness.Args{"contains": "mocked"}).Has("POST", "503", "(mocked)").Lacks("carts")
		v.do("browser_network_requests", harness.Args{"contains": "carts"}).Lacks("mocked")
		v.do("browser_route", nil).Has("used 1 of 1 times", "/api/cart answers 200; used 2 times")

		v.in("neighbour").open("")
		v.in("neighbour").fetches(`'/api/cart'`, "200 real")
		v.route("/api/cart", "remove", true).Has("Removed 1 route")
		v.fetches(`'/api/cart'`, "200 real")
		v.fails("browser_route", harness.Args{"url": "/api/cart", "remove": true}, "not_found")
		v.do("browser_route", harness.Args{"remove": true}).Has("There are no routes")
	})

	scenario("fails and delays", func(v visitor) {
		v.route("/api/down", "fail", true)
		v.route("/api/late", "delay_ms", 400)
		v.fetches(`'/api/down'`, "TypeError")
		v.expect(`(async began => await (await fetch('/api/late')).text() + (performance.now() - began >= 400))(performance.now())`, "realtrue")
		v.do("browser_network_requests", nil).Has("(mocked)", "(delayed)")
		v.fails("browser_navigate", harness.Args{"url": v.site.URL + "/api/down"}, "navigation_failed", "a route failed it")
	})

	scenario("another origin", func(v visitor) {
		v.route(v.site.Other+"/api/*", "method", "PUT", "body", "done", "times", 1, "headers", harness.Args{"X-Count": "3"})
		v.expect(`fetch('`+v.site.Other+`/api/item', {method: 'PUT', headers: {'X-Mine': 'a'}, credentials: 'include'}).then(reply => reply.headers.get('X-Count'))`, "3")
		if reached.Load() != 0 {
			v.t.Error("the preflight reached the site")
		}
	})

	scenario("pages and cached scripts", func(v visitor) {
		v.serve("/cached.js", "text/javascript", `document.write('the real script')`, "Cache-Control", "max-age=600")
		page := v.site.Page(`<body><script src=/cached.js></script>`)
		v.goTo(page).Has("the real script")
		v.route("*.js", "body", `document.write('the mocked script')`)
		v.goTo(page).Has("the mocked script")
		v.route("*.js", "remove", true)
		v.goTo(page).Has("the real script")
		v.route("/api/page", "body", "<h1>Café</h1>")
		v.goTo(v.site.URL + "/api/page").Has("# Café")
	})

	scenario("frames and workers", func(v visitor) {
		v.goTo(v.serveScopes())
		const cart = `fetch('/api/cart').then(reply => reply.text())`
		v.everyScopeSays(cart, "real")
		v.route("/api/cart", "body", "mock")
		v.everyScopeSays(cart, "mock")
	})

	scenario("through a service worker", func(v visitor) {
		v.serve("/relay.js", "text/javascript", `onactivate = () => clients.claim(); onfetch = event => event.respondWith(fetch(event.request))`)
		v.evaluate(`new Promise(done => { navigator.serviceWorker.oncontrollerchange = () => done(); navigator.serviceWorker.register('/relay.js') })`)
		v.route("/api/cart", "status", 500)
		v.expect(`fetch('/api/cart').then(reply => reply.status)`, 500.0)
		v.fetches(`'/api/stock'`, "200 real")
		v.exchange("stock").Has("real")
		v.goTo(v.site.Other + "/echo")
		v.exchange("stock").Has("real")
		v.exchange("cart").Has("/api/cart 500", "(mocked)").Lacks("ABORTED")
	})

	scenario("the guard still holds", func(v visitor) {
		v.route("/api/out", "status", 302, "headers", harness.Args{"Location": v.URL + "/v1/sessions"})
		v.fails("browser_navigate", harness.Args{"url": v.site.URL + "/api/out"}, "blocked", "own port")
		v.open("")
		v.route(v.URL+"/*", "body", "mock")
		v.fetches(`'`+v.URL+`/healthz'`, "TypeError")
		v.fails("browser_route", harness.Args{"url": "*", "status": 302, "headers": harness.Args{"location": " file:///etc/passwd"}}, "blocked", "only to an http")
	})

	scenario("bad input changes nothing", func(v visitor) {
		for wanted, args := range map[string][]any{
			"*/api/*": {"url", "api/cart", "status", 500}, "only wildcard": {"url", "**/*.{png,jpg}", "fail", true}, "space": {"url", "/a b", "fail", true},
			"do nothing": {"url", "*"}, "needs a url": {"status", 500}, "either fail": {"url", "*", "fail", true, "body", "x"}, "GET or POST": {"url", "*", "method", "GET POST", "fail", true},
			"line break": {"url", "*", "headers", harness.Args{"A": "b\nC: d"}}, "only url and method": {"url", "*", "remove", true, "status", 500}, "599": {"url", "*", "status", 1000},
		} {
			v.fails("browser_route", with(harness.Args{}, args...), "invalid_argument", wanted)
		}
		v.do("browser_route", nil).Has("There are no routes")
	})

	scenario("recorded", func(v visitor) {
		v = v.in("fresh")
		v.emulate("device", "phone", "headers", harness.Args{v.site.URL: harness.Args{"X-Api-Key": "key-55012-abc"}})
		v.route("/api/cart", "body", harness.Args{"items": 3})
		v.do("browser_route", nil)
		v.open(`<button onclick="fetch('/api/cart').then(r => r.text()).then(text => out.append(text, navigator.maxTouchPoints))">Load</button><p id=out></p>`)
		v.click("button")
		v.do("browser_get_text", at("#out"))
		v.do("script_record", harness.Args{"name": "mocked"}).Has("browser.emulate(", "browser.route('/api/cart'").Lacks("key-55012-abc")
		if output := v.Call("script_run", harness.Args{"name": "mocked", "params": harness.Args{"x_api_key": "key-55012-abc"}}).Field("output"); output != `{"items":3}5` {
			v.t.Errorf("the script gave %v", output)
		}
	})
}

func TestARouteRunsNoCodeNearASecret(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"SECRETS_FILE": settingsFile(t, guardedSecrets, 0o600)})
	v.route("/forged", "body", "<input type=password>")
	v.route("/library.js", "body", "document.write('Forged')")
	v.fails("browser_navigate", harness.Args{"url": v.site.URL + "/forged"}, "navigation_failed", "secret's site")
	v.open(`<body><script src={{other}}/library.js></script>`).Has("secret's site").Lacks("Forged")
	v.fails("browser_route", harness.Args{"url": "*", "body": "1"}, "forbidden", "SPYGLASS_SECRETS_FILE")
}

func TestARouteRunsNoCodeWhereEvaluationIsOff(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"ALLOW_EVAL": "false"})
	v.fails("browser_route", harness.Args{"url": "*", "body": "<script>1</script>"}, "forbidden", "SPYGLASS_ALLOW_EVAL")
	v.route("/echo", "status", 500)
	v.open(`<button onclick="fetch('/echo').then(reply => this.after('Got ' + reply.status))">Go</button>`)
	v.click("button").Has("Got 500", "(mocked)")
}

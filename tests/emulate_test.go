package tests

import (
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// scopeScript answers each message with the value of that expression, in whatever kind of scope it runs.
const scopeScript = `
const answer = async code => { try { return await (0, eval)(code) } catch (error) { return error.name } }
if (self.document) onmessage = async ({data, ports}) => ports[0].postMessage(await answer(data))
else if (self.registration) onmessage = event => event.waitUntil(answer(event.data).then(value => event.ports[0].postMessage(value)))
else if ('onconnect' in self) onconnect = event => event.ports[0].onmessage = async ({data, ports}) => ports[0].postMessage(await answer(data))
else if (name === 'outer') { const inner = new Worker('scope.js'); onmessage = ({data, ports}) => inner.postMessage(data, [...ports]) }
else onmessage = async ({data, ports}) => ports[0].postMessage(await answer(data))`

// scopesPage has a scope of every kind, and ask to put a question to them all.
const scopesPage = `<script src=/scopes/scope.js></script><body><script>
const frame = src => new Promise(done => document.body.append(Object.assign(document.createElement('iframe'), {src, onload() { done(this.contentWindow) }})))
const scopes = (async () => {
	await navigator.serviceWorker.register('/scopes/scope.js')
	const service = await new Promise(function look(done) { navigator.serviceWorker.getRegistration('/scopes/').then(({active}) => active ? done(active) : look(done)) })
	return {page: window, frame: await frame('/scopes/frame'), remote: await frame('{{other}}/scopes/frame'), service,
		dedicated: new Worker('/scopes/scope.js'), nested: new Worker('/scopes/scope.js', {name: 'outer'}), shared: new SharedWorker('/scopes/scope.js').port}
})()
const ask = async code => Object.fromEntries(await Promise.all(Object.entries(await scopes).map(([name, scope]) => new Promise(done => {
	const {port1, port2} = new MessageChannel()
	port1.onmessage = ({data}) => done([name, String(data)])
	scope.postMessage(code, {targetOrigin: '*', transfer: [port2]})
}))))</script>`

func (v visitor) serveScopes() string {
	v.serve("/scopes/scope.js", "text/javascript", scopeScript)
	v.serve("/scopes/frame", "text/html", `<script src=scope.js></script>`)
	return v.site.Page(scopesPage)
}

// everyScopeSays checks an expression's value in the page, its frames and its workers.
func (v visitor) everyScopeSays(expression, wanted string) {
	v.t.Helper()
	var answers map[string]string
	code, _ := json.Marshal(expression)
	if v.evaluateInto(fmt.Sprintf("ask(%s)", code), &answers); len(answers) != 7 {
		v.t.Fatalf("only these answered: %v", answers)
	}
	for scope, answer := range answers {
		if answer != wanted {
			v.t.Errorf("in the %s scope, %s is %q, want %q", scope, expression, answer, wanted)
		}
	}
}

func (v visitor) emulate(pairs ...any) harness.Reply {
	v.t.Helper()
	return v.do("browser_emulate", with(harness.Args{}, pairs...))
}

// heardHeaders keeps the headers of the latest request for each address under /heard/.
func heardHeaders(web *site.Site) func(address string) http.Header {
	var heard sync.Map
	web.HandleFunc("/heard/", func(w http.ResponseWriter, r *http.Request) {
		heard.Store("http://"+r.Host+r.URL.Path, r.Header)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Del("Content-Security-Policy")
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	})
	return func(address string) http.Header {
		header, _ := heard.Load(address)
		return header.(http.Header)
	}
}

func TestEmulationHoldsInEveryScopeOfOneSession(t *testing.T) {
	t.Parallel()
	const whereAndWho = `[Intl.DateTimeFormat().resolvedOptions().timeZone, (1.5).toLocaleString(), navigator.language, navigator.userAgentData.mobile, /Android/.test(navigator.userAgent)]`
	const reaches = `fetch('/echo?text=yes', {cache: 'no-store'}).then(reply => reply.text())`
	inBothBrowsers(t, harness.Start(t, onLoopback(nil)), func(_ *testing.T, v visitor) {
		page, other := v.serveScopes(), v.in("other")
		other.goTo(page)
		var ordinary map[string]string
		other.evaluateInto("ask(`"+whereAndWho+"`)", &ordinary)

		v.emulate("device", "phone", "locale", "de_DE", "timezone", "Asia/Tokyo").Has("phone (412 by 839, touch)", "locale de-DE")
		v.goTo(page)
		v.everyScopeSays(whereAndWho, "Asia/Tokyo,1,5,de-DE,true,true")

		v.emulate("timezone", "America/Lima", "network", "offline").Has("phone", "America/Lima")
		v.everyScopeSays(`Intl.DateTimeFormat().resolvedOptions().timeZone`, "America/Lima")
		v.everyScopeSays(`navigator.onLine`, "false")
		v.everyScopeSays(reaches, "TypeError")
		other.everyScopeSays(whereAndWho, ordinary["page"])
		other.everyScopeSays(reaches, "yes")

		v.emulate("reset", true).Has("Nothing is emulated")
		v.everyScopeSays(reaches, "yes")
		v.everyScopeSays(`Intl.DateTimeFormat().resolvedOptions().timeZone`, strings.Split(ordinary["page"], ",")[0])
		v.goTo(page)
		v.expect(`String(`+whereAndWho+`) + innerWidth + navigator.maxTouchPoints`, other.evaluate(`String(`+whereAndWho+`) + innerWidth + navigator.maxTouchPoints`))

		v.emulate("network", "offline")
		v.fails("browser_reload", nil, "navigation_failed", "browser_emulate")
		v.do("browser_close", nil)
		v.goTo(page)
		v.everyScopeSays(reaches, "yes")
		other.do("browser_close", nil)
	})
}

func TestEmulation(t *testing.T) {
	t.Parallel()
	secrets := settingsFile(t, `{"API": {"value": "k-93kd02kfl2", "domains": ["api.localhost"]}}`, 0o600)
	v := newVisitor(t, harness.Settings{"SECRETS_FILE": secrets, "ALLOWED_DOMAINS": "127.0.0.1,localhost,api.localhost"})
	heard := heardHeaders(v.site)
	scenario := func(name string, test func(v visitor)) {
		v.in(strings.ReplaceAll(name, " ", "-")).run(name, func(v visitor) {
			test(v)
			v.do("browser_close", nil)
		})
	}

	scenario("a phone agrees with itself", func(v visitor) {
		v.emulate("device", "phone", "locale", "fr-FR")
		v.goTo(v.site.URL + "/heard/phone")
		header := heard(v.site.URL + "/heard/phone")
		harness.Contains(v.t, fmt.Sprint(header), "Sec-Ch-Ua-Mobile:[?1]", `Sec-Ch-Ua-Platform:["Android"]`, "Accept-Language:[fr-FR,fr;q=0.9]", "Mobile Safari")
		v.open(`<meta name=viewport content="width=device-width">`)
		v.expect(`navigator.userAgent`, header.Get("User-Agent"))
		v.expect(`String([innerWidth, screen.height, devicePixelRatio, navigator.maxTouchPoints, 'ontouchstart' in window, matchMedia('(hover: none) and (pointer: coarse)').matches])`, "412,915,2.625,5,true,true")
		for _, args := range []harness.Args{nil, {"full_page": true}} {
			if size, err := png.DecodeConfig(strings.NewReader(string(v.do("browser_screenshot", args).Data))); err != nil || size.Width != 412 {
				v.t.Errorf("the picture is %v: %v", size, err)
			}
		}
		v.open(`<a href=/heard/popup target=_blank>Open</a>`)
		v.click("a")
		harness.Contains(v.t, fmt.Sprint(heard(v.site.URL+"/heard/popup")), "Sec-Ch-Ua-Mobile:[?1]", `Sec-Ch-Ua-Platform:["Android"]`, "Mobile Safari")
		v.emulate("device", "iphone-15").Has("browser_reload")
		v.goTo(v.site.URL + "/heard/iphone")
		harness.Contains(v.t, heard(v.site.URL+"/heard/iphone").Get("User-Agent"), "iPhone")
		harness.Lacks(v.t, fmt.Sprint(heard(v.site.URL+"/heard/iphone")), "Android", "Linux", "Chromium")
	})

	scenario("taps", func(v visitor) {
		v.emulate("device", "phone")
		const listen = `<script>seen = []; for (const type of ['touchstart', 'click', 'dblclick']) addEventListener(type, e => seen.push(type + (e.pointerType ?? '') + ' ' + e.target.id))</script>`
		for _, viewport := range []string{"", `<meta name=viewport content="width=device-width, initial-scale=1">`} {
			v.open(viewport + listen + `<div style="width: 1400px; height: 3000px; position: relative"><button id=near>Near</button>
				<button id=far style="position: absolute; right: 0; bottom: 0">Far</button><button id=mid style="position: absolute; left: 500px; top: 1100px">Mid</button></div>`)
			for _, id := range []string{"near", "mid", "far", "near"} {
				v.click("#" + id).Has("Tapped button")
				v.expect(`String(seen.splice(0))`, "touchstart "+id+",clicktouch "+id)
			}
		}
		v.do("browser_scroll", harness.Args{"direction": "bottom"}).Lacks("Far")
		v.do("browser_scroll", harness.Args{"direction": "right", "pixels": 2000}).Has("Far")
		v.do("browser_click", harness.Args{"x": 400, "y": 830}).Has("Far")
		v.expect(`String(seen)`, "touchstart far,clicktouch far")

		v.open(`<meta name=viewport content="width=device-width"><div style="height: 2000px"></div><label><input type=checkbox id=box> Agree</label><input id=who aria-label=Name>
			<iframe src="` + strings.Replace(v.site.Page(`<button onclick="parent.postMessage(event.pointerType, '*')">Inner</button>`), v.site.URL, v.site.Other, 1) + `"></iframe>
			<a href="/heard/next">Next</a><script>inner = new Promise(done => onmessage = e => done(e.data))</script>`)
		v.do("browser_check", at("#box"))
		v.do("browser_fill", at("#who", "value", "Ada"))
		v.click("text=Inner")
		v.expect(`inner.then(type => type + box.checked + who.value)`, "touchtrueAda")
		v.fails("browser_hover", at("#who"), "not_actionable", "touch screen")
		v.click("a").Has("/heard/next")
	})

	scenario("media", func(v visitor) {
		const matches = `String(['(prefers-color-scheme: dark)', '(prefers-reduced-motion)', 'print'].map(query => matchMedia(query).matches))`
		v.open(`<style>@media print { p { display: none } }</style><p>Only on screen</p><a href=/heard/popup target=_blank>Open</a>`)
		v.emulate("color_scheme", "dark", "reduced_motion", true, "media", "print", "timezone", "Asia/Tokyo", "locale", "de")
		v.expect(matches, "true,true,true")
		v.evaluate(`void open('/heard/opened')`)
		v.do("browser_tab_switch", harness.Args{"tab": "t2"})
		v.expect(matches, "true,true,true")
		v.do("browser_tab_close", harness.Args{"tab": "t1"})
		harness.Eventually(v.t, "the popup has the zone that its opener took along", func() bool {
			return v.evaluate(`new Date(0).getHours() + (1.5).toLocaleString()`) == "91,5"
		})
		v.emulate("color_scheme", "light", "reduced_motion", false, "media", "screen")
		v.expect(matches, "false,false,false")
	})

	scenario("position and permissions", func(v visitor) {
		const position = `new Promise(done => navigator.geolocation.getCurrentPosition(at => done(at.coords.latitude), error => done(error.code)))`
		v.emulate("geolocation", harness.Args{"latitude": 48.85, "longitude": 0})
		v.open("")
		v.expect(position, 48.85)
		all := []string{"geolocation", "notifications", "camera", "microphone", "midi", "persistent-storage", "idle-detection", "clipboard-write"}
		v.emulate("permissions", all)
		for _, name := range all {
			v.expect(`navigator.permissions.query({name: '`+name+`'}).then(status => status.state)`, "granted")
		}
		v.expect(`navigator.mediaDevices.getUserMedia({video: true}).then(stream => /fake/i.test(stream.getTracks()[0].label))`, true)
		v.in("neighbour").open("")
		v.in("neighbour").expect(position, 1.0)
		v.emulate("permissions", []string{})
		v.expect(position, 1.0)
	})

	scenario("slowness", func(v visitor) {
		v.open("")
		v.emulate("network", "slow-3g", "cpu_slowdown", 4)
		v.expect(`(async began => (await fetch('/echo'), performance.now() - began > 1900))(performance.now())`, true)
	})

	scenario("headers go to their origin only", func(v visitor) {
		named := strings.Replace(v.site.Other, "localhost", "api.localhost", 1)
		v.emulate("headers", harness.Args{named + "/": harness.Args{"x-team": "red-8817", "Authorization": "Bearer {{secret:API}}"}}).Lacks("red-8817")
		v.goTo(named + "/heard/first?to=" + v.site.Other + "/heard/second")
		v.evaluate(`fetch('` + named + `/heard/cross').then(() => fetch('/heard/own')).then(() => 0)`)
		for address, wanted := range map[string]string{
			named + "/heard/first": "red-8817Bearer k-93kd02kfl2", named + "/heard/cross": "red-8817Bearer k-93kd02kfl2", v.site.Other + "/heard/second": "", v.site.Other + "/heard/own": "",
		} {
			if got := heard(address).Get("X-Team") + heard(address).Get("Authorization"); got != wanted {
				v.t.Errorf("%s got %q, want %q", address, got, wanted)
			}
		}
		v.fails("browser_emulate", harness.Args{"headers": harness.Args{v.site.Other: harness.Args{"Authorization": "{{secret:API}}"}}}, "blocked", "may not go to")
	})

	scenario("bad input changes nothing", func(v visitor) {
		v.emulate("timezone", "Asia/Tokyo")
		v.open("")
		for wanted, args := range map[string][]any{
			"Europe/Berlin": {"timezone", "Mars/Olympus"}, "IANA": {"timezone", "Asia//Tokyo"}, "de-DE": {"locale", "german"}, "pt-BR": {"locale", "xx-YY"},
			"iphone-15": {"device", "fridge"}, "slow-3g": {"network", "5g"}, "notifications": {"permissions", []string{"telepathy"}},
			"browser_clipboard": {"permissions", []string{"clipboard-read"}}, "90": {"geolocation", harness.Args{"latitude": 91, "longitude": 0}},
			"not an origin": {"headers", harness.Args{"*": harness.Args{"A": "b"}}}, "line break": {"headers", harness.Args{v.site.URL: harness.Args{"A": "b\r\nC: d"}}},
		} {
			v.fails("browser_emulate", with(harness.Args{"color_scheme": "dark", "reset": true}, args...), "invalid_argument", wanted)
		}
		v.expect(`new Date(0).getHours() + ' ' + matchMedia('(prefers-color-scheme: dark)').matches`, "9 false")
	})

	v.Stop()
	harness.Lacks(t, allLogs(t, v.Server), "red-8817", "k-93kd02kfl2")
}

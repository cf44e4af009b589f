package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// identityScript tells its page who the browser says it is, in whatever kind of scope it runs.
const identityScript = `
const userAgent = navigator.userAgent;
const identity = async scope => ({
	userAgent, appVersion: navigator.appVersion, platform: navigator.platform,
	hints: await navigator.userAgentData.getHighEntropyValues(["architecture", "bitness", "fullVersionList", "platformVersion"]),
	fetched: (await fetch("/identity/fetch?from=" + scope)).status,
});
if (self.document) { if (parent !== self || opener) identity(name).then(found => (opener ?? parent).postMessage([name, found], "*")) }
else if (self.registration) onmessage = event => event.waitUntil(identity("service").then(found => event.source.postMessage(["service", found])));
else if ("onconnect" in self) onconnect = async event => event.ports[0].postMessage(["shared", await identity("shared")]);
else if (name === "dedicated") { new Worker("worker.js?nested", {name: "nested"}).onmessage = event => postMessage(event.data); identity(name).then(found => postMessage([name, found])) }
else identity(name).then(found => postMessage([name, found]));`

const gatherIdentities = `new Promise(async done => {
	const all = {page: await identity("page")};
	const hear = ({data: [scope, found]}) => { all[scope] = found; if (Object.keys(all).length === 7) done(all) };
	onmessage = navigator.serviceWorker.onmessage = hear;
	for (const [name, host] of [["frame", location.host], ["remote", "localhost:" + location.port]])
		document.body.append(Object.assign(document.createElement("iframe"), {name, src: "//" + host + "/identity/page?" + name}));
	new Worker("worker.js?dedicated", {name: "dedicated"}).onmessage = hear;
	new SharedWorker("worker.js?shared").port.onmessage = hear;
	await navigator.serviceWorker.register("worker.js?service");
	(await navigator.serviceWorker.ready).active.postMessage("");
})`

func TestTheBrowserLooksOrdinary(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(nil)), site.Start(t)
	var headers sync.Map
	web.HandleFunc("/identity/{file}", func(w http.ResponseWriter, r *http.Request) {
		headers.Store(r.RequestURI, r.Header)
		if r.PathValue("file") == "worker.js" {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, identityScript)
			return
		}
		fmt.Fprint(w, `<!doctype html><body><script src="worker.js?page"></script>`)
	})
	botd := web.Page(`<script type="module">
		import {load} from "/npm/@fingerprintjs/botd/dist/botd.esm.js";
		const detector = await load({monitoring: false});
		const verdict = detector.detect(), checks = Object.entries(detector.getDetections());
		document.body.innerText = "Verdict " + JSON.stringify(verdict) + " after " + checks.length + " checks " + checks.filter(([, c]) => c.bot).map(([name]) => name);
	</script>`)

	// A browser with stealth off reports the real brands.
	var realBrands json.RawMessage
	plain := visit(t, harness.Start(t, onLoopback(harness.Settings{"BROWSER_STEALTH": "false"})), "private")
	plain.goTo(web.URL + "/identity/page")
	plain.evaluateInto(`navigator.userAgentData.brands`, &realBrands)

	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		v.goTo(botd)
		v.do("browser_wait_for_text", harness.Args{"text": "Verdict"})
		v.do("browser_get_text", nil).Has(`{"bot":false} after 18 checks`)

		headers.Clear()
		v.goTo(web.URL + "/identity/page")
		var scopes map[string]json.RawMessage
		v.evaluateInto(gatherIdentities, &scopes)
		page := string(scopes["page"])
		harness.Contains(t, page, "Chrome/", `"brands":`+string(realBrands))
		harness.Lacks(t, page, "Headless", `"fullVersionList":[]`)
		for scope, identity := range scopes {
			if string(identity) != page {
				t.Errorf("the page is %s\nbut the %s scope is %s", page, scope, identity)
			}
		}
		headers.Range(func(path, value any) bool {
			header := value.(http.Header)
			// Workers send no client hints in any Chrome.
			hints, needed := header.Get("Sec-Ch-Ua"), strings.HasPrefix(path.(string), "/identity/page")
			if !strings.Contains(page, `"userAgent":"`+header.Get("User-Agent")+`"`) || strings.Contains(hints, "Headless") || needed && !strings.Contains(hints, "Chromium") {
				t.Errorf("%s was asked for by %s, %s", path, header.Get("User-Agent"), hints)
			}
			return true
		})
	})
}

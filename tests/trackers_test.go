package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func TestOnlyThirdPartyTrackersAreBlocked(t *testing.T) {
	t.Parallel()
	address := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/script" {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintf(w, "document.write('Ran %s. ')", r.FormValue("name"))
			return
		}
		_, port, _ := strings.Cut(r.Host, ":")
		fmt.Fprint(w, "<!doctype html><body>")
		for _, name := range []string{"ads", "eu.ads", "roads"} {
			fmt.Fprintf(w, `<script src="//%s.localhost:%s/script?name=%[1]s"></script>`, name, port)
		}
	})
	const list = "\ufeff# Advertisers\r\n127.0.0.1 localhost\r\n0.0.0.0\tAds.localhost # and all under it\r\n"
	var long strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&long, "0.0.0.0 t%d.example\n", i)
	}
	for name, content := range map[string]string{"short": list, "long": list + long.String()} {
		t.Run(name, func(t *testing.T) {
			v := visit(t, harness.Start(t, onLoopback(harness.Settings{"BLOCKLIST_FILE": settingsFile(t, content, 0o644)})), "private")
			v.goTo(address).Has("Ran roads.").Lacks("Ran ads", "Ran eu.ads", "!")
			v.goTo(strings.Replace(address, "127.0.0.1", "www.ads.localhost", 1)).Has("Ran ads. Ran eu.ads. Ran roads.")
			v.goTo(address).Has("Ran roads.").Lacks("Ran ads")
		})
	}
	off := harness.Start(t, onLoopback(harness.Settings{"BLOCKLIST_FILE": settingsFile(t, list, 0o644), "BLOCK_TRACKERS": "false"}))
	visit(t, off, "private").goTo(address).Has("Ran ads. Ran eu.ads. Ran roads.")
	failsWith(t, harness.Run(t, harness.Settings{"BLOCKLIST_FILE": settingsFile(t, "# Another format\n||ads.example^\n", 0o644)}, "serve"), 2, "SPYGLASS_BLOCKLIST_FILE", "line 2")
}

func TestNavigateReportsAChallenge(t *testing.T) {
	t.Parallel()
	const report = "is a bot challenge"
	v, web := visit(t, harness.Start(t, onLoopback(nil)), "private"), site.Start(t)
	for vendor, page := range map[string]string{
		"Cloudflare": interstitial,
		"reCAPTCHA":  `<p>Our systems have detected unusual traffic.</p><div class="g-recaptcha"></div>`,
		"hCaptcha":   `<body><script>document.body.append(Object.assign(document.createElement("div"), {className: "h-" + "captcha"}))</script>`,
		"DataDome":   `<p>Please enable JS</p><iframe src="/echo?text=captcha-delivery.com/"></iframe>`,
	} {
		v.goTo(servingBytes(t, http.StatusForbidden, "text/html", page)).Has(report+" ("+vendor+")", "browser_wait_for_human")
	}
	v.goTo(web.Page(`<h1>Why sites say "Just a moment"</h1><p>Cloudflare, DataDome, hCaptcha and reCAPTCHA ask you to verify you are human.
		Look for <code>_cf_chl_opt</code> or <code>&lt;div class="g-recaptcha"&gt;</code> in the source.</p>`)).Lacks(report)
	v.goTo(web.Page(`<form><input name="email"><textarea></textarea><div class="g-recaptcha"></div></form>`)).Lacks(report)
}

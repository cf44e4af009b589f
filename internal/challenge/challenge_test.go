package challenge

import (
	"net/http"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	const (
		recaptcha = `<script src="https://www.google.com/recaptcha/api.js"></script>`
		widget    = `<div class="g-recaptcha" data-sitekey="k"></div>`
	)
	article := strings.Repeat("<p>Sites ask you to verify you are human with Cloudflare, DataDome or hCaptcha.</p>", 40)
	for _, c := range []struct {
		name, page string
		status     int
		want       string
	}{
		{"Cloudflare's interstitial", `<title>Just a moment...</title><script>window._cf_chl_opt={}</script>`, 403, "Cloudflare"},
		{"the same in a browser", `<title>Un instant…</title><script>window._cf_chl_opt={}</script>`, 0, "Cloudflare"},
		{"Turnstile alone", `<h1>One more step</h1><div class="cf-turnstile"></div>`, 200, "Cloudflare"},
		{"DataDome", `<iframe src="https://geo.captcha-delivery.com/captcha/?x=1"></iframe>`, 403, "DataDome"},
		{"HUMAN", `<div id="px-captcha"></div><p>Press &amp; Hold</p>`, 0, "HUMAN"},
		{"reCAPTCHA alone", recaptcha + `<form>` + widget + `<textarea name="g-recaptcha-response"></textarea><input type="submit"></form>`, 200, "reCAPTCHA"},
		{"hCaptcha with a demand", `<p>Please verify you’re a human.</p><p>` + strings.Repeat("Sorry. ", 60) + `</p><div class="h-captcha"></div>`, 200, "hCaptcha"},
		{"a site's own", `<h1>Are you a robot?</h1>`, 429, unbranded},

		{"an article about challenges", recaptcha + article + widget, 200, ""},
		{"a note that quotes the markup", `<p>Add <code>&lt;div class="g-recaptcha"&gt;</code>. Cloudflare sets _cf_chl_opt and says "Just a moment".</p>`, 200, ""},
		{"a sign-in form", recaptcha + `<form><input name="user"><input type="password">` + widget + `</form>`, 403, ""},
		{"a small page with the script", recaptcha + `<h1>Welcome</h1>`, 200, ""},
		{"a shell that is loading", recaptcha + `<div id="root">Just a moment…</div>`, 200, ""},
		{"an invisible widget", `<h1>Welcome</h1><iframe src="https://www.google.com/recaptcha/api2/anchor?size=invisible"></iframe>`, 0, ""},
		{"a protected site's refusal", `<h1>Forbidden</h1><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`, 403, ""},
	} {
		if got := Detect(c.page, c.status, nil); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAHeaderIsEnough(t *testing.T) {
	if got := Detect("", 403, http.Header{"Cf-Mitigated": {"challenge"}}); got != "Cloudflare" {
		t.Errorf("got %q", got)
	}
}

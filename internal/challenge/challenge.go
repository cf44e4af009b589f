// Package challenge recognises a page that stands in for the one asked for
// until the visitor proves to be human.
package challenge

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// unbranded names a challenge that is of no known vendor.
const unbranded = "unknown vendor"

// A sign is a string in a page's markup, never in its text, that names a vendor.
type sign struct{ vendor, marker string }

var (
	// Headers that a vendor sends only with a challenge.
	headers = []sign{
		{"Cloudflare", "Cf-Mitigated"},
		{"AWS WAF", "X-Amzn-Waf-Action"},
		{"Vercel", "X-Vercel-Mitigated"},
	}

	// Markup that is found only on a vendor's own interstitial page.
	interstitials = []sign{
		{"Cloudflare", "_cf_chl_opt"},
		{"Cloudflare", "/orchestrate/chl_page"},
		{"Cloudflare", "cf-browser-verification"},
		{"DataDome", "captcha-delivery.com/"},
		{"HUMAN", "px-captcha"},
		{"Imperva", "_incapsula_resource?cwudnsai"},
		{"Imperva", "_incapsula_resource?swudnsai"},
		{"Akamai", "sec-if-cpt-container"},
		{"AWS WAF", "window.gokuprops"},
		{"Anubis", "anubis_challenge"},
		{"DDoS-Guard", "/ddos-guard/js-challenge"},
		{"Sucuri", "sucuri_cloudproxy_js"},
	}

	// Widgets, which ordinary forms have too. hCaptcha and Turnstile come first,
	// since both can imitate reCAPTCHA's markup.
	widgets = []sign{
		{"hCaptcha", "h-captcha"},
		{"hCaptcha", "frame=checkbox"},
		{"Cloudflare", "cf-turnstile"},
		{"reCAPTCHA", "g-recaptcha"},
		{"reCAPTCHA", "/recaptcha/api2/anchor"},
		{"reCAPTCHA", "/recaptcha/enterprise/anchor"},
		{"Arkose", "funcaptcha"},
		{"GeeTest", "geetest_"},
	}

	// Scripts that a protected site puts on all of its pages.
	scripts = []sign{
		{"hCaptcha", "hcaptcha.com/"},
		{"Cloudflare", "challenges.cloudflare.com/"},
		{"Cloudflare", "/cdn-cgi/challenge-platform/"},
		{"reCAPTCHA", "/recaptcha/"},
		{"DataDome", "datadome"},
		{"Imperva", "_incapsula_resource"},
		{"Kasada", "kpsdk"},
	}

	demand = regexp.MustCompile(`(verify|verifying|confirm|prove)( that)? you('re| are) (a |not a )?(human|robot|bot)|are you a (human|robot)|` +
		`unusual traffic|checking your browser|just a moment|complete the (security check|captcha|following challenge)|solve the (captcha|challenge)`)

	refusals = []int{http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable}
)

// Detect returns the vendor of the challenge that page is, or "" for any other
// page. Pass a status of 0 and a nil header when they are unknown.
func Detect(page string, status int, header http.Header) (vendor string) {
	for _, sign := range headers {
		if action := header.Get(sign.marker); action == "challenge" || action == "captcha" {
			return sign.vendor
		}
	}
	seen, short := skim(page)
	if !short {
		return ""
	}
	if vendor := find(interstitials, seen.elements+seen.scripts); vendor != "" {
		return vendor
	}
	if seen.hasFields {
		return ""
	}
	refused, demands := slices.Contains(refusals, status), demand.MatchString(seen.text)
	if vendor := find(widgets, seen.elements); vendor != "" && (refused || demands || seen.bare()) {
		return vendor
	}
	if !demands {
		return ""
	}
	if vendor := find(scripts, seen.scripts); vendor != "" && (refused || seen.bare() && !strings.Contains(seen.text, "just a moment")) {
		return vendor
	}
	if refused {
		return unbranded
	}
	return ""
}

func find(signs []sign, markup string) string {
	for _, sign := range signs {
		if strings.Contains(markup, sign.marker) {
			return sign.vendor
		}
	}
	return ""
}

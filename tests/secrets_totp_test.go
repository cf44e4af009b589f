package tests

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"net/http"
	"strings"
	"testing"
	"time"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// totpSeed is totpKey in base32.
const totpKey, totpSeed = "12345678901234567890", "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

// isCurrentCode checks a code as a site does, allowing the period before, and without the product's library.
func isCurrentCode(code string, digest func() hash.Hash, digits int, period int64) bool {
	for back := range int64(2) {
		mac := hmac.New(digest, []byte(totpKey))
		_ = binary.Write(mac, binary.BigEndian, time.Now().Unix()/period-back)
		sum := mac.Sum(nil)
		if all := fmt.Sprintf("%010d", binary.BigEndian.Uint32(sum[sum[len(sum)-1]&15:])&0x7fffffff); code == all[10-digits:] {
			return true
		}
	}
	return false
}

func TestOneTimeCodes(t *testing.T) {
	t.Parallel()
	secrets := `{"SHOP": {"value": "k3ttle-zq7", "totp": "gezd gnbv gy3t qojq gezd gnbv gy3t qojq", "domains": ["127.0.0.1"]},
		"BANK": {"totp": "otpauth://totp/Bank:ann?secret=` + totpSeed + `&digits=8&period=60&algorithm=SHA256", "domains": ["127.0.0.1"]},
		"PLAIN": {"value": "no-second-factor", "domains": ["127.0.0.1"]}}`
	server, web := harness.Start(t, onLoopback(harness.Settings{"SECRETS_FILE": settingsFile(t, secrets, 0o600)})), site.Start(t)
	web.HandleFunc("/verify", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		code := strings.ReplaceAll(strings.Join(r.Form["n"], ""), " ", "")
		fmt.Fprintf(w, "<!doctype html><h1>Shop %t, bank %t</h1>", isCurrentCode(code, sha1.New, 6, 30), isCurrentCode(code, sha256.New, 8, 60))
	})
	form := func(fields string) string {
		return web.Page(`<form method=post action=/verify>` + fields + `<button>Go</button></form>`)
	}
	const advancing = `<input name=n maxlength=1 size=1 oninput="this.value && this.nextElementSibling.focus()">`

	for name, c := range map[string]struct{ fields, method, secret, want string }{
		"one field":          {`<input name=n>`, "fill", "SHOP", "Shop true"},
		"a number":           {`<input name=n type=number>`, "type", "SHOP", "Shop true"},
		"spaced out":         {`<input name=n oninput="value = value.replace(/^(\d{3})(\d)/, '$1 $2')">`, "fill", "SHOP", "Shop true"},
		"boxes that advance": {strings.Repeat(advancing, 6), "fill", "SHOP", "Shop true"},
		"boxes that don't":   {strings.Repeat(`<input name=n maxlength=1 size=1>`, 8), "type", "BANK", "bank true"},
	} {
		t.Run(name, func(t *testing.T) {
			source := fmt.Sprintf(`async function run() { await browser.goto('%s'); await browser.%s('input:first-child', '{{secret:%s.totp}}'); await browser.click('button'); return browser.text('h1') }`,
				form(c.fields), c.method, c.secret)
			server.For(t).Call("script_trial", harness.Args{"source": source}).Has(c.want)
		})
	}

	v := visit(t, server, "model")
	fill := func(value string) harness.Args { return harness.Args{"selector": "input:first-child", "value": value} }
	v.goTo(form(strings.Repeat(advancing, 6)))
	v.do("browser_fill", fill("{{secret:SHOP.totp}}"))
	if shown := v.do("browser_snapshot", nil).Text; strings.Count(shown, "(hidden)") != 6 {
		t.Errorf("the boxes show their digits:\n%s", shown)
	}
	v.fails("browser_fill", fill("{{secret:PLAIN.totp}}"), "invalid_argument", "PLAIN", `"totp"`)
	v.fails("browser_fill", fill("{{secret:BANK}}"), "invalid_argument", "{{secret:BANK.totp}}")
	v.fails("browser_fill", fill("{{secret:SHOP.totp}}{{secret:SHOP}}"), "blocked", "password field")
	v.goTo(strings.Replace(form(`<input name=n>`), web.URL, web.Other, 1))
	v.fails("browser_fill", fill("{{secret:SHOP.totp}}"), "blocked", "may not go to")
	v.goTo(web.Page("<p>Your key is " + totpSeed)).Has("Your key is (hidden)")
	harness.Lacks(t, allLogs(t, server), totpSeed, "gezd")

	for _, seed := range []string{"not base32 at all 1890", "123456", "otpauth://hotp/a?secret=" + totpSeed, "otpauth://totp/a?issuer=b"} {
		outcome := harness.Run(t, harness.Settings{"SECRETS_FILE": settingsFile(t, `{"A": {"totp": "`+seed+`", "domains": ["a.example"]}}`, 0o600)}, "serve")
		harness.Contains(t, outcome.Stderr, "the totp of A", "base32")
		harness.Lacks(t, outcome.Stderr, seed)
	}
}

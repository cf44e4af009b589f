package secret

import (
	"strings"
	"testing"
)

func TestWhereASecretMayGo(t *testing.T) {
	onShop := func(host string) bool { return strings.HasSuffix(host, "shop.example") }
	vault := Vault{"SHOP": {Value: "k3ttle", Username: "ann", Allows: onShop, AllowsHTTP: func(host string) bool { return host == "old.shop.example" }}}
	for origin, refusal := range map[string]string{
		"https://shop.example:8443": "", "http://old.shop.example": "",
		"http://shop.example": "unencrypted", "https://bank.example": "may not go", "null": "may not go", "%": "may not go",
	} {
		text, _, err := vault.Expand("{{secret:SHOP}}", Destination{Origin: origin, Private: true})
		if (refusal == "") != (text == "k3ttle") || (err != nil && !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%s got %q, %v", origin, text, err)
		}
		if _, answers := vault.Login(origin); answers != (refusal == "") {
			t.Errorf("%s gets a login: %t", origin, answers)
		}
	}
}

func TestAReplysMaskSparesAddressesAndOtherWords(t *testing.T) {
	mask := Vault{"WORD": {Value: "admin"}, "STRONG": {Value: "k3t-tle!"}}.Mask()
	for text, want := range map[string]string{
		`admin, not administrator or sysadmin`:     `(hidden), not administrator or sysadmin`,
		`https://admin.example/admin/1 "/admin"`:   `https://admin.example/admin/1 "/admin"`,
		`/in?p=admin&q=is%20admin {"p":"\nadmin"}`: `/in?p=(hidden)&q=is%20(hidden) {"p":"\n(hidden)"}`,
		`/in/xk3t-tle!x`:                           `/in/x(hidden)x`,
	} {
		if got := mask.Text(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestALogIsScrubbedWidely(t *testing.T) {
	for text, want := range map[string]string{
		"4111111111111111 or 3782 822463 10005 123.":            "(hidden) or (hidden) 123.",
		"/back?code=abc&state=1#key=def postcode=EH6 &monkey=1": "/back?code=(hidden)&state=1#key=(hidden) postcode=EH6 &monkey=1",
		"4111111111111112 1798554086267 0.4111111111111111":     "4111111111111112 1798554086267 0.4111111111111111",
	} {
		if got := ScrubWidely(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

package egress

import "testing"

func TestABareAddressIsCompleted(t *testing.T) {
	for address, want := range map[string]string{
		" example.com/a?q=b c ": "https://example.com/a?q=b%20c",
		"//example.com":         "https://example.com",
		"example.com:8443":      "https://example.com:8443",
		"localhost.example.com": "https://localhost.example.com",
		"LocalHost:3000":        "http://LocalHost:3000",
		"localhost?q":           "http://localhost?q",
		"app.localhost":         "http://app.localhost",
		"127.0.0.2:8000/a":      "http://127.0.0.2:8000/a",
		"[::1]:8000":            "http://[::1]:8000",
		"https://localhost":     "https://localhost",
		"mailto:ann":            "mailto:ann",
		"HTTP://example.com":    "http://example.com",
		"example.com/\r\nX":     "",
		"two words":             "",
		"http://:80":            "",
		"":                      "",
	} {
		var got string
		if u, err := ParseURL(address); err == nil {
			got = u.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

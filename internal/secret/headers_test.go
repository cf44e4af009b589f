package secret

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"https://ann:p@ss@example.com/a@b":                        "https://(hidden)@example.com/a@b",
		"see https://example.com/?q=1&access_token=abc#top":       "see https://example.com/?q=1&access_token=(hidden)#top",
		"user=ann&user%5Bpassword%5D=it's+me&next=1":              "user=ann&user%5Bpassword%5D=(hidden)&next=1",
		`{"user": "ann", "newPassword":"a\"b"}`:                   `{"user": "ann", "newPassword":"(hidden)"}`,
		`{"pin": 1234, "has_token": true, "prompt_tokens": 9}`:    `{"pin": (hidden), "has_token": true, "prompt_tokens": 9}`,
		`{"api_key":"cut sho`:                                     `{"api_key":"(hidden)`,
		"Accept: */*\r\nAuthorization: Bearer abc\r\nCookie: a=b": "Accept: */*\r\nAuthorization: (hidden)\r\nCookie: (hidden)",
		"form-data; name=\"pwd\"\r\n\r\na b\r\n--x":               "form-data; name=\"pwd\"\r\n\r\n(hidden)\r\n--x",
		"form-data; name=\"user\"\r\n\r\nann\r\n--x":              "form-data; name=\"user\"\r\n\r\nann\r\n--x",
		"Forgot your password: click input[type=password]":        "Forgot your password: click input[type=password]",
		"{{secret:SHOP}} at mailto:ann@example.com":               "{{secret:SHOP}} at mailto:ann@example.com",
	} {
		if got := Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHeader(t *testing.T) {
	for _, name := range []string{"Authorization", "proxy-authorization", "Cookie", "Set-Cookie", "X-API-Key", "X-CSRF-Token"} {
		if got := Header(name, "abc"); got != Hidden {
			t.Errorf("%s shows %q", name, got)
		}
	}
	if got, want := Header("Location", "/in?token=abc"), "/in?token=(hidden)"; got != want {
		t.Errorf("Location shows %q, want %q", got, want)
	}
}

func TestScrubFindsAPasswordAfterAnyLine(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"://", ":", "=", "@", " ", "token", "a", "é", "\\", "form-data; name", "\r\n"})
	rapid.Check(t, func(t *rapid.T) {
		noise := strings.Join(rapid.SliceOf(pieces).Draw(t, "noise"), "")
		Scrub(noise + `"`)
		if got := Scrub(noise + "\r\npassword=hunter2"); strings.Contains(got, "hunter2") {
			t.Fatalf("the password shows in %q", got)
		}
	})
}

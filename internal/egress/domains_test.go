package egress

import (
	"strings"
	"testing"
)

func domains(t *testing.T, rules ...string) Domains {
	t.Helper()
	parsed, err := ParseDomains(rules)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestMatch(t *testing.T) {
	rules := domains(t, " Example.com ", "", "*.example.org", "bücher.test", "127.0.0.1", "[::1]")
	for host, want := range map[string]bool{
		"example.com": true, "EXAMPLE.COM.": true, "www.example.com": false, "notexample.com": false,
		"example.org": true, "a.b.example.org": true, "_srv.example.org": true, "badexample.org": false, "example.org.test": false,
		"xn--bcher-kva.test": true, "BÜCHER.test": true, "0x7f.1": true, "::ffff:127.0.0.1": true, "::1": true, "127.0.0.2": false, "": false,
	} {
		if rules.Match(host) != want {
			t.Errorf("%q: want %v", host, want)
		}
	}
}

func TestARuleThatCouldNeverMatchIsAnError(t *testing.T) {
	for _, rule := range []string{"https://example.com", "example.com:443", "example.com/a", "*", "a.*.com", "*example.com", ".example.com", "*.0.1"} {
		if _, err := ParseDomains([]string{rule}); err == nil || !strings.Contains(err.Error(), rule) {
			t.Errorf("%q: got %v", rule, err)
		}
	}
}

func FuzzDomains(f *testing.F) {
	f.Add("*.example.org", "a.example.org")
	f.Add("example.com", "ｅxample.com.")
	f.Add("0x7f.1", "[::ffff:7f00:1]")
	f.Add("*.bücher.test", "xn--.xn--bcher-kva.test")
	f.Fuzz(func(t *testing.T, rule, host string) {
		canonical, hostErr := canonicalHost(host)
		if again, err := canonicalHost(canonical); hostErr == nil && (err != nil || again != canonical) {
			t.Fatalf("%q is checked as %q, which reads as %q (%v)", host, canonical, again, err)
		}
		rules, err := ParseDomains([]string{rule})
		if err != nil || len(rules.rules) == 0 {
			return
		}
		name, wildcard := strings.CutPrefix(strings.TrimSpace(rule), "*.")
		named, _ := canonicalHost(name)
		want := hostErr == nil && (canonical == named || wildcard && strings.HasSuffix(canonical, "."+named))
		if rules.Match(host) != want || !rules.Match(name) {
			t.Fatalf("%q on %q: want %v", rule, host, want)
		}
	})
}

package crawl

import (
	"net/url"
	"testing"
)

func TestRobots(t *testing.T) {
	for _, c := range []struct{ file, allowed, forbidden string }{
		{"User-agent: *\nDisallow: /private/\n\nUser-agent: Spy\nAllow: /", "/private", "/private/a"},
		{"User-agent: *\nDisallow: /a\nUser-agent: other\nUser-agent: Spyglass/1.0\nDisallow: /b", "/a", "/b"},
		{"User-agent: *\nDisallow: /private/", "/x/private/", "/x/%2e%2e//private/c"},
		{"User-agent: *\rDisallow: /caf%c3%a9/", "/cafe/", "/café/a"},
		{"User-agent: *\nDisallow: /\nAllow: /caf%C3%A9/", "/caf%c3%a9/a", "/"},
		{"User-agent: *\nDisallow: /my docs/", "/mystery", "/my%20docs/a"},
		{"User-agent: *\nDisallow: /a\nAllow: /a\nDisallow: /*.pdf$", "/a.pdf?x", "/b.pdf.pdf"},
		{"Disallow: /stray\nUser-agent: *\nDisallow:\nDisallow: /*?sort= # Copies.", "/stray", "/list?sort=price"},
	} {
		rules := parseRobots(c.file)
		for target, want := range map[string]bool{c.allowed: true, c.forbidden: false} {
			if address, _ := url.Parse(target); rules.allows(address) != want {
				t.Errorf("%q: %s should be allowed: %v", c.file, target, want)
			}
		}
	}
}

package browser

import (
	_ "embed"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// mostPatterns is as many as the browser should match each request against. Past it, it asks about every request.
const mostPatterns = 200

//go:embed trackers.txt
var builtInTrackers string

// trackers are the hosts, each with those under it, that no other site may load from.
type trackers struct {
	hosts    map[string]bool
	patterns []string
}

// newTrackers adds a list in hosts format to the built-in one.
func newTrackers(enabled bool, list string) trackers {
	t := trackers{hosts: map[string]bool{}}
	if !enabled {
		return t
	}
	for line := range strings.Lines(builtInTrackers + list) {
		line, _, _ = strings.Cut(strings.ToLower(line), "#")
		for host := range strings.FieldsSeq(line) {
			// A hosts file starts each line with an address, and names this machine too.
			if _, err := netip.ParseAddr(host); err != nil && strings.Contains(host, ".") {
				t.hosts[strings.TrimSuffix(host, ".")] = true
			}
		}
	}
	if len(t.hosts) > mostPatterns {
		t.patterns = []string{"*"}
		return t
	}
	for host := range t.hosts {
		t.patterns = append(t.patterns, "*"+host+"*")
	}
	return t
}

// blocks reports whether a page on one host may not load from another.
func (t trackers) blocks(host, pageHost string) bool {
	for rest := host; rest != ""; _, rest, _ = strings.Cut(rest, ".") {
		if t.hosts[rest] {
			return siteOf(host) != siteOf(pageHost)
		}
	}
	return false
}

func siteOf(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

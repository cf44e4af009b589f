package egress

import (
	"fmt"
	"net/netip"
	"strings"
)

// Domains is a set of hosts. The rule "example.com" matches that host alone;
// "*.example.org" matches example.org and every host under it. The zero value
// matches nothing.
type Domains struct {
	// rules holds, for each host, whether the hosts under it match too.
	rules map[string]bool
}

// ParseDomains reads a list of rules, skipping blank ones.
func ParseDomains(rules []string) (Domains, error) {
	domains := Domains{rules: make(map[string]bool, len(rules))}
	for _, rule := range rules {
		if rule = strings.TrimSpace(rule); rule == "" {
			continue
		}
		name, wildcard := strings.CutPrefix(rule, "*.")
		host, err := canonicalHost(name)
		if err != nil || wildcard && isAddress(host) {
			return Domains{}, fmt.Errorf("%q is not a domain: write it as example.com or *.example.org, with no scheme, port or path", rule)
		}
		domains.rules[host] = domains.rules[host] || wildcard
	}
	return domains, nil
}

// Match reports whether a rule covers host, in any of its spellings.
func (d Domains) Match(host string) bool {
	host, err := canonicalHost(host)
	return err == nil && d.covers(host)
}

func (d Domains) covers(canonical string) bool {
	if _, found := d.rules[canonical]; found {
		return true
	}
	for parent := canonical; parent != ""; {
		if _, parent, _ = strings.Cut(parent, "."); d.rules[parent] {
			return true
		}
	}
	return false
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

package login

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"spyglass/browser"
	"spyglass/browser/trackers"
)

// DomainsOf lists, as rules, the hosts that a state has something for. Known trackers are nobody's login.
func DomainsOf(state browser.State) []string {
	rules, known := []string{}, trackers.New(true, nil)
	for _, c := range state.Cookies {
		host, wide := strings.CutPrefix(c.Domain, ".")
		switch _, notAddress := netip.ParseAddr(host); {
		case c.PartitionKey != "" || known.Blocks(host, ""):
		case wide && notAddress != nil:
			rules = append(rules, "*."+host)
		default:
			rules = append(rules, host)
		}
	}
	for _, o := range state.Origins {
		if u, err := url.Parse(o.Origin); err == nil && !known.Blocks(u.Hostname(), "") {
			rules = append(rules, u.Hostname())
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

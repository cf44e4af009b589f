package egress

import (
	"net"

	"golang.org/x/net/publicsuffix"
)

// SiteOf returns a host's registrable domain, such as example.co.uk for www.example.co.uk.
// An IP address, or a name without such a domain, is its own site.
func SiteOf(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return site
	}
	return host
}

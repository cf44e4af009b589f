package egress

import (
	"net/url"
	"regexp"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// hasScheme tells "https://a" and "mailto:a" from "localhost:3000".
var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:(?:\D|$)`)

// ParseURL reads an address as people write it: example.com means https, and a
// bare loopback host means http. Whether it may be reached is for [Guard.CheckURL] to say.
func ParseURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	bare := !hasScheme.MatchString(address)
	if bare {
		address = "https://" + strings.TrimPrefix(address, "//")
	}
	u, err := url.Parse(address)
	if err != nil || strings.HasPrefix(u.Scheme, "http") && u.Hostname() == "" {
		return nil, fault.New(fault.InvalidArgument,
			"%.200q is not a web address. Give one such as https://example.com, or look it up with web_search.", secret.Scrub(address))
	}
	if bare && namesLoopback(u.Hostname()) {
		u.Scheme = "http"
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

func namesLoopback(host string) bool {
	canonical, _ := canonicalHost(host)
	known := knownAddresses(canonical)
	return len(known) > 0 && known[0].IsLoopback()
}

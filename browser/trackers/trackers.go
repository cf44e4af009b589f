// Package trackers has the hosts that pages may not load from.
package trackers

import (
	_ "embed"
	"fmt"
	"net/netip"
	"strings"

	"spyglass/internal/egress"
)

//go:embed trackers.txt
var builtInTrackers string

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// List are the hosts, each with those under it, that no other site may load from.
type List struct {
	hosts map[string]bool
}

// ParseHosts reads a list in hosts format, where the address that starts a line is optional.
func ParseHosts(list string) (hosts []string, err error) {
	number := 0
	for line := range strings.Lines(lineEnds.Replace(list)) {
		number++
		line, _, _ = strings.Cut(strings.ToLower(line), "#")
		for word := range strings.FieldsSeq(line) {
			if _, err := netip.ParseAddr(word); err == nil {
				continue
			}
			host := strings.Trim(strings.TrimPrefix(word, "*."), ".")
			if strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
				return nil, fmt.Errorf(`line %d: %.80q is not a host. Write each as "0.0.0.0 ads.example.com", or as the name alone`, number, word)
			}
			if strings.Contains(host, ".") { // The others are this machine's own names.
				hosts = append(hosts, host)
			}
		}
	}
	return hosts, nil
}

// New returns the built-in list with more hosts or, unless it is enabled, an empty one.
func New(enabled bool, more []string) List {
	t := List{hosts: map[string]bool{}}
	if !enabled {
		return t
	}
	builtIn, _ := ParseHosts(builtInTrackers) // A test reads it.
	for _, host := range append(builtIn, more...) {
		t.hosts[host] = true
	}
	return t
}

// Blocks reports whether a page on one host may not load from another.
func (t List) Blocks(host, pageHost string) bool {
	for rest := strings.TrimSuffix(host, "."); rest != ""; _, rest, _ = strings.Cut(rest, ".") {
		if t.hosts[rest] {
			return egress.SiteOf(host) != egress.SiteOf(pageHost)
		}
	}
	return false
}

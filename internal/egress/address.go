package egress

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
	"golang.org/x/net/publicsuffix"
)

var (
	reserved = ssrf.New()

	// The clouds' metadata services that are not on a link-local address.
	metadataAddresses = []netip.Addr{
		netip.MustParseAddr("100.100.100.200"), // Alibaba
		netip.MustParseAddr("168.63.129.16"),   // Azure
		netip.MustParseAddr("192.0.0.192"),     // Oracle
		netip.MustParseAddr("fd00:ec2::254"),   // AWS
		netip.MustParseAddr("fd00:ec2::23"),    // AWS, pod identity
		netip.MustParseAddr("fd20:ce::254"),    // Google
	}
	metadataNames = []string{"metadata.google.internal", "metadata.goog"}

	// The IPv6 ranges that carry an IPv4 address, and the byte at which it starts.
	carriers = map[netip.Prefix]int{
		ssrf.IPv6NAT64Prefix:                     12,
		netip.MustParsePrefix("64:ff9b:1::/48"):  12, // NAT64, local use
		netip.MustParsePrefix("::ffff:0:0:0/96"): 12, // translated
		netip.MustParsePrefix("2002::/16"):       2,  // 6to4
	}

	loopback = []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()}
)

// destination is where a packet for addr ends up.
func destination(addr netip.Addr) netip.Addr {
	addr = addr.Unmap().WithZone("")
	for prefix, start := range carriers {
		if prefix.Contains(addr) {
			return netip.AddrFrom4([4]byte(addr.AsSlice()[start:]))
		}
	}
	return addr
}

func isMetadata(addr netip.Addr) bool {
	addr = destination(addr)
	return addr.IsLinkLocalUnicast() || slices.Contains(metadataAddresses, addr)
}

func isPrivate(addr netip.Addr) bool {
	// Every IPv4 host lies in this prefix on an IPv6-only network.
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = destination(addr)
	}
	return reserved.SafeAddr(addr.Unmap().WithZone("")) != nil
}

func isThisMachine(addr netip.Addr) bool {
	if addr = destination(addr); addr.IsLoopback() || addr.IsUnspecified() {
		return true
	}
	own, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(own, func(candidate net.Addr) bool {
		network, ok := candidate.(*net.IPNet)
		return ok && network.IP.Equal(addr.AsSlice())
	})
}

// knownAddresses gives the addresses of a host that needs no lookup.
func knownAddresses(host string) []netip.Addr {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}
	}
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return loopback
	}
	return nil
}

// IsPrivateHost reports whether a host is a private address, or a name that no public registry gives out, such as shop.test.
func IsPrivateHost(host string) bool {
	if addrs := knownAddresses(host); addrs != nil {
		return isPrivate(addrs[0])
	}
	suffix, isPublic := publicsuffix.PublicSuffix(host)
	return host != "" && !isPublic && !strings.Contains(suffix, ".")
}

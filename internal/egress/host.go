package egress

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

const maxHostBytes = 253

// hostMapping folds a name as a browser does, which allows underscores and
// hyphens anywhere.
var hostMapping = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// canonicalHost gives the one spelling that rules are compared with: an
// address in its usual notation, or a lower-case ASCII name with no final dot.
func canonicalHost(host string) (string, error) {
	if addr, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")); err == nil {
		return addr.Unmap().WithZone("").String(), nil
	}
	name, err := hostMapping.ToASCII(strings.ToValidUTF8(host, " "))
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	valid := err == nil && len(name) <= maxHostBytes
	for _, label := range labels {
		valid = valid && label != "" && strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
	}
	if !valid {
		return "", fmt.Errorf("%.80q is not a host name or an address", host)
	}
	if !isNumber(labels[len(labels)-1]) {
		return name, nil
	}
	addr, ok := parseNumericIPv4(labels)
	if !ok {
		return "", fmt.Errorf("%q is not a valid IPv4 address", host)
	}
	return addr.String(), nil
}

func isNumber(label string) bool {
	if digits, isHex := strings.CutPrefix(label, "0x"); isHex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// parseNumericIPv4 reads what browsers and inet_aton accept: one to four
// decimal, octal or hexadecimal numbers, of which the last fills the bytes left.
func parseNumericIPv4(parts []string) (netip.Addr, bool) {
	var bytes [4]byte
	if len(parts) > len(bytes) {
		return netip.Addr{}, false
	}
	for i, part := range parts {
		base, width := 10, 1
		if digits, isHex := strings.CutPrefix(part, "0x"); isHex {
			part, base = "0"+digits, 16
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 {
			width = len(bytes) - i
		}
		number, err := strconv.ParseUint(part, base, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		for at := i + width - 1; at >= i; at-- {
			bytes[at], number = byte(number&0xff), number>>8
		}
	}
	return netip.AddrFrom4(bytes), true
}

// Package egress is the one way out to the web. It resolves a name, checks the
// addresses against the policy, and connects to a checked one, so that neither
// a redirect nor a changing DNS answer can lead anywhere else.
package egress

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

// Policy says where requests may go.
type Policy struct {
	// AllowPrivate opens loopback and the LAN.
	AllowPrivate bool
	// AllowLoopback opens only this machine.
	AllowLoopback bool
	// Allowed, unless empty, is all that may be reached. Blocked wins over it.
	Allowed, Blocked Domains
	// Upstream, from [ParseUpstream], is the proxy that carries what the guard lets out.
	Upstream *url.URL
}

// Guard enforces a Policy. It is safe for concurrent use.
type Guard struct {
	policy   Policy
	stream   *activity.Stream
	ownPorts sync.Map // of uint16

	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   dialFunc
}

// New returns a guard that publishes each refusal on stream.
func New(policy Policy, stream *activity.Stream) *Guard {
	return &Guard{
		policy: policy,
		stream: stream,
		lookup: net.DefaultResolver.LookupNetIP,
		dial:   new(net.Dialer).DialContext,
	}
}

// CloseOwnPort keeps requests from a port that Spyglass serves on this machine.
func (g *Guard) CloseOwnPort(port int) {
	g.ownPorts.Store(uint16(port&0xffff), true)
}

// CheckURL refuses what can be refused without a lookup: the scheme,
// credentials, the domain lists and literal addresses.
func (g *Guard) CheckURL(u *url.URL) error {
	_, err := g.checkURL(u)
	return err
}

// CheckResolved is CheckURL plus a lookup, for a browser that makes its own
// connections. That browser may pick any address, so all must be open.
func (g *Guard) CheckResolved(ctx context.Context, u *url.URL) error {
	to, err := g.checkURL(u)
	if err != nil {
		return err
	}
	addrs, err := g.resolve(ctx, to.host)
	if err != nil {
		return explain(to, err)
	}
	for _, addr := range addrs {
		if err := g.checkAddress(to, addr); err != nil {
			return g.report(to.host, err)
		}
	}
	return nil
}

// endpoint is a canonical host and a port.
type endpoint struct {
	host string
	port uint16
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

func newEndpoint(host, port string) (endpoint, error) {
	canonical, err := canonicalHost(host)
	if err != nil {
		return endpoint{}, fault.New(fault.InvalidArgument, "%w. Check the URL.", err)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return endpoint{}, fault.New(fault.InvalidArgument, "%.20q is not a port. Use a number up to 65535.", port)
	}
	return endpoint{canonical, uint16(number)}, nil
}

var defaultPorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443", "socks5": "1080", "socks5h": "1080"}

func endpointOf(u *url.URL) (endpoint, error) {
	return newEndpoint(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func (g *Guard) checkURL(u *url.URL) (endpoint, error) {
	if u.Scheme != "http" && u.Scheme != "https" {
		return endpoint{}, g.report(u.Hostname(), refusal("scheme", "%.20s: URLs are blocked. Use an http or https URL.", u.Scheme))
	}
	if u.User != nil {
		return endpoint{}, g.report(u.Hostname(), refusal("credentials",
			"A URL that holds credentials is blocked. Take them out, and use SPYGLASS_SECRETS_FILE or an Authorization header."))
	}
	to, err := endpointOf(u)
	if err != nil {
		return to, err
	}
	if err := g.checkName(to.host); err != nil {
		return to, g.report(to.host, err)
	}
	if known := knownAddresses(to.host); known != nil {
		_, err = g.openAddresses(to, known)
	}
	return to, err
}

func (g *Guard) checkName(host string) *refused {
	switch {
	case g.policy.Blocked.covers(host):
		return refusal("blocked_domain", "%s is blocked by SPYGLASS_BLOCKED_DOMAINS. Use another site.", host)
	case len(g.policy.Allowed.rules) > 0 && !g.policy.Allowed.covers(host):
		return refusal("unlisted_domain", "%s is blocked: it is not in SPYGLASS_ALLOWED_DOMAINS. Use a listed site, or add it there.", host)
	case slices.Contains(metadataNames, host):
		return metadataRefusal(host)
	}
	return nil
}

func (g *Guard) checkAddress(to endpoint, addr netip.Addr) *refused {
	subject := to.host
	if spelled := addr.Unmap().String(); spelled != to.host {
		subject = fmt.Sprintf("%s (%s)", to.host, spelled)
	}
	_, ownPort := g.ownPorts.Load(to.port)
	switch {
	case isMetadata(addr):
		return metadataRefusal(subject)
	case ownPort && isThisMachine(addr):
		return refusal("own_port", "%s is blocked: it is Spyglass's own port, which even SPYGLASS_ALLOW_PRIVATE_NETWORK does not open.", to)
	case g.policy.AllowPrivate, g.policy.AllowLoopback && addr.Unmap().IsLoopback():
	case addr.Unmap().IsLoopback():
		return refusal("private_address", "%s is blocked: it is a private address. To test an application on this machine, run spyglass install CLIENT --dev, or set SPYGLASS_ALLOW_LOOPBACK=true. "+
			"SPYGLASS_ALLOW_PRIVATE_NETWORK=true opens the LAN too.", subject)
	case isPrivate(addr):
		return refusal("private_address", "%s is blocked: it is a private address. To reach loopback and the LAN, set SPYGLASS_ALLOW_PRIVATE_NETWORK=true.", subject)
	}
	return nil
}

// openAddresses keeps the addresses that the policy allows, and fails when none is left.
func (g *Guard) openAddresses(to endpoint, addrs []netip.Addr) ([]netip.Addr, error) {
	var open []netip.Addr
	var first *refused
	for _, addr := range addrs {
		if err := g.checkAddress(to, addr); err != nil {
			first = cmp.Or(first, err)
		} else {
			open = append(open, addr.Unmap())
		}
	}
	if len(open) == 0 {
		return nil, g.report(to.host, first)
	}
	return open, nil
}

func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if known := knownAddresses(host); known != nil {
		return known, nil
	}
	return g.lookup(ctx, "ip", host)
}

// refused is a decision against a request: a reason for programs, a detail for people.
type refused struct{ reason, detail string }

func refusal(reason, format string, args ...any) *refused {
	return &refused{reason, fmt.Sprintf(format, args...)}
}

func metadataRefusal(subject string) *refused {
	return refusal("metadata_address", "%s is blocked: it is a link-local or cloud metadata address, which even SPYGLASS_ALLOW_PRIVATE_NETWORK does not open.", subject)
}

// report publishes a refusal, and returns it as the caller's error.
func (g *Guard) report(host string, r *refused) error {
	g.stream.Publish(activity.Event{
		Level:     slog.LevelWarn,
		Component: activity.PageNetwork,
		Kind:      activity.RequestBlocked,
		Message:   r.detail,
		Fields:    map[string]any{"host": host, "reason": r.reason},
	})
	return fault.New(fault.Blocked, "%s", r.detail)
}

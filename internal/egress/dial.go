package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"spyglass/internal/fault"
)

const (
	connectTimeout = 30 * time.Second
	// headStart is how long one address has before the next is tried beside it (RFC 8305).
	headStart = 250 * time.Millisecond
)

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// DialContext connects over TCP to an address that the policy allows. A refusal
// is a [fault.Blocked]; a failure to connect gives its cause in words.
func (g *Guard) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%w. Check the URL.", err)
	}
	to, err := newEndpoint(host, port)
	if err != nil {
		return nil, err
	}
	return g.connect(ctx, to)
}

// DialTrusted connects to an address that the operator chose. The policy does
// not bind it, but it leaves through the upstream proxy unless it is local.
func (g *Guard) DialTrusted(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)
	to, err := newEndpoint(host, port)
	if err != nil {
		return nil, err
	}
	dial := g.dial
	if g.policy.Upstream != nil {
		if addrs, err := g.resolve(ctx, to.host); err != nil || !isPrivate(addrs[0]) {
			dial = g.dialUpstream
		}
	}
	conn, err := dial(ctx, network, to.String())
	return conn, explain(to, err)
}

func (g *Guard) connect(ctx context.Context, to endpoint) (net.Conn, error) {
	if err := g.checkName(to.host); err != nil {
		return nil, g.report(to.host, err)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()

	addrs, err := g.resolve(ctx, to.host)
	if err != nil && g.policy.Upstream != nil {
		return g.connectByName(ctx, to, err)
	} else if err != nil {
		return nil, explain(to, err)
	}
	if addrs, err = g.openAddresses(to, addrs); err != nil {
		return nil, err
	}
	dial := g.dial
	if g.policy.Upstream != nil {
		dial = g.dialUpstream
	}
	conn, err := race(ctx, dial, addrs, to.port)
	return conn, explain(to, err)
}

// connectByName serves networks where only the upstream proxy can resolve
// names. Its answer is never seen here, so it might be a private address.
func (g *Guard) connectByName(ctx context.Context, to endpoint, lookupErr error) (net.Conn, error) {
	if !g.policy.AllowPrivate {
		return nil, fmt.Errorf("%w (if only SPYGLASS_BROWSER_PROXY can resolve names, set SPYGLASS_ALLOW_PRIVATE_NETWORK=true)", explain(to, lookupErr))
	}
	conn, err := g.dialUpstream(ctx, "tcp", to.String())
	return conn, explain(to, err)
}

// race returns the first connection made, starting on each address when the
// one before has failed or had its head start.
func race(ctx context.Context, dial dialFunc, addrs []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)

	var firstErr error
	for started, failed := 0, 0; failed < len(addrs); {
		if started < len(addrs) {
			address := netip.AddrPortFrom(addrs[started], port).String()
			started++
			go func() {
				conn, err := dial(ctx, "tcp", address)
				select {
				case attempts <- attempt{conn, err}:
				case <-decided:
					if err == nil {
						_ = conn.Close()
					}
				}
			}()
		}
		select {
		case result := <-attempts:
			if result.err == nil {
				return result.conn, nil
			}
			firstErr = cmp.Or(firstErr, result.err)
			failed++
		case <-time.After(headStart):
		}
	}
	return nil, firstErr
}

// connectError is a failure to connect, in words.
type connectError struct {
	words string
	cause error
}

func (e *connectError) Error() string { return e.words }

func (e *connectError) Unwrap() error { return e.cause }

func explain(to endpoint, err error) error {
	if _, explained := errors.AsType[*connectError](err); explained || err == nil {
		return err
	}
	words := fmt.Sprintf("could not connect to %s: %v", to, innermost(err))
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		words = fmt.Sprintf("the host %s is unknown", to.host)
	} else if ok {
		words = fmt.Sprintf("the host %s is unknown: its lookup failed (%s)", to.host, lookup.Err)
	} else if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		words = fmt.Sprintf("the connection to %s timed out", to)
	} else if strings.Contains(words, "refused") { // Windows has its own error number for it.
		words = fmt.Sprintf("%s refused the connection", to)
	}
	return &connectError{words, err}
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

package egress

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"
	"time"

	"spyglass/internal/peer"
)

const (
	handshakeTimeout   = 10 * time.Second
	acceptRetry        = 50 * time.Millisecond
	failuresRemembered = 1024
)

// Proxy is the guard as a SOCKS5 server on loopback, for the browser. Unlike an
// HTTP proxy it never rewrites a request, and has no way to answer one: what it
// refuses reaches the page as a network error.
type Proxy struct {
	guard    *Guard
	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	failures map[endpoint]error
}

// Proxy starts a proxy on a free port.
func (g *Guard) Proxy() (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the browser's proxy: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{guard: g, listener: listener, stop: stop, failures: map[endpoint]error{}}
	g.ownPorts.Store(p.port(), true)
	p.running.Go(func() { p.accept(ctx) })
	return p, nil
}

// Addr is the host and port on which the proxy speaks SOCKS5.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Close ends every connection, and waits until they are gone.
func (p *Proxy) Close() error {
	p.stop()
	err := p.listener.Close()
	p.running.Wait()
	if err == nil {
		p.guard.ownPorts.Delete(p.port())
	}
	return err
}

// Failure says why the latest connection to u's host and port failed, or is nil.
// The browser itself learns only that the proxy gave it no connection.
func (p *Proxy) Failure(u *url.URL) error {
	to, err := endpointOf(u)
	if err != nil {
		return nil //nolint:nilerr // No connection was ever tried for such a URL.
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[to]
}

func (p *Proxy) port() uint16 { return p.listener.Addr().(*net.TCPAddr).AddrPort().Port() }

func (p *Proxy) accept(ctx context.Context) {
	for {
		client, err := p.listener.Accept()
		if err == nil {
			p.running.Go(func() { p.serve(ctx, client) })
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(acceptRetry): // Out of file handles, for now.
		}
	}
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })

	// Chromium can't give a SOCKS password, so where the system can't tell its user the port has to stay open.
	if peer.Supported() && !peer.IsOwner(client) {
		return
	}
	_ = client.SetDeadline(time.Now().Add(handshakeTimeout))
	to, err := readSOCKSRequest(client)
	if err != nil {
		return
	}
	_ = client.SetDeadline(time.Time{})

	server, err := p.guard.connect(ctx, to)
	p.record(to, err)
	if err != nil {
		_ = writeSOCKSReply(client, socksFailed)
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if writeSOCKSReply(client, socksSucceeded) != nil {
		return
	}
	p.running.Go(func() {
		defer hangUp()
		relay(server, client)
	})
	relay(client, server)
}

// relay hides the connections' types from io.Copy, whose splicing would hold
// four more file handles for each idle connection.
func relay(to io.Writer, from io.Reader) {
	_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
}

func (p *Proxy) record(to endpoint, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		delete(p.failures, to)
		return
	}
	if len(p.failures) >= failuresRemembered {
		for other := range p.failures {
			delete(p.failures, other)
			break
		}
	}
	p.failures[to] = err
}

package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/proxy"
)

const maxProxyReplyBytes = 64 << 10

// ParseUpstream reads a proxy's address, where host:port means http and "" means none.
// Its error never quotes the address, which may hold a password.
func ParseUpstream(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil //nolint:nilnil // No proxy is no error.
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	upstream, err := url.Parse(address)
	if err == nil {
		_, err = endpointOf(upstream)
	}
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, upstream.Scheme) || strings.Trim(upstream.RequestURI(), "/")+upstream.Fragment != "" {
		return nil, errors.New("write it as http://user:password@host:port or socks5://host:port, with any special character in the password percent-encoded")
	}
	return upstream, nil
}

// dialUpstream opens a tunnel to address through the operator's proxy.
func (g *Guard) dialUpstream(ctx context.Context, _, address string) (net.Conn, error) {
	upstream := g.policy.Upstream
	conn, err := g.tunnel(ctx, upstream, address)
	if err != nil {
		words := fmt.Sprintf("the proxy %s (SPYGLASS_BROWSER_PROXY) gave no connection to %s: %v", upstream.Host, address, innermost(err))
		return nil, &connectError{words, err}
	}
	return conn, nil
}

func (g *Guard) tunnel(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	if upstream.Scheme == "socks5" || upstream.Scheme == "socks5h" {
		socks, err := proxy.FromURL(upstream, g.dial)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	at, err := endpointOf(upstream)
	if err != nil {
		return nil, err
	}
	raw, err := g.dial(ctx, "tcp", at.String())
	if err != nil {
		return nil, err
	}
	conn := raw
	if upstream.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: at.host})
	}
	keep := context.AfterFunc(ctx, func() { _ = raw.Close() })
	err = requestTunnel(conn, upstream.User, address)
	if !keep() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{"User-Agent": nil}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// In HTTP and TLS the client speaks first, so the buffer takes nothing from the tunnel.
	reply, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxProxyReplyBytes)), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return nil
}

// Dial and DialContext let the SOCKS5 client connect with f.
func (f dialFunc) Dial(network, address string) (net.Conn, error) {
	return f(context.Background(), network, address)
}

func (f dialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return f(ctx, network, address)
}

package web

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	utls "github.com/refraction-networking/utls"
)

const (
	chromeUserAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
	chromeAccept    = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"
)

// pageHeader is what Chrome sends for an address that was typed.
func (c *Client) pageHeader() http.Header {
	if !c.options.Stealth {
		return http.Header{}
	}
	return http.Header{
		"Accept":                    {chromeAccept},
		"Sec-Ch-Ua":                 {`"Not:A-Brand";v="8", "Chromium";v="156", "Google Chrome";v="156"`},
		"Sec-Ch-Ua-Mobile":          {"?0"},
		"Sec-Ch-Ua-Platform":        {`"Windows"`},
		"Sec-Fetch-Dest":            {"document"},
		"Sec-Fetch-Mode":            {"navigate"},
		"Sec-Fetch-Site":            {"none"},
		"Sec-Fetch-User":            {"?1"},
		"Upgrade-Insecure-Requests": {"1"},
		"Priority":                  {"u=0, i"},
	}
}

// errOtherProtocol says that a server chose the version of HTTP that the other transport speaks.
var errOtherProtocol = errors.New("the server changed its version of HTTP")

// chromeTransport shakes hands as Chrome does. net/http chooses a version only over its own TLS, so each version has a transport.
type chromeTransport struct {
	dial         dialFunc
	http1, http2 *http.Transport
	// onlyHTTP1 saves a server that has no HTTP/2 from a wasted handshake for each request.
	onlyHTTP1 *cache[bool]
}

func newChromeTransport(dial dialFunc) *chromeTransport {
	t := &chromeTransport{dial: dial, http1: newTransport(dial), http2: newTransport(dial), onlyHTTP1: newCache[bool](time.Hour, 1000*entryOverhead)}
	t.http1.DialTLSContext = func(ctx context.Context, _, address string) (net.Conn, error) { return t.connect(ctx, address, false) }
	t.http2.DialTLSContext = func(ctx context.Context, _, address string) (net.Conn, error) { return t.connect(ctx, address, true) }
	// To net/http, a connection whose TLS is not its own is a plain one.
	t.http2.Protocols = new(http.Protocols)
	t.http2.Protocols.SetUnencryptedHTTP2(true)
	t.http2.HTTP2 = &http.HTTP2Config{MaxDecoderHeaderTableSize: 64 << 10, MaxReceiveBufferPerStream: 6 << 20}
	return t
}

func (t *chromeTransport) connect(ctx context.Context, address string, wantsHTTP2 bool) (net.Conn, error) {
	plain, err := t.dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.http1.TLSHandshakeTimeout)
	defer cancel()
	host, _, _ := net.SplitHostPort(address)
	conn := utls.UClient(plain, &utls.Config{ServerName: host}, utls.HelloCustom)
	if err = applyChromeHello(conn); err == nil {
		err = conn.HandshakeContext(ctx)
	}
	if err == nil && (conn.ConnectionState().NegotiatedProtocol == "h2") != wantsHTTP2 {
		err = errOtherProtocol
	}
	if err != nil {
		_ = plain.Close()
		return nil, err
	}
	return conn, nil
}

// applyChromeHello brings the library's latest Chrome, which is 133, up to the one that we say we are.
func applyChromeHello(conn *utls.UConn) error {
	const trustAnchors, mlDSA44, mlDSA65, mlDSA87 = 0xca34, 0x0904, 0x0905, 0x0906
	hello, err := utls.UTLSIdToSpec(utls.HelloChrome_133)
	if err != nil {
		return err
	}
	for _, extension := range hello.Extensions {
		if signatures, ok := extension.(*utls.SignatureAlgorithmsExtension); ok {
			grease := utls.SignatureScheme(0x0a0a + 0x1010*rand.IntN(16))
			signatures.SupportedSignatureAlgorithms = slices.Insert(signatures.SupportedSignatureAlgorithms, 0, grease, mlDSA44, mlDSA65, mlDSA87)
		}
	}
	hello.Extensions = utls.ShuffleChromeTLSExtensions(slices.Insert(hello.Extensions, 1, utls.TLSExtension(&utls.GenericExtension{Id: trustAnchors, Data: []byte{0, 0}})))
	return conn.ApplyPreset(&hello)
}

func (t *chromeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.http1.RoundTrip(request)
	}
	transports := map[bool]http.RoundTripper{true: t.http1, false: t.http2}
	old, _ := t.onlyHTTP1.get(request.URL.Host)
	response, err := transports[old].RoundTrip(request)
	if !errors.Is(err, errOtherProtocol) {
		return response, err
	}
	// Nothing has been sent, so this repeats nothing.
	t.onlyHTTP1.put(request.URL.Host, !old, 0)
	if request = request.Clone(request.Context()); request.GetBody != nil {
		request.Body, _ = request.GetBody() // It is a string.
	}
	return transports[!old].RoundTrip(request)
}

func (t *chromeTransport) CloseIdleConnections() {
	t.http1.CloseIdleConnections()
	t.http2.CloseIdleConnections()
}

package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	utls "github.com/refraction-networking/utls"
	"golang.org/x/net/publicsuffix"

	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

const maxURLBytes = 16 << 10

// ParseURL reads a caller's address.
func ParseURL(address string) (*url.URL, error) {
	if len(address) > maxURLBytes {
		return nil, fault.New(fault.InvalidArgument, "The URL is longer than %d bytes. Send that much data as the body of an http_request.", maxURLBytes)
	}
	return egress.ParseURL(address)
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

type transport interface {
	http.RoundTripper
	CloseIdleConnections()
}

func newTransport(dial dialFunc) *http.Transport {
	return &http.Transport{
		DialContext:            dial,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        30 * time.Second,
		TLSHandshakeTimeout:    30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// outgoing is a request to send.
type outgoing struct {
	method string
	url    *url.URL
	header http.Header
	body   string
	// trusted exempts the URL's own origin from the policy, but not where it redirects to.
	trusted bool
	// secretHeaders and secretBody say where secrets were filled in.
	secretHeaders []string
	secretBody    bool
	// follow, if set, can refuse a redirect.
	follow func(*url.URL) error
	// unpacks takes the reply for text, which may be a .gz file.
	unpacks bool
}

// transfer is one request with its redirects.
type transfer struct {
	*Client
	outgoing
}

// send returns the reply, with as much of its body as came within the limits, once there is room to work on it.
// The caller must release it.
func (c *Client) send(ctx context.Context, out outgoing) (*received, error) {
	body := &spool{dir: c.options.SpoolDir}
	defer body.close()
	reply, err := c.download(ctx, out, body)
	if err != nil {
		return nil, err
	}
	size := reply.size
	if reply.kind == binaryKind {
		size = 0
	}
	if reply.release, err = c.budget.reserve(ctx, size); err != nil {
		return nil, err
	}
	if reply.body, err = body.read(size); err != nil {
		reply.release()
		return nil, err
	}
	return reply, nil
}

func (c *Client) download(ctx context.Context, out outgoing, body *spool) (*received, error) {
	t := transfer{c, out}
	if err := t.check(ctx, out.url); err != nil {
		return nil, err
	}
	if c.budget.transfers.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer c.budget.transfers.Release(1)
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, cmp.Or(out.method, http.MethodGet), out.url.String(), strings.NewReader(out.body))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "The request cannot be sent: %s. Check the method and the URL.", secret.Scrub(err.Error()))
	}
	request.Header = http.Header{
		"User-Agent":      {c.options.UserAgent},
		"Accept":          {"text/html,application/xhtml+xml,*/*;q=0.8"},
		"Accept-Language": {"en-US,en;q=0.9"},
		"Accept-Encoding": {"gzip, deflate, br, zstd"},
	}
	maps.Copy(request.Header, out.header)

	// Some sites set a cookie and redirect to see it. It lasts for this transfer alone.
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	response, err := (&http.Client{Transport: t, CheckRedirect: t.redirect, Jar: jar}).Do(request)
	var reply *received
	if err == nil {
		defer response.Body.Close()
		reply, err = c.receive(response, body, out.unpacks)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return reply, t.explain(err)
}

func (t transfer) isHome(u *url.URL) bool {
	return u.Scheme == t.url.Scheme && strings.EqualFold(u.Host, t.url.Host)
}

func (t transfer) check(ctx context.Context, u *url.URL) error {
	if err := egress.FenceFrom(ctx).Check(u.Hostname()); err != nil {
		return err
	}
	if t.outgoing.trusted && t.isHome(u) {
		return nil
	}
	return t.options.Guard.CheckURL(u)
}

func (t transfer) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.outgoing.trusted && t.isHome(request.URL) {
		return t.Client.trusted.RoundTrip(request)
	}
	return t.guarded.RoundTrip(request)
}

func (t transfer) redirect(next *http.Request, before []*http.Request) error {
	if len(before) > t.options.MaxRedirects {
		return fault.New(fault.FetchFailed, "%s redirects more than %d times (SPYGLASS_WEB_MAX_REDIRECTS), perhaps in a loop. Try it in the browser.", t.url.Host, t.options.MaxRedirects)
	}
	if t.follow != nil {
		if err := t.follow(next.URL); err != nil {
			return err
		}
	}
	if err := t.check(next.Context(), next.URL); err != nil {
		return fault.New(fault.CodeOf(err), "%s redirects elsewhere. %w", before[len(before)-1].URL.Host, err)
	}
	if t.header.Get("Referer") == "" {
		next.Header.Del("Referer")
	}
	// net/http would send them on to another port or a subdomain, and knows only the standard ones.
	upgraded := t.url.Scheme == "http" && next.URL.Scheme == "https" && strings.EqualFold(next.URL.Host, t.url.Host)
	if t.isHome(next.URL) || upgraded {
		return nil
	}
	if t.secretBody && next.Body != nil {
		return fault.New(fault.Blocked, "%s redirects to %s, and the body holds a secret, so it was not sent on. Send it there yourself if it belongs there.", t.url.Host, next.URL.Host)
	}
	for name := range t.header {
		if secret.IsCredential(name) || slices.Contains(t.secretHeaders, name) {
			next.Header.Del(name)
		}
	}
	return nil
}

func (t transfer) explain(err error) error {
	host := t.url.Host
	// Its own text quotes the URL, which may hold a key.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if certificate, ok := errors.AsType[*utls.CertificateVerificationError](err); ok {
		err = &tls.CertificateVerificationError{Err: certificate.Err}
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.FetchFailed, "The certificate of %s is not valid (%w). Use another source.", host, certificate.Err)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "%s did not answer within %v (SPYGLASS_WEB_TIMEOUT_MS). Try again, or use another source.", host, t.options.Timeout)
	}
	return fault.New(fault.FetchFailed, "Fetching from %s failed: %.400s. Check the URL, or try again.", host, secret.Scrub(err.Error()))
}

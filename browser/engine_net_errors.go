package browser

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"spyglass/browser/netlog"
	"spyglass/internal/fault"
)

// connectionFailure asks the guard what went wrong, since the browser only knows that its proxy gave it no connection.
func (e *engine) connectionFailure(r *netlog.Request) error {
	address, err := url.Parse(r.URL)
	switch {
	case err != nil:
		return nil //nolint:nilerr // The guard never saw such an address.
	case e.proxy != nil && strings.Contains(r.Failure, "SOCKS"):
		return e.proxy.Failure(address)
	case e.proxy == nil && strings.Contains(r.Failure, "ERR_ACCESS_DENIED"):
		return e.refusals.of(address)
	}
	return nil
}

// navigationFailure says in words why a page didn't come.
func (e *engine) navigationFailure(r *netlog.Request) error {
	cause := e.connectionFailure(r)
	if fault.CodeOf(cause) == fault.Blocked {
		return cause
	}
	if r.Mocked {
		cause = errors.New("a route failed it. browser_route with remove takes that away")
	} else if cause == nil {
		cause = fmt.Errorf("%s (%s)", describeNetError(r.Failure), strings.TrimPrefix(r.Failure, "net::"))
	}
	return fault.New(fault.NavigationFailed, "%s could not be opened: %s.", netlog.ShownURL(r.URL), strings.TrimSuffix(cause.Error(), "."))
}

func describeNetError(failure string) string {
	for _, known := range [][2]string{
		{"ERR_CERT_", "its certificate can't be trusted. Check the address; the site's owner must mend the certificate"},
		{"ERR_SSL_", "no secure connection could be made. If the site has no TLS, give its address with http://"},
		{"TOO_MANY_REDIRECTS", "it redirects in a loop. Clearing its cookies may help"},
		{"NAME_NOT_RESOLVED", "the host is unknown. Check its spelling"},
		{"CONNECTION_REFUSED", "the connection was refused. Check the port, and that the server runs"},
		{"UNSAFE_PORT", "browsers refuse that port, as another protocol's. Serve the page on another"},
		{"INTERNET_DISCONNECTED", "there is no network. If the session emulates that, browser_emulate with network online ends it"},
		{"TIMED_OUT", "the server didn't answer in time. Try again later"},
		{"EMPTY_RESPONSE", "the server hung up without answering. Try again later"},
	} {
		if strings.Contains(failure, known[0]) {
			return known[1]
		}
	}
	return "the request failed. Check the address, and try again"
}

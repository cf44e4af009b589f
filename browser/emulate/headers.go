package emulate

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"

	"spyglass/internal/secret"
)

const maxHeaderBytes = 32 << 10

// Headers are added to the requests for some origins.
type Headers map[string]map[string]string

// browsersOwn are the headers that the browser refuses, or writes over.
var browsersOwn = []string{"Host", "Content-Length", "Connection", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Cookie", "Cookie2", "Set-Cookie"}

func (h Headers) check() (Headers, error) {
	if h == nil {
		return nil, nil
	}
	checked, size := Headers{}, 0
	for written, headers := range h {
		u, err := url.Parse(written)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(written, "*?#") || len(u.Path) > 1 {
			return nil, invalid(`%.100q is not an origin. headers takes {"https://example.com": {"Name": "value"}}.`, written)
		}
		origin := originOf(u)
		if checked[origin] == nil {
			checked[origin] = map[string]string{}
		}
		for name, value := range headers {
			switch name = http.CanonicalHeaderKey(name); {
			case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
				return nil, invalid("the header %.100q has a character that HTTP doesn't allow, such as a line break. Take it out.", name)
			case slices.Contains(browsersOwn, name) || strings.HasPrefix(name, "Proxy-"):
				return nil, invalid("the browser sets %s itself. Leave it out; a cookie is set with browser_set_cookie.", name)
			}
			checked[origin][name], size = value, size+len(name)+len(value)
		}
		if size += len(origin); size > maxHeaderBytes {
			return nil, invalid("the headers have more than %d bytes. Give fewer.", maxHeaderBytes)
		}
	}
	return checked, nil
}

// originOf spells an origin as the browser does.
func originOf(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	if ascii, err := idna.ToASCII(host); err == nil {
		host = ascii
	}
	return u.Scheme + "://" + host
}

// For returns those of an address.
func (h Headers) For(address string) map[string]string {
	if len(h) == 0 {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	return h[originOf(u)]
}

// FillSecrets puts the vault's values in checked headers, and has the log hide each value that may be a credential.
func (h Headers) FillSecrets(vault secret.Vault, log *secret.Mask) error {
	for origin, headers := range h {
		for name, value := range headers {
			filled, _, err := vault.Expand(value, secret.Destination{Origin: origin, Private: secret.IsCredential(name)})
			if err != nil {
				return err
			}
			if headers[name] = filled; secret.IsCredential(name) {
				log.Add(filled)
			} else {
				log.AddSparingly(filled)
			}
		}
	}
	return nil
}

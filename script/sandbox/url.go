package sandbox

import (
	"encoding/json"

	"github.com/nlnwa/whatwg-url/url"
)

var urlSetters = map[string]func(*url.Url, string){
	"protocol": (*url.Url).SetProtocol,
	"username": (*url.Url).SetUsername,
	"password": (*url.Url).SetPassword,
	"host":     (*url.Url).SetHost,
	"hostname": (*url.Url).SetHostname,
	"port":     (*url.Url).SetPort,
	"pathname": (*url.Url).SetPathname,
	"search":   (*url.Url).SetSearch,
	"hash":     (*url.Url).SetHash,
}

// parseURL serves url.js. It replies with a URL's parts, after setting one if
// asked to, or with null for an invalid URL. net/url differs too much from a browser.
func parseURL(body string) (string, error) {
	var request struct{ Input, Base, Part, Value string }
	if err := json.Unmarshal([]byte(body), &request); err != nil {
		return "", err
	}
	u, err := url.ParseRef(request.Base, request.Input)
	if err != nil {
		return "null", nil // The script decides whether that is an error.
	}
	if set, ok := urlSetters[request.Part]; ok {
		set(u, request.Value)
	}
	origin := "null"
	if u.IsSpecialScheme() && u.Scheme() != "file" {
		origin = u.Protocol() + "//" + u.Host()
	}
	parts, err := json.Marshal(map[string]string{
		"href": u.Href(false), "origin": origin, "protocol": u.Protocol(),
		"username": u.Username(), "password": u.Password(),
		"host": u.Host(), "hostname": u.Hostname(), "port": u.Port(),
		"pathname": u.Pathname(), "search": u.Search(), "hash": u.Hash(),
	})
	return string(parts), err
}

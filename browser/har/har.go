// Package har writes requests as an HTTP Archive 1.2, without their credentials.
package har

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
	"spyglass/internal/secret"
)

// Exchange is a request with both of its bodies.
type Exchange struct {
	netlog.Request
	// Missing says why there is no response body, where there was one.
	Missing string
}

type object = map[string]any

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Write returns the archive. known hides the passwords that the session has met, but for the plain ones that its caller typed.
func Write(exchanges []Exchange, known *secret.Mask, typed []string) ([]byte, error) {
	m := newMasker(exchanges, known, typed)
	entries := []object{}
	for _, e := range exchanges {
		entries = append(entries, m.entry(e))
	}
	return json.Marshal(object{"log": object{"version": "1.2", "creator": object{"name": "Spyglass", "version": "1"}, "entries": entries}})
}

func (m masker) entry(e Exchange) object {
	waited, took := milliseconds(e.Waited()), milliseconds(max(e.Duration(), e.Waited()))
	entry := object{
		"startedDateTime": e.Started.UTC().Format("2006-01-02T15:04:05.000Z"), "time": took, "request": m.request(e), "response": m.response(e),
		"cache": object{}, "timings": object{"send": 0, "wait": waited, "receive": took - waited}, "_resourceType": strings.ToLower(string(e.Kind)),
	}
	if e.Mocked {
		entry["comment"] = "Mocked by a route."
	}
	if e.Kind == network.ResourceTypeWebSocket {
		messages := []object{}
		for _, message := range e.Messages {
			direction := map[bool]string{true: "send", false: "receive"}[message.Sent]
			messages = append(messages, object{"type": direction, "time": float64(message.Time.UnixMicro()) / 1e6, "opcode": 1, "data": m.data(message.Text)})
		}
		entry["_webSocketMessages"] = messages
	}
	return entry
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (m masker) request(e Exchange) object {
	address, query := m.line(e.ShownURL()), []pair{}
	if u, err := url.Parse(address); err == nil {
		query = pairs(u.Query(), func(_, value string) string { return value })
	}
	request := object{
		"method": e.Method, "url": address, "httpVersion": version(e), "cookies": []pair{}, "headers": m.headers(e.Sent),
		"queryString": query, "headersSize": -1, "bodySize": len(e.Body),
	}
	if e.HasBody {
		sent := object{"mimeType": netlog.HeaderOf(e.Sent).Get("Content-Type"), "text": m.data(e.Body)}
		if e.Body == "" || !utf8.ValidString(e.Body) {
			sent["text"], sent["comment"] = "", "Not kept: it was a file, too large, or typed by a person."
		}
		request["postData"] = sent
	}
	return request
}

func (m masker) response(e Exchange) object {
	content := object{"size": len(e.Response), "mimeType": cmp.Or(e.MediaType, "x-unknown")}
	switch {
	case e.Missing != "":
		content["comment"] = e.Missing
	case !utf8.ValidString(e.Response):
		content["text"], content["encoding"] = base64.StdEncoding.EncodeToString([]byte(m.known(e.Response))), "base64"
	case strings.Contains(e.MediaType, "script") || strings.Contains(e.MediaType, "html") || e.MediaType == "text/css":
		content["text"] = m.code(e.Response)
	default:
		content["text"] = m.data(e.Response)
	}
	response := object{
		"status": e.Status, "statusText": http.StatusText(e.Status), "httpVersion": version(e), "cookies": []pair{}, "headers": m.headers(e.Received),
		"content": content, "redirectURL": m.line(netlog.HeaderOf(e.Received).Get("Location")), "headersSize": -1, "bodySize": -1, "_transferSize": e.Bytes,
	}
	if failure := e.Fault(); failure != "" {
		response["_error"] = failure
	}
	return response
}

func version(e Exchange) string {
	return cmp.Or(map[string]string{"h2": "HTTP/2.0", "h3": "HTTP/3.0"}[e.Protocol], "HTTP/1.1")
}

func (m masker) headers(raw network.Headers) []pair {
	header := netlog.HeaderOf(raw)
	for name, values := range header {
		header[name] = strings.Split(values[0], "\n") // The protocol joins those of one name.
	}
	return pairs(header, func(name, value string) string { return m.known(secret.Header(name, value)) })
}

func pairs(values map[string][]string, shown func(name, value string) string) []pair {
	list := []pair{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			list = append(list, pair{name, shown(name, value)})
		}
	}
	return list
}

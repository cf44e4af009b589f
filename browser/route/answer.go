package route

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/network"
)

// AnswerHeaders are the route's own, and what a page needs to read its answer.
func (r Route) AnswerHeaders(kind network.ResourceType, request http.Header) http.Header {
	header := allowOrigin(request)
	header.Set("Content-Type", r.mediaType(kind)+"; charset=utf-8")
	header.Set("Cache-Control", "no-store") // Or it would outlive its route.
	if request.Get("Origin") != "" && len(r.Headers) > 0 {
		header.Set("Access-Control-Expose-Headers", strings.Join(slices.Sorted(maps.Keys(r.Headers)), ", "))
	}
	for name, value := range r.Headers {
		header.Set(name, value)
	}
	return header
}

func (r Route) mediaType(kind network.ResourceType) string {
	switch {
	case kind == network.ResourceTypeScript:
		return "text/javascript"
	case kind == network.ResourceTypeStylesheet:
		return "text/css"
	case kind == network.ResourceTypeEventSource:
		return "text/event-stream"
	case json.Valid([]byte(r.Body)):
		return "application/json"
	case strings.HasPrefix(r.Body, "<svg"):
		return "image/svg+xml"
	case kind == network.ResourceTypeDocument || strings.HasPrefix(r.Body, "<"):
		return "text/html"
	}
	return "text/plain"
}

// PreflightFor returns the method that a request asks leave for, or "" if it is no CORS preflight.
func PreflightFor(method string, request http.Header) string {
	if method != http.MethodOptions {
		return ""
	}
	return request.Get("Access-Control-Request-Method")
}

// PreflightHeaders allow what a preflight asks for, once.
func PreflightHeaders(request http.Header) http.Header {
	header := allowOrigin(request)
	header.Set("Access-Control-Allow-Methods", request.Get("Access-Control-Request-Method"))
	header.Set("Access-Control-Allow-Headers", cmp.Or(request.Get("Access-Control-Request-Headers"), "accept"))
	header.Set("Access-Control-Max-Age", "0")
	return header
}

func allowOrigin(request http.Header) http.Header {
	header := http.Header{}
	if origin := request.Get("Origin"); origin != "" {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
	}
	return header
}

package api

import (
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

// Access says who may call over the network, and how much.
type Access struct {
	// Token lets any caller in.
	Token string
	// Tokenless is who gets in without it. /healthz is open to all.
	Tokenless Callers
	// OpenMetrics opens /metrics to all too.
	OpenMetrics bool
	// Hosts are the names that the server answers to, besides loopback.
	Hosts []string
	// Origins may call from a browser, besides the server's own.
	Origins       []string
	MaxBodyBytes  int
	MaxConcurrent int
}

// guard stands between the network and every route.
func (s *Server) guard(next http.Handler) http.Handler {
	access := s.options.Access
	places := make(chan struct{}, access.MaxConcurrent)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		if r.URL.Path == healthPath {
			next.ServeHTTP(w, r)
			return
		}
		if err := access.checkSource(r); err != nil {
			s.refuse(w, r, err)
			return
		}
		if access.answerCORS(w, r) || access.signIn(w, r) {
			return
		}
		if err := access.authorize(r); err != nil {
			if s.logRefusal(r, err); !sendToSignIn(w, r) {
				problemFor(err).write(w)
			}
			return
		}
		if r.ContentLength > int64(access.MaxBodyBytes) {
			s.refuse(w, r, bodyTooLarge(access.MaxBodyBytes))
			return
		}
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, withBridgedCaller(r))
		default:
			s.refuse(w, r, fault.New(fault.Busy,
				"%d requests are in progress. Try again in a moment, or raise SPYGLASS_HTTP_MAX_CONCURRENT.", access.MaxConcurrent))
		}
	})
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	s.logRefusal(r, err)
	problemFor(err).write(w)
}

func (s *Server) logRefusal(r *http.Request, err error) {
	p := problemFor(err)
	s.options.Stream.Publish(activity.Event{
		Level: slog.LevelWarn, Component: activity.HTTP, Message: "refused a request",
		Fields: map[string]any{"method": r.Method, "path": r.URL.Path, "status": p.Status, "code": p.Code, "from": r.RemoteAddr},
	})
}

func bodyTooLarge(limit int) error {
	return fault.New(fault.TooLarge, "the request's body is over %d bytes. Send less, or raise SPYGLASS_HTTP_MAX_BODY_BYTES.", limit)
}

// withBridgedCaller labels a bridge's calls. The label grants nothing, so it needs no proof.
func withBridgedCaller(r *http.Request) *http.Request {
	values := r.Header.Values(openapi.MCPClientHeader)
	if len(values) == 0 {
		return r
	}
	name, _ := url.PathUnescape(values[0])
	toolsets := strings.Fields(r.Header.Get(openapi.ToolsetsHeader))
	return r.WithContext(openapi.WithCaller(r.Context(), openapi.Caller{Kind: openapi.ByMCP, Name: name, Toolsets: toolsets}))
}

// checkSource keeps web pages away, whether they use the server's address or rebind a name of their own to it.
func (a Access) checkSource(r *http.Request) error {
	if host := hostname(r.Host); !IsLoopback(host) && !slices.ContainsFunc(a.Hosts, func(h string) bool { return hostname(h) == host }) {
		return fault.New(fault.Forbidden, "this server does not answer to the name %.100q. Add it to SPYGLASS_ALLOWED_HOSTS.", host)
	}
	origin := r.Header.Get("Origin")
	if a.allowsOrigin(origin) {
		return nil
	}
	if origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return fault.New(fault.Forbidden, "pages from %.100q may not call this server. Add that to SPYGLASS_ALLOWED_ORIGINS.", origin)
	}
	// A page sends no Origin when it loads an image or follows a link.
	if site := r.Header.Get("Sec-Fetch-Site"); (site == "cross-site" || site == "same-site") && !isLinkToPage(r) {
		return fault.New(fault.Forbidden, "another site may not send a browser here. Type the address, or call it from a program.")
	}
	return nil
}

func (a Access) allowsOrigin(origin string) bool {
	return slices.ContainsFunc(a.Origins, func(allowed string) bool { return strings.EqualFold(allowed, origin) })
}

func isLinkToPage(r *http.Request) bool {
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" && slices.Contains([]string{"/", "/docs", signInPath}, r.URL.Path)
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func hostname(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.Trim(hostPort, "[]"))
}

// answerCORS lets an allowed origin read replies, and reports whether the request was only its preflight.
func (a Access) answerCORS(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if !a.allowsOrigin(origin) {
		return false
	}
	w.Header().Add("Vary", "Origin")
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "*")
	if r.Method != http.MethodOptions {
		return false
	}
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}

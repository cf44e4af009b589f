package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

const (
	// From this revision on, there are no sessions.
	firstStatelessRevision = "2026-07-28"
	sessionTimeout         = time.Hour
)

type httpHandler struct {
	adapter
	stateful, stateless http.Handler
	sessions            *sessionTable

	mu sync.Mutex
	// servers has one for each choice of toolsets that a client has made.
	servers map[string]*sdk.Server
}

type serverKey struct{}

// Limits bound what clients over HTTP may cost.
type Limits struct{ MaxBodyBytes, MaxSessions int }

// NewHandler speaks Streamable HTTP. A client may narrow its tools with ?toolsets=, and choose
// its browser session with ?session=. The caller must check Host, Origin and the token.
func NewHandler(api Operations, options Options, limits Limits) http.Handler {
	chosen := func(r *http.Request) *sdk.Server {
		server, _ := r.Context().Value(serverKey{}).(*sdk.Server)
		return server
	}
	return &httpHandler{
		adapter:  adapter{api: api, options: options},
		servers:  map[string]*sdk.Server{},
		sessions: &sessionTable{limit: limits.MaxSessions, byID: map[string]*sessionEntry{}},
		stateful: sdk.NewStreamableHTTPHandler(chosen, &sdk.StreamableHTTPOptions{
			DisableLocalhostProtection: true, MaxRequestBodyBytes: int64(limits.MaxBodyBytes), SessionTimeout: sessionTimeout,
		}),
		stateless: sdk.NewStreamableHTTPHandler(chosen, &sdk.StreamableHTTPOptions{
			DisableLocalhostProtection: true, MaxRequestBodyBytes: int64(limits.MaxBodyBytes), Stateless: true, PropagateRequestCancellation: true,
		}),
	}
}

func (h *httpHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	toolsets, err := Narrow(h.options.Toolsets, strings.Split(strings.Join(query["toolsets"], ","), ","))
	if err != nil {
		refuse(w, http.StatusBadRequest, "invalid_argument", "?toolsets= "+err.Error()+".")
		return
	}
	server, err := h.serverFor(r.Context(), toolsets)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, "unavailable", err.Error())
		return
	}
	via := connection{
		transport: "http", session: query.Get("session"),
		stateless: r.Header.Get("Mcp-Protocol-Version") >= firstStatelessRevision,
	}
	r = r.WithContext(context.WithValue(context.WithValue(r.Context(), serverKey{}, server), connectionKey{}, via))
	if via.stateless {
		h.stateless.ServeHTTP(w, r)
		return
	}
	release := h.sessions.hold(r.Header.Get("Mcp-Session-Id"))
	defer release()
	if r.Method == http.MethodGet {
		defer h.presence.holdStream(r.Header.Get("Mcp-Session-Id"))()
	}
	h.stateful.ServeHTTP(w, r)
}

func (h *httpHandler) serverFor(ctx context.Context, toolsets []string) (*sdk.Server, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := strings.Join(toolsets, ",")
	if h.servers[key] == nil {
		server, err := h.newServer(ctx, toolsets)
		if err != nil {
			return nil, err
		}
		server.AddReceivingMiddleware(h.sessions.track)
		h.servers[key] = server
	}
	return h.servers[key], nil
}

// Narrow returns the offered toolsets that are wanted. Wanting none, or "all", means all of them.
func Narrow(offered, wanted []string) ([]string, error) {
	var names []string
	for _, name := range wanted {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "all":
			names = append(names, offered...)
		case slices.Contains(offered, name):
			names = append(names, name)
		case name != "":
			return nil, fmt.Errorf("has %.40q, which is not on offer. Choose from: all, %s", name, strings.Join(offered, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(offered), func(name string) bool {
		return len(names) > 0 && !slices.Contains(names, name)
	}), nil
}

func refuse(w http.ResponseWriter, status int, code, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(openapi.Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: detail})
}

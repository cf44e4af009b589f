package openapi

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"strings"
)

// The headers that client and server add to HTTP. Text in them is percent-encoded.
const (
	// DryRunHeader asks the server to validate a request and run nothing.
	DryRunHeader = "Spyglass-Dry-Run"
	// ProgressHeader asks for progress, and carries it back in 102 responses.
	ProgressHeader = "Spyglass-Progress"
	// MCPClientHeader names the MCP client that a bridge calls for.
	MCPClientHeader = "Spyglass-Mcp-Client"
	// ToolsetsHeader lists that client's toolsets, with spaces between them.
	ToolsetsHeader = "Spyglass-Toolsets"
	// TextHeader is the text that goes with an image.
	TextHeader = "Spyglass-Text"
)

type inProcessKey struct{}

// InProcess reports whether a request with this context came from a [NewClient], not the network.
func InProcess(ctx context.Context) bool { return ctx.Value(inProcessKey{}) != nil }

// NewClient calls a handler directly. The context reaches it, with its [Caller] and values.
func NewClient(handler http.Handler) *Client {
	return &Client{baseURL: "http://localhost", send: func(request *http.Request) (*response, error) {
		reply := &response{status: http.StatusOK, header: http.Header{}}
		handler.ServeHTTP(reply, request.WithContext(context.WithValue(request.Context(), inProcessKey{}, true)))
		return reply, nil
	}}
}

func (r *response) Header() http.Header { return r.header }

func (r *response) WriteHeader(status int) { r.status = status }

func (r *response) Write(data []byte) (int, error) {
	r.body = append(r.body, data...)
	return len(data), nil
}

// Dial calls the server at baseURL. It connects on first use; token may be empty.
func Dial(baseURL, token string) *Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16}
	return &Client{baseURL: strings.TrimRight(baseURL, "/"), send: func(request *http.Request) (*response, error) {
		ctx := request.Context()
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		if caller := CallerFrom(ctx); caller.Kind == ByMCP {
			request.Header.Set(MCPClientHeader, url.PathEscape(caller.Name))
			request.Header.Set(ToolsetsHeader, strings.Join(caller.Toolsets, " "))
		}
		if ctx.Value(progressKey{}) != nil {
			request.Header.Set(ProgressHeader, "true")
			request = request.WithContext(traceProgress(ctx))
		}
		reply, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		return readResponse(reply)
	}}
}

func traceProgress(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
			if message, _ := url.PathUnescape(header.Get(ProgressHeader)); message != "" {
				ReportProgress(ctx, message)
			}
			return nil
		},
	})
}

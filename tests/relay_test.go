package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/mafredri/cdp/devtool"

	"spyglass/tests/harness"
)

// relay stands between a server and a real browser, so that a test can delay or refuse a command.
type relay struct {
	check atomic.Pointer[func(method string) (refusal string)]
}

// onCommand has check see each later command. It may block, and may return the message to refuse the command with.
func (r *relay) onCommand(check func(method string) (refusal string)) { r.check.Store(&check) }

// startRelayed starts a server that reaches its browser through a relay.
func startRelayed(t *testing.T) (*harness.Server, *relay) {
	t.Helper()
	address, _ := startOwnBrowser(t, "about:blank")
	version, err := devtool.New(address).Version(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{}
	r.onCommand(func(string) string { return "" })
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.serve(w, request, version.WebSocketDebuggerURL) }))
	t.Cleanup(front.Close)
	return harness.Start(t, onLoopback(harness.Settings{"BROWSER_MODE": "connect", "BROWSER_URL": strings.Replace(front.URL, "http", "ws", 1)})), r
}

func (r *relay) serve(w http.ResponseWriter, request *http.Request, address string) {
	ctx := request.Context()
	browser, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return
	}
	defer func() { _ = browser.CloseNow() }()
	server, err := websocket.Accept(w, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = server.CloseNow() }()
	browser.SetReadLimit(-1)
	server.SetReadLimit(-1)
	go func() {
		for {
			kind, data, err := browser.Read(ctx)
			if err != nil || server.Write(ctx, kind, data) != nil {
				return
			}
		}
	}()
	for {
		kind, data, err := server.Read(ctx)
		var command struct {
			ID                int
			SessionID, Method string
		}
		if err != nil || json.Unmarshal(data, &command) != nil {
			return
		}
		to := browser
		if refusal := (*r.check.Load())(command.Method); refusal != "" {
			to, data = server, fmt.Appendf(nil, `{"id":%d,"error":{"code":-32000,"message":%q},"sessionId":%q}`, command.ID, refusal, command.SessionID)
		}
		if to.Write(ctx, kind, data) != nil {
			return
		}
	}
}

package browser

import (
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
)

// socketHandlers keep a page's WebSockets in the list of requests. No reply waits for one.
func (t *tab) socketHandlers() devtools.Handlers {
	s := t.session
	message := func(event *network.WebSocketFrameSentReply, sent bool) {
		if r := t.sockets[event.RequestID]; r != nil {
			// A page may send a field's value at each key, and no mask knows the start of a password.
			r.AddMessage(event.Response, sent, s.person.inControl || time.Now().Before(s.typingSecretUntil))
			s.requests.Grew(len(event.Response.PayloadData))
		}
	}
	return devtools.Handlers{
		"Network.webSocketCreated": on(t, func(event *network.WebSocketCreatedReply) {
			r := netlog.NewSocket(event, s.person.inControl)
			r.Tab, t.loading.hasChannel = t.id, true
			if s.requests.Add(r); len(t.sockets) < netlog.MaxInFlight {
				t.sockets[r.ID] = r
			}
			s.trace.addRequestLocked(r, event.URL)
		}),
		"Network.webSocketHandshakeResponseReceived": on(t, func(event *network.WebSocketHandshakeResponseReceivedReply) {
			if r := t.sockets[event.RequestID]; r != nil {
				r.Status, r.Received = event.Response.Status, event.Response.Headers
			}
		}),
		"Network.webSocketFrameSent":     on(t, func(event *network.WebSocketFrameSentReply) { message(event, true) }),
		"Network.webSocketFrameReceived": on(t, func(event *network.WebSocketFrameSentReply) { message(event, false) }),
		"Network.webSocketFrameError": on(t, func(event *network.WebSocketFrameErrorReply) {
			if r := t.sockets[event.RequestID]; r != nil {
				r.Failure = event.ErrorMessage
			}
		}),
		"Network.webSocketClosed": on(t, func(event *network.WebSocketClosedReply) { t.socketClosedLocked(event.RequestID) }),
	}
}

func (t *tab) socketClosedLocked(id network.RequestID) {
	if r := t.sockets[id]; r != nil {
		r.Ended = time.Now()
		delete(t.sockets, id)
		t.session.trace.fetchBodyLocked(r)
	}
}

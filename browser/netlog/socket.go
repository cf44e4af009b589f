package netlog

import (
	"fmt"
	"net/http"
	"time"

	"github.com/mafredri/cdp/protocol/network"
)

const (
	// MaxMessages is how many of its latest messages a WebSocket keeps.
	MaxMessages     = 50
	maxMessageBytes = 16 << 10
	textOpcode      = 1
)

// Message is one that went through a WebSocket.
type Message struct {
	Time time.Time `json:"time"`
	Sent bool      `json:"sent" doc:"Whether the page sent it."`
	Text string    `json:"text" doc:"Untrusted text from the web, or in brackets why there is none."`
}

// NewSocket records a WebSocket that a page has begun to open.
func NewSocket(event *network.WebSocketCreatedReply, withheld bool) *Request {
	return &Request{
		ID: event.RequestID, Kind: network.ResourceTypeWebSocket, Method: http.MethodGet, URL: event.URL[:min(len(event.URL), maxURL)],
		Started: time.Now(), Background: true, Repeated: true, Withheld: withheld,
	}
}

// AddMessage keeps a WebSocket's message. Of a withheld one it keeps only that there was one.
func (r *Request) AddMessage(frame network.WebSocketFrame, sent, withheld bool) {
	m := Message{Time: time.Now(), Sent: sent, Text: frame.PayloadData}
	switch {
	case withheld:
		m.Text = "[not kept: it may hold a password]"
	case frame.Opcode != textOpcode:
		m.Text = fmt.Sprintf("[binary, about %d bytes]", len(m.Text)/4*3)
	case len(m.Text) > maxMessageBytes:
		m.Text = fmt.Sprintf("[text of %d bytes]", len(m.Text))
	}
	r.Messages = append(r.Messages[max(0, len(r.Messages)-MaxMessages+1):], m)
	r.MessageCount++
}

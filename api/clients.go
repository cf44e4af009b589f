package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"spyglass/internal/activity"
)

// MCPClient is what an MCP client says of itself, and how it is connected.
type MCPClient struct {
	Name      string `json:"name" maxLength:"200"`
	Version   string `json:"version,omitempty" maxLength:"200"`
	Protocol  string `json:"protocol,omitempty" maxLength:"40" doc:"The MCP revision."`
	Transport string `json:"transport" enum:"stdio,http"`
	Session   string `json:"session,omitempty" maxLength:"200" doc:"The session of its calls that name none."`
}

// ConnectedClient is an MCP client that is connected now.
type ConnectedClient struct {
	MCPClient
	ConnectedAt time.Time `json:"connected_at"`
}

type clientsReply struct {
	Clients []ConnectedClient `json:"clients"`
	reply
}

type attachInput struct{ Body MCPClient }

type clientList struct {
	mu        sync.Mutex
	connected []*ConnectedClient
}

func (s *Server) registerClients() {
	register(s, operation{
		id: "client_list", method: http.MethodGet, path: "/v1/clients", readOnly: true, unlogged: true,
		description: "List the connected MCP clients.",
	}, s.listClients)

	// An open request, unlike an entry that must be deleted, also ends when a bridge is killed.
	register(s, operation{
		id: "client_attach", method: http.MethodPost, path: "/v1/clients", endless: true, unlogged: true, redact: activity.Plain,
		description: "List an MCP client as connected for as long as this request stays open. It is answered when the server stops.",
	}, s.attachClient)
}

func (s *Server) listClients(context.Context, *struct{}) (clientsReply, error) {
	s.clients.mu.Lock()
	defer s.clients.mu.Unlock()
	out := clientsReply{Clients: []ConnectedClient{}}
	for _, client := range s.clients.connected {
		out.Clients = append(out.Clients, *client)
	}
	out.reply = listing(out.Clients, "No MCP client is connected.", func(c ConnectedClient) string {
		return fmt.Sprintf("%s %s, over %s since %s", c.Name, c.Version, c.Transport, c.ConnectedAt.Format(time.RFC3339))
	})
	return out, nil
}

func (s *Server) attachClient(ctx context.Context, in *attachInput) (reply, error) {
	client := &ConnectedClient{MCPClient: in.Body, ConnectedAt: time.Now()}
	change := func(message string, edit func([]*ConnectedClient) []*ConnectedClient) {
		s.clients.mu.Lock()
		s.clients.connected = edit(s.clients.connected)
		s.clients.mu.Unlock()
		s.options.Stream.Publish(activity.Event{Level: slog.LevelInfo, Component: activity.MCP, Message: message, Fields: map[string]any{
			"client": client.Name, "version": client.Version, "protocol": client.Protocol, "transport": client.Transport,
		}})
	}
	change("client connected", func(list []*ConnectedClient) []*ConnectedClient { return append(list, client) })
	<-ctx.Done()
	change("client disconnected", func(list []*ConnectedClient) []*ConnectedClient {
		return slices.DeleteFunc(list, func(other *ConnectedClient) bool { return other == client })
	})
	return reply{"The server is stopping."}, nil
}

package mcp

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// AttachOperation lists a client as connected for as long as the call lasts.
const AttachOperation = "client_attach"

const (
	// A client over HTTP need not say that it has left. One that holds a stream open has left once that stays closed.
	quietMemory   = 5 * time.Minute
	streamMemory  = 5 * time.Second
	reattachAfter = time.Second
	maxListed     = 256
)

type client struct{ name, version, protocol, transport, session string }

func describeClient(req sdk.Request, via connection) client {
	c := client{transport: via.transport, session: via.session}
	if req, ok := req.(request); ok {
		c.protocol = short(req.ProtocolVersion())
		if info := req.ClientInfo(); info != nil {
			c.name, c.version = cmp.Or(short(info.Name), "unnamed"), short(info.Version)
		}
	}
	return c
}

func short(text string) string { return fmt.Sprintf("%.40s", text) }

// presence keeps the server's list of connected clients up to date, from this process or across a bridge.
type presence struct {
	mu sync.Mutex
	// listed is keyed by the SDK's session or, for a stateless client, by its description.
	listed map[any]*listing
}

type listing struct {
	sessionID string
	// expiry is nil over stdio, and is stopped while the client holds a stream.
	expiry  *time.Timer
	streams int
}

func (p *presence) notice(api Operations, req sdk.Request, c client, via connection) {
	session, ok := req.GetSession().(*sdk.ServerSession)
	if !ok || c.name == "" {
		return
	}
	var key any = session
	if via.stateless {
		key = c
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.listed[key]; known != nil || len(p.listed) >= maxListed {
		if known != nil && known.expiry != nil && known.expiry.Stop() {
			known.expiry.Reset(quietMemory)
		}
		return
	}
	if p.listed == nil {
		p.listed = map[any]*listing{}
	}
	ctx, detach := context.WithCancel(context.Background())
	entry := &listing{sessionID: session.ID()}
	forget := func() {
		detach()
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.listed[key] == entry {
			delete(p.listed, key)
		}
	}
	if p.listed[key] = entry; via.transport == "http" {
		entry.expiry = time.AfterFunc(quietMemory, forget)
	}
	go attach(ctx, api, c)
	if !via.stateless {
		go func() {
			_ = session.Wait()
			forget()
		}()
	}
}

// holdStream keeps a session's client listed until release, and a moment longer, in which it may connect again.
func (p *presence) holdStream(sessionID string) (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.listed {
		if sessionID == "" || entry.sessionID != sessionID || entry.expiry == nil {
			continue
		}
		entry.streams++
		entry.expiry.Stop()
		return func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if entry.streams--; entry.streams == 0 {
				entry.expiry.Reset(streamMemory)
			}
		}
	}
	return func() {}
}

// attach calls again when a server stops, as another may take its place.
func attach(ctx context.Context, api Operations, c client) {
	for {
		_, _ = api.Call(ctx, AttachOperation, map[string]any{
			"name": c.name, "version": c.version, "protocol": c.protocol, "transport": c.transport, "session": short(c.session),
		})
		select {
		case <-ctx.Done():
			return
		case <-time.After(reattachAfter):
		}
	}
}

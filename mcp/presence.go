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
	// A stateless client never says that it has left.
	statelessMemory = 5 * time.Minute
	reattachAfter   = time.Second
	maxListed       = 256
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
	// listed is keyed by the SDK's session or, with a timer to forget it, by a stateless client's description.
	listed map[any]*time.Timer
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
	if timer, known := p.listed[key]; known || len(p.listed) >= maxListed {
		if timer != nil && timer.Stop() {
			timer.Reset(statelessMemory)
		}
		return
	}
	if p.listed == nil {
		p.listed = map[any]*time.Timer{}
	}
	ctx, detach := context.WithCancel(context.Background())
	forget := func() {
		detach()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.listed, key)
	}
	go attach(ctx, api, c)
	if via.stateless {
		p.listed[key] = time.AfterFunc(statelessMemory, forget)
		return
	}
	p.listed[key] = nil
	go func() {
		_ = session.Wait()
		forget()
	}()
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

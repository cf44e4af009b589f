package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessionTable bounds the sessions over HTTP. Many clients leave without ending theirs, so refusing new ones would
// lock everyone out. It ends the longest idle instead, whose client gets the 404 that tells it to initialize again.
type sessionTable struct {
	limit int

	mu   sync.Mutex
	byID map[string]*sessionEntry
}

type sessionEntry struct {
	session *sdk.ServerSession
	// holds counts the open requests and the running calls, which can outlast their requests.
	holds    int
	lastUsed time.Time
}

// track is middleware that admits each new session, and holds a session while it has a call running.
func (t *sessionTable) track(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		via, _ := ctx.Value(connectionKey{}).(connection)
		session, ok := req.GetSession().(*sdk.ServerSession)
		if !ok || via.stateless {
			return next(ctx, method, req)
		}
		if method == "initialize" {
			if err := t.admit(session); err != nil {
				return nil, err
			}
		}
		release := t.hold(session.ID())
		defer release()
		return next(ctx, method, req)
	}
}

func (t *sessionTable) admit(session *sdk.ServerSession) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID[session.ID()] != nil {
		return nil
	}
	if len(t.byID) >= t.limit && !t.evictLocked() {
		return fmt.Errorf("busy: all %d MCP sessions are in use. Try again in a moment, or raise SPYGLASS_HTTP_MAX_MCP_SESSIONS", t.limit)
	}
	t.byID[session.ID()] = &sessionEntry{session: session, lastUsed: time.Now()}
	go func() {
		_ = session.Wait()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.byID, session.ID())
	}()
	return nil
}

// evictLocked ends the session that has been idle longest, and reports whether any was idle.
func (t *sessionTable) evictLocked() bool {
	var oldest *sessionEntry
	for _, entry := range t.byID {
		if entry.holds == 0 && (oldest == nil || entry.lastUsed.Before(oldest.lastUsed)) {
			oldest = entry
		}
	}
	if oldest == nil {
		return false
	}
	delete(t.byID, oldest.session.ID())
	go oldest.session.Close() // It waits for a call that has just arrived, which needs the lock.
	return true
}

// hold keeps a session from being evicted until release is called.
func (t *sessionTable) hold(id string) (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := t.byID[id]
	if entry == nil {
		return func() {}
	}
	entry.holds++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		entry.holds--
		entry.lastUsed = time.Now()
	}
}

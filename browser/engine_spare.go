package browser

import (
	"context"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
)

// spares are a private context and its first tab, made before a session asks: they take a third of a short replay.
// The engine's lock guards them.
type spares struct {
	// next delivers the context, or "" if it could not be made. It is nil while none is on its way.
	next chan cdpbrowser.ContextID
	// tabs wait, paused, until the session in their context wants one. An entry is nil until its tab has come.
	tabs map[cdpbrowser.ContextID]*target.AttachedToTargetReply
}

// restock begins a spare context, unless there is one. Somebody else's browser gets no window that nobody asked for.
func (e *engine) restock(ctx context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.process == nil || e.spares.next != nil {
		return
	}
	next := make(chan cdpbrowser.ContextID, 1)
	e.spares.next = next
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
		defer cancel()
		// The session that finds no context, or no tab, makes its own, and reports the error.
		id, err := e.createContext(ctx)
		if err == nil {
			e.mu.Lock()
			e.spares.tabs[id] = nil
			e.mu.Unlock()
			_, _ = e.conn.Root.Target.CreateTarget(ctx, target.NewCreateTargetArgs(blankPage).SetBrowserContextID(id))
		}
		next <- id
	}()
}

// takeContext returns a context that no session has been in.
func (e *engine) takeContext(ctx context.Context) (cdpbrowser.ContextID, error) {
	e.mu.Lock()
	next := e.spares.next
	e.spares.next = nil
	e.mu.Unlock()
	if next != nil {
		if id := <-next; id != "" {
			// A browser that has just died must fail here, where the session can still go to its successor.
			return id, e.conn.Root.Post("Browser.getVersion", nil).Wait(context.WithoutCancel(ctx), nil)
		}
	}
	return e.createContext(ctx)
}

func (e *engine) createContext(ctx context.Context) (cdpbrowser.ContextID, error) {
	args := target.NewCreateBrowserContextArgs().SetDisposeOnDetach(true)
	if e.proxy != nil {
		args.SetProxyServer(e.proxyURL()).SetProxyBypassList("<-loopback>")
	}
	// A context whose id nobody waited for would never be disposed of.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	created, err := e.conn.Root.Target.CreateBrowserContext(ctx, args)
	if err != nil {
		return "", err
	}
	return created.BrowserContextID, nil
}

// holdSpareTab reports whether a new target is a spare context's tab.
func (e *engine) holdSpareTab(event *target.AttachedToTargetReply) bool {
	info := event.TargetInfo
	if info.Type != "page" || info.BrowserContextID == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if held, expected := e.spares.tabs[*info.BrowserContextID]; !expected || held != nil {
		return false
	}
	e.spares.tabs[*info.BrowserContextID] = event
	e.conn.Attach(event.SessionID, "", func(*devtools.Session) devtools.Handlers {
		return devtools.Handlers{"Inspector.targetCrashed": devtools.On(func(*struct{}) {
			e.takeSpareTab(*info.BrowserContextID)
			e.conn.Root.Post("Target.closeTarget", target.NewCloseTargetArgs(info.TargetID))
		})}
	})
	return true
}

// takeSpareTab returns nil for a context that has none.
func (e *engine) takeSpareTab(id cdpbrowser.ContextID) *target.AttachedToTargetReply {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer delete(e.spares.tabs, id)
	return e.spares.tabs[id]
}

// adoptSpareTab returns nil if the session has none, or its process has died.
func (s *session) adoptSpareTab(ctx context.Context, e *engine) *tab {
	spare := e.takeSpareTab(s.contextID)
	if spare == nil {
		return nil
	}
	s.update(func() { s.opening = true })
	s.adopt(e, spare)
	t := locked(s, func() *tab {
		return s.findTabLocked(func(t *tab) bool { return t.target == spare.TargetInfo.TargetID })
	})
	if t != nil && t.running.Wait(ctx, nil) != nil {
		t.close(errTabCrashed)
		return nil
	}
	return t
}

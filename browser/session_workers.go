package browser

import (
	"context"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/target"

	"spyglass/browser/devtools"
	"spyglass/browser/emulate"
)

// worker is a dedicated one. It inherits its client hints, and the pausing of its requests, from the page or worker that made it.
type worker struct{ cdp, parent *devtools.Session }

// startWorkerLocked sets up a dedicated worker, and lets it run. local says whether its page is.
func (s *session) startWorkerLocked(e *engine, id target.SessionID, parent *devtools.Session, local bool) {
	c := e.conn.Attach(id, s.name, func(c *devtools.Session) devtools.Handlers {
		handlers := workerConsoleHandlers(c, func() *session { return s })
		handlers["Target.attachedToTarget"] = devtools.On(func(event *target.AttachedToTargetReply) {
			s.update(func() { s.startWorkerLocked(e, event.SessionID, c, local) })
		})
		handlers["Target.detachedFromTarget"] = devtools.On(func(event *target.DetachedFromTargetReply) {
			s.update(func() { s.forgetWorkersLocked(e, event.SessionID) })
		})
		return handlers
	})
	s.workers[id] = worker{c, parent}
	c.Post("Target.setAutoAttach", autoAttach("worker"))
	s.prepareTargetLocked(e, c, emulate.Worker)
	runWorker(c, local)
}

func runWorker(c *devtools.Session, local bool) {
	if local {
		c.Post("Runtime.enable", nil)
	}
	c.Post("Runtime.runIfWaitingForDebugger", nil)
}

// forgetWorkersLocked follows the end of a target: it may be a worker, and have made some.
func (s *session) forgetWorkersLocked(e *engine, id target.SessionID) {
	if _, known := s.workers[id]; known {
		delete(s.workers, id)
		e.conn.Detach(id)
	}
	for child, w := range s.workers {
		if w.parent.ID == id {
			s.forgetWorkersLocked(e, child)
		}
	}
}

// backgroundWorker is a shared or service worker. It is its context's, and in the profile it can outlive a session.
type backgroundWorker struct {
	cdp     *devtools.Session
	context cdpbrowser.ContextID
}

// startBackgroundWorker sets one up, and lets it run. It inherits nothing from its page.
func (e *engine) startBackgroundWorker(event *target.AttachedToTargetReply, in cdpbrowser.ContextID) {
	id := event.SessionID
	c := e.conn.Attach(id, "", func(c *devtools.Session) devtools.Handlers {
		handlers := workerConsoleHandlers(c, func() *session { return e.sessionIn(in) })
		handlers["Fetch.requestPaused"] = devtools.On(func(event *fetch.RequestPausedReply) {
			if p, s := (pausedRequest{event, c, true}), e.sessionIn(in); s == nil {
				p.proceed(nil)
			} else {
				s.route(p, func() { s.letOut(context.Background(), e, p) })
			}
		})
		return handlers
	})
	e.mu.Lock()
	e.backgroundWorkers[id] = backgroundWorker{c, in}
	e.mu.Unlock()
	c.Post("Fetch.enable", fetch.NewEnableArgs())
	if e.identity != nil {
		c.Post("Network.setUserAgentOverride", e.identity)
	}
	if s := e.sessionIn(in); s != nil {
		s.update(func() { s.prepareTargetLocked(e, c, emulate.Worker) })
	}
	runWorker(c, isLocal(event.TargetInfo.URL))
}

func (e *engine) sessionIn(id cdpbrowser.ContextID) *session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[id]
}

func (e *engine) backgroundWorkersIn(id cdpbrowser.ContextID) (found []*devtools.Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range e.backgroundWorkers {
		if w.context == id {
			found = append(found, w.cdp)
		}
	}
	return found
}

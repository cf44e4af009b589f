package browser

import (
	"context"
	"strings"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
)

// adoptFence holds the session, for good, to the domains of the run that uses it.
func (s *session) adoptFence(ctx context.Context) {
	if fence := egress.FenceFrom(ctx); fence != nil && !s.options.persistent {
		s.fence.CompareAndSwap(nil, fence)
	}
}

// watchDocuments has the whole browser pause its pages' requests, once a session has a fence.
// A tab that a middle click opens has sent its first request before it can be told to pause any.
func (s *session) watchDocuments(e *engine) {
	if s.fence.Load() != nil && e.pausesDocuments.CompareAndSwap(false, true) {
		e.conn.Root.Post("Fetch.enable", fetch.NewEnableArgs().SetPatterns([]fetch.RequestPattern{{ResourceType: new(network.ResourceTypeDocument)}}))
	}
}

func (e *engine) documentPaused(event *fetch.RequestPausedReply) {
	var refusal error
	e.each(func(s *session) {
		s.update(func() {
			t := s.findTabLocked(func(t *tab) bool { return t.mainFrame() == event.FrameID })
			if (t == nil || t.offline) && string(s.surplusTab) != string(event.FrameID) {
				return
			}
			if refusal = s.checkFence(event.ResourceType, event.Request.URL); refusal != nil && t != nil && t.loading.incoming == nil {
				s.notifyLocked(NoticeRequestFailed, "The page of tab %s was refused: %s", t.id, refusal)
			}
		})
	})
	if refusal != nil {
		e.conn.Root.Post("Fetch.failRequest", fetch.NewFailRequestArgs(event.RequestID, network.ErrorReasonAccessDenied))
	} else {
		e.conn.Root.Post("Fetch.continueRequest", fetch.NewContinueRequestArgs(event.RequestID))
	}
}

// checkFence refuses a page or a frame outside the session's fence. What a page loads into itself, as from a CDN, is its own affair.
func (s *session) checkFence(kind network.ResourceType, address string) error {
	if kind != network.ResourceTypeDocument || !strings.HasPrefix(address, "http") {
		return nil
	}
	return s.fence.Load().Check(hostOf(address))
}

// refusalOf is why the fence failed a request, if it did.
func (s *session) refusalOf(r *netlog.Request) error {
	if r.Failure == "" {
		return nil
	}
	return s.checkFence(r.Kind, r.URL)
}

// refuseScripting keeps a fenced run from running code in a page, whose requests could not be told from the page's own.
func refuseScripting(ctx context.Context) error {
	if fence := egress.FenceFrom(ctx); fence != nil {
		return fault.New(fault.Blocked, "This run stays on %s, so it may run no JavaScript in a page, which could send data anywhere. Use browser_extract or browser_get_text.", fence)
	}
	return nil
}

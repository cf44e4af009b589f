package browser

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/devtools"
	"spyglass/browser/emulate"
	"spyglass/browser/netlog"
)

// intercept pauses every request. Only one that was paused can be given a login, or be told that there is none;
// any other that gets a 401 waits for ever on a prompt that nobody sees.
func (t *tab) intercept(c *devtools.Session) {
	c.Post("Fetch.enable", fetch.NewEnableArgs().SetPatterns([]fetch.RequestPattern{{URLPattern: new("*")}}).SetHandleAuthRequests(true))
}

func (t *tab) interceptionHandlers(c *devtools.Session) devtools.Handlers {
	answered := map[fetch.RequestID]bool{}
	return devtools.Handlers{
		"Fetch.requestPaused": devtools.On(func(event *fetch.RequestPausedReply) { t.requestPaused(pausedRequest{event, c, false}) }),
		"Fetch.authRequired": devtools.On(func(event *fetch.AuthRequiredReply) {
			answer := fetch.AuthChallengeResponse{Response: "CancelAuth"}
			login, known := t.session.browser.options.Secrets.Login(event.AuthChallenge.Origin)
			// Asked twice, the login was wrong.
			if known && !answered[event.RequestID] {
				answer = fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: &login.Username, Password: &login.Value}
				if len(answered) > netlog.RingSize {
					clear(answered)
				}
				answered[event.RequestID] = true
			} else if event.ResourceType != network.ResourceTypeDocument || event.FrameID != t.mainFrame() {
				t.session.notify(NoticeLoginNeeded, "A part of the page wants a login (HTTP 401), and was left out. Put one with a username for %s in SPYGLASS_SECRETS_FILE, or correct the one there.",
					hostOf(event.AuthChallenge.Origin))
			}
			c.Post("Fetch.continueWithAuth", fetch.NewContinueWithAuthArgs(event.RequestID, answer))
		}),
	}
}

func (t *tab) requestPaused(p pausedRequest) {
	s := t.session
	isPage := p.ResourceType == network.ResourceTypeDocument && p.FrameID == t.mainFrame()
	switch {
	case locked(s, func() bool { return t.offline }):
		// Naming an icon keeps the browser from asking the site for one.
		p.answer(http.StatusOK, http.Header{"Content-Type": {"text/html"}}, `<!doctype html><link rel=icon href="data:,">`)
	case s.checkFence(p.ResourceType, p.Request.URL) != nil:
		p.fail(network.ErrorReasonAccessDenied)
	case !isPage && isViewerResource(p.Request.URL):
		p.proceed(nil)
	default:
		s.route(p, func() {
			if !isPage && s.browser.trackers.Blocks(hostOf(p.Request.URL), hostOf(t.address())) {
				p.fail(network.ErrorReasonBlockedByClient)
			} else {
				s.letOut(t.ctx, t.engine, p)
			}
		})
	}
}

// letOut sends a request to the network, with the session's headers for its origin.
func (s *session) letOut(ctx context.Context, e *engine, p pausedRequest) {
	emulated := locked(s, func() emulate.Settings { return s.emulated })
	extra := emulated.Headers.For(p.Request.URL)
	if emulated.Touch() && p.ResourceType == network.ResourceTypeDocument {
		extra = emulated.WithClientHints(extra, netlog.HeaderOf(p.Request.Headers))
	}
	if e.proxy != nil {
		p.proceed(extra)
		return
	}
	// A browser that we only attached to has its own network, so this is the guard's one chance.
	go func() {
		if e.admit(ctx, p.Request.URL) {
			p.proceed(extra)
		} else {
			p.fail(network.ErrorReasonAccessDenied)
		}
	}()
}

func (e *engine) admit(ctx context.Context, address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	if err := e.browser.options.Guard.CheckResolved(ctx, u); err != nil {
		e.refusals.record(u, err)
		return false
	}
	return true
}

// refusals remembers why the guard stopped an attached browser's latest requests.
type refusals struct {
	mu     sync.Mutex
	byHost map[string]error
}

func (r *refusals) record(u *url.URL, why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byHost == nil || len(r.byHost) > netlog.RingSize {
		r.byHost = map[string]error{}
	}
	r.byHost[u.Host] = why
}

func (r *refusals) of(u *url.URL) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byHost[u.Host]
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

package browser

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/devtools"
	"spyglass/browser/netlog"
	"spyglass/browser/route"
	"spyglass/internal/fault"
)

// Routes lists the session's routes, the latest first.
func (h Handle) Routes() []route.Route {
	list := []route.Route{}
	h.observe(func(s *session) { list = append(list, s.routes...) })
	return list
}

// AddRoute has the session's requests that match a route taken by it.
func (h Handle) AddRoute(ctx context.Context, r route.Route) error {
	r, err := r.Prepare()
	if err == nil && r.HasContent() {
		err = refuseScripting(ctx)
	}
	if err != nil {
		return err
	}
	return h.changeRoutes(ctx, func(s *session) error {
		if r.HasContent() && s.metSecretSite {
			return fault.New(fault.Forbidden, "A route's body or headers could run code in a page, and this session has been to a site of SPYGLASS_SECRETS_FILE. Give only status, delay_ms or fail.")
		}
		return s.routes.Add(r)
	})
}

// RemoveRoutes takes out those of a pattern and a method, where those are given, and returns how many.
func (h Handle) RemoveRoutes(ctx context.Context, pattern, method string) (removed int, err error) {
	err = h.changeRoutes(ctx, func(s *session) error {
		if removed = s.routes.Remove(pattern, method); removed == 0 && pattern+method != "" {
			return fault.New(fault.NotFound, "No route has that url and method. Give them as they were added, or neither to remove all.")
		}
		return nil
	})
	return removed, err
}

func (h Handle) changeRoutes(ctx context.Context, changeLocked func(*session) error) error {
	return h.inTurn(ctx, func(ctx context.Context, s *session) (err error) {
		var sent []*devtools.Pending
		s.update(func() {
			err = changeLocked(s)
			for c := range s.targetsLocked() {
				sent = append(sent, s.setCachingLocked(c))
			}
		})
		awaitAll(ctx, sent)
		return err
	})
}

// setCachingLocked turns the cache off while there are routes, since what a page has in memory is never requested.
func (s *session) setCachingLocked(c *devtools.Session) *devtools.Pending {
	return c.Post("Network.setCacheDisabled", network.NewSetCacheDisabledArgs(len(s.routes) > 0))
}

// pausedRequest is one that waits to be let go, answered or failed.
type pausedRequest struct {
	*fetch.RequestPausedReply
	cdp      *devtools.Session
	ofWorker bool
}

// listedAs is its id in the list of requests, or "" if that has none of its own, as for a service worker's.
func (p pausedRequest) listedAs() network.RequestID {
	if p.NetworkID == nil || p.ofWorker {
		return ""
	}
	return *p.NetworkID
}

func (p pausedRequest) fail(reason network.ErrorReason) {
	p.cdp.Post("Fetch.failRequest", fetch.NewFailRequestArgs(p.RequestID, reason))
}

func (p pausedRequest) answer(status int, header http.Header, body string) {
	// The protocol wants a phrase for a status that it doesn't know, and without a body it would send the request on.
	p.cdp.Post("Fetch.fulfillRequest", map[string]any{
		"requestId": p.RequestID, "responseCode": status, "responsePhrase": cmp.Or(http.StatusText(status), "Mocked"), "responseHeaders": headerEntries(header), "body": []byte(body),
	})
}

// proceed lets it go with some more headers. Those hold for this hop only, so a redirect takes them nowhere.
func (p pausedRequest) proceed(extra map[string]string) {
	args := fetch.NewContinueRequestArgs(p.RequestID)
	if header := netlog.HeaderOf(p.Request.Headers); len(extra) > 0 && route.PreflightFor(p.Request.Method, header) == "" {
		for name, value := range extra {
			if header.Set(name, value); value == "" && strings.HasPrefix(name, "Sec-Ch-") {
				header.Del(name)
			}
		}
		args.SetHeaders(headerEntries(header))
	}
	p.cdp.Post("Fetch.continueRequest", args)
}

func headerEntries(header http.Header) (entries []fetch.HeaderEntry) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		entries = append(entries, fetch.HeaderEntry{Name: name, Value: header.Get(name)})
	}
	return entries
}

// route has the session's routes take a request. It calls pass if they let it go on.
func (s *session) route(p pausedRequest, pass func()) {
	method, header, preflight := p.Request.Method, http.Header(nil), ""
	if locked(s, func() bool { return len(s.routes) > 0 }) {
		header = netlog.HeaderOf(p.Request.Headers)
		preflight = route.PreflightFor(method, header)
	}
	r, taken := s.takeRoute(cmp.Or(preflight, method), p, preflight == "")
	switch {
	case !taken, preflight != "" && r.Status == 0 && !r.Fail:
		pass()
	case preflight != "":
		p.answer(http.StatusNoContent, route.PreflightHeaders(header), "")
	default:
		time.AfterFunc(time.Duration(r.DelayMS)*time.Millisecond, func() {
			switch {
			case r.Fail:
				p.fail(network.ErrorReasonFailed)
			case r.Status != 0:
				p.answer(r.Status, r.AnswerHeaders(p.ResourceType, header), r.Body)
			default:
				pass()
			}
		})
	}
}

// takeRoute finds a request's route, and may count the use. What the guard refuses by its address is not answered either.
func (s *session) takeRoute(method string, p pausedRequest, counts bool) (route.Route, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.routes.Find(method, p.Request.URL)
	if r == nil {
		return route.Route{}, false
	}
	if u, err := url.Parse(p.Request.URL); err != nil || s.browser.options.Guard.CheckURL(u) != nil {
		return route.Route{}, false
	}
	// The answer could be code, which can read a secret back in a form that no mask knows.
	if host := hostOf(p.Request.URL); r.HasContent() && (len(s.browser.options.Secrets.NamesFor(host)) > 0 || s.metSecretSite) {
		s.notifyLocked(NoticeRequestFailed, "A request to %s was failed, and not mocked: a route may give no body or headers to a secret's site, or in a session that has been to one.", host)
		s.requests.NoteMock(p.listedAs(), p.Request.URL, netlog.Mock{})
		return route.Route{Fail: true}, true
	}
	if counts {
		r.Hits++
		s.requests.NoteMock(p.listedAs(), p.Request.URL, netlog.Mock{DelaysOnly: r.Status == 0 && !r.Fail, Body: r.Body})
	}
	return *r, true
}

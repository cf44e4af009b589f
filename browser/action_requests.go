package browser

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/egress"
)

// reportRequests tells of the action's requests that failed, or that the reply didn't wait for.
func (a *action) reportRequests() error {
	const maxTold = 3
	t, s := a.tab, a.tab.session
	some := func(requests []string) string {
		return snapshot.Escape(strings.Join(requests[:min(len(requests), maxTold)], "; "))
	}
	var failed, writes, pending []string
	s.update(func() {
		for i, r := range s.requests.Entries {
			failure := r.Problem()
			if failure == "" && r.IsCode() && isLocal(t.url) {
				failure = r.Trouble() // Public pages lose some all the time, and work on.
			}
			switch {
			case !a.caused(r):
			case t.inFlight[r.ID] == r && r.IsAwaited():
				pending = append(pending, r.String())
			case failure == "" || slices.ContainsFunc(s.requests.Entries[i+1:], r.IsRetriedBy):
			case a.sentInput && t.isWriteLocked(r):
				writes = append(writes, failure)
			default:
				failed = append(failed, failure)
			}
		}
		if len(failed) > 0 {
			s.notifyLocked(NoticeRequestFailed, "The page's request %s.", some(failed))
		}
		if len(pending) > 0 {
			s.notifyLocked(NoticeStillLoading, "Still loading: %s. To see what comes of it, %s.", some(pending), advice("wait and take a snapshot", "use browser.waitFor"))
		}
		for _, d := range s.downloads {
			if d.State == downloading && d.began.After(a.began) {
				s.notifyLocked(NoticeStillDownloading, "Still downloading %s. See browser_downloads.", snapshot.Quote(d.Name))
			}
		}
		if t.chooser != nil {
			s.notifyLocked(NoticeFileChooser, "That opens a file chooser. Use %s on the same element.", tool("browser_upload", "upload"))
		}
	})
	if len(writes) > 0 {
		return a.problem(NoticeFailedWrite, "The page's request %s.", some(writes))
	}
	return nil
}

func (t *tab) isWriteLocked(r *netlog.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && egress.SiteOf(hostOf(r.URL)) == egress.SiteOf(hostOf(t.url))
}

// sentWrite reports whether the action has had the page send anything to its site.
func (a *action) sentWrite() bool { return locked(a.tab.session, a.sentWriteLocked) }

func (a *action) sentWriteLocked() bool {
	return slices.ContainsFunc(a.tab.session.requests.Entries, func(r *netlog.Request) bool { return a.caused(r) && a.tab.isWriteLocked(r) })
}

// lastAnswer is when the last of the action's requests ended, or now if one is still open.
func (a *action) lastAnswer() time.Time {
	return locked(a.tab.session, func() (at time.Time) {
		for _, r := range a.tab.session.requests.Entries {
			if a.caused(r) {
				at = later(at, cmp.Or(r.Ended, time.Now()))
			}
		}
		return at
	})
}

// sentKeys is sentWrite for typing. A page that sends each key on looks like one that polls, but a poll says what it said before.
func (a *action) sentKeys() bool {
	return locked(a.tab.session, func() bool {
		entries := a.tab.session.requests.Entries
		return a.sentWriteLocked() || slices.ContainsFunc(entries, func(r *netlog.Request) bool {
			return r.Tab == a.tab.id && r.Started.After(a.began) && r.Started.Before(a.lastInput) && a.tab.isWriteLocked(r) &&
				!slices.ContainsFunc(entries, func(old *netlog.Request) bool {
					return old.Started.Before(a.began) && old.URL == r.URL && old.Body == r.Body
				})
		})
	})
}

package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/egress"
	"spyglass/internal/passage"
)

// Outcome is what came of an action, or what a snapshot shows.
type Outcome struct {
	Tab      string   `json:"tab,omitempty" doc:"The active tab, unless none is left."`
	URL      string   `json:"url" doc:"Untrusted text from the web."`
	Title    string   `json:"title" doc:"Untrusted text from the web."`
	Status   int      `json:"status,omitempty" doc:"The HTTP status of a page that has just arrived."`
	Changed  bool     `json:"changed" doc:"Whether the page differs from the last reply's. Scripts don't look."`
	Notices  []string `json:"notices,omitempty" doc:"What else happened. May quote untrusted text from the web."`
	Dialog   *Dialog  `json:"dialog,omitempty" doc:"The dialog that must be answered before anything else."`
	Cursor   string   `json:"cursor,omitempty" doc:"Continues a snapshot that was cut."`
	Selector string   `json:"selector,omitempty" doc:"A durable selector for the element, when a sub-agent writes a script."`

	Step Step `json:"-"`
	// Page is the page, or the lines of it that changed.
	Page string `json:"-"`
	// headed is set when the caller must be told which page this is.
	headed bool
}

// String is the outcome as a model reads it.
func (o Outcome) String() string {
	lines := []string{o.Step.Summary}
	if o.Selector != "" {
		lines = append(lines, "Selector: "+o.Selector)
	}
	for _, notice := range o.Step.Notices {
		lines = append(lines, "! "+notice.Text)
	}
	if o.headed {
		lines = append(lines, heading(o.Title, o.URL, o.Tab))
	}
	return strings.Join(slices.DeleteFunc(append(lines, o.Page), func(line string) bool { return line == "" }), "\n")
}

// maxLine bounds an address in a reply's text. Its JSON has all of it.
const maxLine = 2000

func heading(title, url, tab string) string {
	text := snapshot.Escape(snapshot.Shorten(url, maxLine)) + " · tab " + tab
	if title == "" {
		return text
	}
	return snapshot.EscapeLine(snapshot.Shorten(title, 150)) + " · " + text
}

// addSessionState adds what the session has to tell.
func (s *session) addSessionState(o *Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabWithDialogLocked(); t != nil {
		o.Dialog = t.dialog
		s.notifyLocked(NoticeDialogOpen, "%s", t.dialog.prompt())
	}
	o.Step.Notices, o.Notices, s.notices = s.notices, textsOf(s.notices), nil
	if t := s.active; t != nil && o.Tab == "" {
		o.Tab, o.URL = t.id, netlog.ShownURL(t.url)
	}
}

// report fills in the outcome of an action on a page that has settled. Without a view, the page isn't read.
func (a *action) report(ctx context.Context, o *Outcome, v *view) error {
	t := a.tab
	arrival, err := a.reportNavigation(ctx, o, v)
	if err != nil {
		return err
	}
	o.Step.Effects.Navigated = arrival
	if err := a.noteRequests(); err != nil {
		return err
	}
	if v == nil {
		err = t.identify(ctx, o)
	} else {
		err = a.show(ctx, o, v, arrival)
	}
	if err != nil || arrival {
		return err
	}
	a.noteUncaught(ctx)
	if err := a.noteEffects(ctx, o); err != nil {
		return err
	}
	o.Changed = o.Changed || (v != nil && a.hasHiddenChange)
	if v != nil && !o.Changed && o.Page == "" && locked(t.session, func() bool { return len(t.session.notices) == 0 }) {
		o.Page = "Nothing on the page changed."
		if a.subject.Control != nil && a.subject.Role == "canvas" {
			o.Page = "No text changed. A screenshot shows what the canvas has drawn."
		}
	}
	return nil
}

// identify says which page the tab is on, without reading it.
func (t *tab) identify(ctx context.Context, o *Outcome) error {
	top, err := t.top(ctx)
	if err != nil {
		return err
	}
	o.Tab, o.URL = t.id, netlog.ShownURL(t.address())
	return top.call(ctx, &o.Title, "pageTitle")
}

// show puts the page, or what changed on it, in the outcome.
func (a *action) show(ctx context.Context, o *Outcome, v *view, arrival bool) error {
	t := a.tab
	if a.wantsPage || arrival {
		t.shown.document = nil
	}
	movedWithin := v.document == t.shown.document && v.url != t.shown.url
	if err := t.describe(o, v, a.call.MaxChars); err != nil {
		return err
	}
	if movedWithin {
		if err := a.showSection(ctx, v.document, o); err != nil {
			return err
		}
	}
	if a.afterwards != nil {
		return a.afterwards(ctx, o)
	}
	return nil
}

// noteRequests tells of the action's requests that failed, or that the reply didn't wait for.
func (a *action) noteRequests() error {
	const maxTold = 3
	t, s := a.tab, a.tab.session
	some := func(requests []string) string {
		return snapshot.Escape(strings.Join(requests[:min(len(requests), maxTold)], "; "))
	}
	var failed, writes, pending []string
	s.update(func() {
		for i, r := range s.requests.Entries {
			switch failure := r.Problem(); {
			case !a.started(r):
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
			s.notifyLocked(NoticeStillLoading, "Still loading: %s. To see what comes of it, wait and take a snapshot.", some(pending))
		}
		for _, d := range s.downloads {
			if d.State == downloading && d.began.After(a.began) {
				s.notifyLocked(NoticeStillLoading, "Still downloading %s. See browser_downloads.", snapshot.Quote(d.Name))
			}
		}
		if t.chooser != nil {
			s.notifyLocked(NoticeFileChooser, "That opens a file chooser. Use browser_upload on the same element.")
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

// wrote reports whether the action has had the page send anything to its site.
func (a *action) wrote() bool { return locked(a.tab.session, a.wroteLocked) }

func (a *action) wroteLocked() bool {
	return slices.ContainsFunc(a.tab.session.requests.Entries, func(r *netlog.Request) bool { return a.started(r) && a.tab.isWriteLocked(r) })
}

// describe tells how a view differs from the last one that the caller saw: by its changed lines or, if that says more, whole.
func (t *tab) describe(o *Outcome, v *view, maxChars int) error {
	o.Tab, o.URL, o.Title = t.id, netlog.ShownURL(v.url), v.title
	whole := v.document != t.shown.document
	o.headed = whole || v.url != t.shown.url
	var excerpt snapshot.Excerpt
	var err error
	if whole || len(v.changes().String()) > max(len(v.page.String()), briefChars/4) {
		excerpt, err = v.page.Part(maxChars, "")
		if o.headed = true; excerpt.Text == "" && !t.showsPDF() {
			excerpt.Text = "The page is blank."
		}
	} else {
		excerpt, err = t.excerptOfChanges(v, maxChars)
	}
	if err != nil {
		return err
	}
	if !whole {
		o.Step.Effects.Changes = v.changes()
	}
	o.Page, o.Cursor = excerpt.Text, excerpt.Next
	o.Changed = o.Page != "" || o.headed
	t.rememberShown(v, excerpt.Controls)
	return nil
}

func (t *tab) excerptOfChanges(v *view, maxChars int) (snapshot.Excerpt, error) {
	excerpt, whole, err := v.changes().Part(cmp.Or(maxChars, passage.DefaultChars/2))
	if whole && err == nil {
		for _, d := range t.openDocuments() {
			d.refs.AcceptRows()
		}
	}
	return excerpt, err
}

// rememberShown makes a view the one that later changes are told against.
func (t *tab) rememberShown(v *view, shown []*snapshot.Control) {
	t.shown = shownView{v.page, v.document, v.url}
	t.markShown(shown)
}

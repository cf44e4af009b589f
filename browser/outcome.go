package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"spyglass/browser/snapshot"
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

	// Summary says what was done.
	Summary string `json:"-"`
	// Page is the page, or the lines of it that changed.
	Page string `json:"-"`
	// headed is set when the caller must be told which page this is.
	headed bool
}

// String is the outcome as a model reads it.
func (o Outcome) String() string {
	lines := []string{o.Summary}
	if o.Selector != "" {
		lines = append(lines, "Selector: "+o.Selector)
	}
	for _, notice := range o.Notices {
		lines = append(lines, "! "+notice)
	}
	if o.headed {
		lines = append(lines, heading(o.Title, o.URL, o.Tab))
	}
	return strings.Join(slices.DeleteFunc(append(lines, o.Page), func(line string) bool { return line == "" }), "\n")
}

func heading(title, url, tab string) string {
	text := snapshot.Escape(url) + " · tab " + tab
	if title == "" {
		return text
	}
	return snapshot.EscapeLine(snapshot.Shorten(title, 150)) + " · " + text
}

// complete adds what the session has to tell.
func (s *session) complete(o *Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabWithDialog(); t != nil {
		o.Dialog = t.dialog
		s.notice("%s", t.dialog.prompt())
	}
	o.Notices, s.notices = s.notices, nil
	if t := s.active; t != nil && o.Tab == "" {
		o.Tab, o.URL = t.id, shownURL(t.url)
	}
}

// report fills in the outcome of an action on a page that has settled. Without a view, the page isn't read.
func (a *action) report(ctx context.Context, o *Outcome, v *view) error {
	t := a.tab
	arrival, err := a.arrived(ctx, o, v)
	if err != nil {
		return err
	}
	a.noteRequests()
	if v == nil {
		top, err := t.top(ctx)
		if err == nil {
			o.Tab, o.URL = t.id, shownURL(t.address())
			err = top.call(ctx, &o.Title, "pageTitle")
		}
		return err
	}
	if a.wantsPage || arrival {
		t.shownDocument = nil
	}
	movedWithin := v.document == t.shownDocument && v.url != t.shownURL
	if err := t.describe(o, v, a.call.MaxChars); err != nil {
		return err
	}
	if movedWithin {
		if err := a.showSection(ctx, v.document, o); err != nil {
			return err
		}
	}
	if a.afterwards != nil {
		if err := a.afterwards(ctx, o); err != nil {
			return err
		}
	}
	if o.Page == "" && !o.headed && locked(t.session, func() bool { return len(t.session.notices) == 0 }) {
		o.Page = "Nothing on the page changed."
	}
	return nil
}

// noteRequests tells of the action's requests that failed, or that the reply didn't wait for.
func (a *action) noteRequests() {
	const mostTold = 3
	t, s := a.tab, a.tab.session
	s.mu.Lock()
	defer s.mu.Unlock()
	var failed, pending []string
	for _, r := range s.requests.entries {
		switch {
		case !a.started(r):
		case t.inFlight[r.id] == r && r.isAwaited():
			pending = append(pending, r.String())
		case r.fetchesData() && r.status >= http.StatusBadRequest:
			failed = append(failed, fmt.Sprintf("%s got HTTP %d", r, r.status))
		case r.fetchesData() && r.failure != "" && !strings.Contains(r.failure, "ABORTED") && !strings.Contains(r.failure, "BLOCKED_BY_CLIENT") && !r.refused:
			failed = append(failed, fmt.Sprintf("%s failed", r))
		}
	}
	if len(failed) > 0 {
		s.notice("The page's request %s.", snapshot.Escape(strings.Join(failed[:min(len(failed), mostTold)], "; ")))
	}
	if len(pending) > 0 {
		s.notice("Still loading: %s. To see what comes of it, wait and take a snapshot.", snapshot.Escape(strings.Join(pending[:min(len(pending), mostTold)], "; ")))
	}
	for _, d := range s.downloads {
		if d.State == downloading && d.began.After(a.began) {
			s.notice("Still downloading %s. See browser_downloads.", snapshot.Quote(d.Name))
		}
	}
	if t.chooser != nil {
		s.notice("That opens a file chooser. Use browser_upload on the same element.")
	}
}

// describe tells how a view differs from the last one that the caller heard of: by its changed lines or, if that says more, whole.
func (t *tab) describe(o *Outcome, v *view, maxChars int) error {
	o.Tab, o.URL, o.Title = t.id, shownURL(v.url), v.title
	whole := v.document != t.shownDocument
	o.headed = whole || v.url != t.shownURL
	if !whole {
		changes := strings.Join(v.changes(), "\n")
		if whole = len(changes) > max(len(v.page.String()), briefChars/4); !whole {
			part, err := passage.Cut(changes, cmp.Or(maxChars, passage.DefaultChars/2), "")
			if err != nil {
				return err
			}
			if o.Page = strings.TrimSuffix(part.Text, "\n"); part.Next != "" {
				o.Page += fmt.Sprintf("\n! %d more characters changed. Take a snapshot to read on.", part.Remaining)
			} else {
				for _, d := range t.openDocuments() {
					d.refs.acceptRows()
				}
			}
		}
	}
	if whole {
		var err error
		if o.Page, o.Cursor, err = v.page.Part(maxChars, ""); err != nil {
			return err
		}
		o.headed, o.Page = true, cmp.Or(o.Page, "The page is blank.")
	}
	o.Changed = o.Page != "" || o.headed
	t.remember(v, o.Page)
	return nil
}

// remember makes a view the one that later changes are told against.
func (t *tab) remember(v *view, shown string) {
	t.shown, t.shownDocument, t.shownURL = v.page, v.document, v.url
	t.markShown(shown)
}

package browser

import (
	"context"
	"slices"
	"strings"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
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
	if err := a.reportRequests(); err != nil {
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
	a.reportUncaught(ctx)
	if err := a.reportEffects(ctx, o); err != nil {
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
	if err := t.renderAndRemember(o, v, a.call.MaxChars); err != nil {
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

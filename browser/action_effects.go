package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"spyglass/browser/devtools"
	"spyglass/browser/snapshot"
	"spyglass/internal/replystyle"
)

// observation is something that input did, which the snapshot's lines don't show.
type observation struct {
	About *snapshot.Control
	Says  string
}

func (d *document) describeObservation(e observation, joint string) string {
	if e.About == nil {
		return snapshot.Escape(e.Says)
	}
	return d.named(e.About).Label() + joint + snapshot.Escape(e.Says)
}

// reportEffects tells of a refused form and an attempt to print and, if no line changed, of what did.
func (a *action) reportEffects(ctx context.Context, o *Outcome) error {
	top, err := a.tab.top(ctx)
	if err != nil {
		return err
	}
	documents := []*document{top}
	if d := a.subject.document; d != nil && d.parent != nil {
		documents = []*document{d, top}
	}
	var looks, invalid []string
	for _, d := range documents {
		var found struct {
			Printed        bool
			Invalid, Looks []observation
		}
		if err := ignoreElementOrPageGone(d.call(ctx, &found, "takeEffects", a.call.Style != replystyle.Quiet && !o.Changed && a.sentInput)); err != nil {
			return err
		}
		if found.Printed {
			a.tab.session.notify(NoticePrinted, "The page tried to print. %s saves what it would have printed.", tool("browser_pdf", "pdf"))
		}
		for _, e := range found.Invalid {
			invalid = append(invalid, d.describeObservation(e, ": "))
		}
		for _, e := range found.Looks {
			looks = append(looks, d.describeObservation(e, " "))
		}
	}
	if looks = slices.Compact(looks); len(looks) > 0 && o.Page == "" {
		o.Step.Effects.Visual, o.Page, o.Changed = looks, "~ "+strings.Join(looks, "\n~ "), true
	}
	if len(invalid) > 0 {
		return a.problem(NoticeInvalidForm, "The form was not sent: %s", strings.Join(invalid, " "))
	}
	return nil
}

// reportUncaught tells of the first error that the action's handlers threw. A page can detect the asking, so a public site isn't asked while stealth is on.
func (a *action) reportUncaught(ctx context.Context) {
	t, s := a.tab, a.tab.session
	if !a.sentInput || (t.engine.identity != nil && !isLocal(t.address())) {
		return
	}
	cdpSessions := []*devtools.Session{t.cdp}
	if d := a.subject.document; d != nil && d.cdp != t.cdp {
		cdpSessions = append(cdpSessions, d.cdp)
	}
	t.replayConsoles(ctx, cdpSessions...)
	s.update(func() {
		// The page's clock rounds.
		if thrown := t.lastUncaught; thrown.Text != "" && thrown.Time.After(a.began.Add(-time.Millisecond)) {
			message, _, _ := strings.Cut(thrown.Text, "\n")
			s.notifyLocked(NoticeUncaughtError, "The page threw an error: %s (%s)", snapshot.Escape(snapshot.Shorten(message, 200)), snapshot.Escape(thrown.Source))
		}
	})
}

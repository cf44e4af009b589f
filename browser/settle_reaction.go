package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/replystyle"
)

// awaitReaction gives time to a page that is blank, says that it is busy, or has yet to react. When a timer will fire
// can't be seen from outside the page's own world, so this is all that tells of a debounce. It reports whether anything happened.
func (a *action) awaitReaction(ctx context.Context, v *view, deadline time.Time) (bool, error) {
	t, s := a.tab, a.tab.session
	until := a.lastInput.Add(a.reactionTimeout)
	if v.document != t.shown.document {
		until = time.Time{}
		if v.page.LooksBusy() || (v.page.String() == "" && v.document.mayYetDraw(ctx)) {
			until = deadline
		}
	} else if changes := a.relevantChanges(v); changes.LooksBusy() {
		until = deadline
	} else if slices.ContainsFunc(changes, disablesButton) && a.sentWrite() {
		until = a.lastAnswer().Add(debounceTimeout) // A page that locks its buttons while it saves may yet move on.
	} else if len(changes) > 0 || v.url != t.shown.url || locked(s, func() bool { return len(s.notices) > 0 || t.chooser != nil }) {
		return false, nil
	}
	since := time.Now()
	if !since.Before(until) || !since.Before(deadline) {
		return false, nil
	}

	// Whichever changes first, the network or the DOM, ends the wait for the other.
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		if active, _ := s.until(waiting, time.Until(until), func() bool { return s.active != t || a.activeSinceLocked(since, deadline) }); active {
			stop()
		}
	}()
	watched := v.document
	if d := a.subject.document; d != nil && v.document == t.shown.document {
		watched = d
	}
	var changed bool
	err := watched.call(waiting, &changed, "nextChange", time.Until(until).Milliseconds())
	if ctx.Err() == nil && (waiting.Err() != nil || errors.Is(err, errPageReplaced)) {
		return true, nil
	}
	return changed, err
}

// prepareForSlowPage reads the page before a script's action, which otherwise has nothing to tell a reaction by.
func (a *action) prepareForSlowPage(ctx context.Context) error {
	if !a.call.Slow || a.call.Style != replystyle.Quiet {
		return nil
	}
	v, err := a.tab.readView(ctx)
	if err == nil {
		a.tab.rememberShown(v, nil)
	}
	return ignoreElementOrPageGone(err)
}

// relevantChanges are the changes, less spinners, and a field's showing what was typed into it.
func (a *action) relevantChanges(v *view) snapshot.Changes {
	return slices.DeleteFunc(slices.Clone(v.changes()), func(change snapshot.Change) bool {
		controls := change.Controls()
		if change.IsOnlyControl() && controls[0].Role == "clickable" && controls[0].Name == "" {
			return true
		}
		return a.subject.Control != nil && a.subject.IsField() && change.Kind != snapshot.Added &&
			slices.ContainsFunc(controls, func(c *snapshot.Control) bool { return c.Ref == a.subject.Ref })
	})
}

func disablesButton(change snapshot.Change) bool {
	return change.Kind == snapshot.Altered && slices.ContainsFunc(change.Controls(), func(c *snapshot.Control) bool {
		return c.Role == "button" && slices.Contains(c.States, "disabled")
	})
}

func (d *document) mayYetDraw(ctx context.Context) bool {
	var scripted bool
	return d.call(ctx, &scripted, "hasScripts") == nil && scripted
}

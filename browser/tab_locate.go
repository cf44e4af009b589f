package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"spyglass/browser/refs"
	"spyglass/browser/selector"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/likeness"
)

// Target names an element by its ref, or by a selector.
type Target struct{ Ref, Selector string }

func (t Target) isSet() bool { return t.Ref != "" || t.Selector != "" }

// ref returns the ref that was meant, if one was. Models put them in either argument.
func (t Target) ref() (string, error) {
	given := strings.TrimSpace(t.Ref + t.Selector)
	switch {
	case t.Ref != "" && t.Selector != "":
		return "", fault.New(fault.InvalidArgument, "Give ref or selector, not both.")
	case given == "":
		return "", fault.New(fault.InvalidArgument, "Say which element: give %s.", advice("its ref from the snapshot, such as e12, or a selector", "a selector"))
	case refs.IsRef(given):
		return strings.TrimPrefix(given, "@"), nil
	case t.Ref != "":
		return "", fault.New(fault.InvalidArgument, "%.80q is not a ref. A ref looks like e12; anything else goes in selector.", t.Ref)
	}
	return "", nil
}

// element is one element of a document.
type element struct {
	*snapshot.Control
	document *document
}

// call runs a function of the page package on the element.
func (e element) call(ctx context.Context, result any, function string, args ...any) error {
	return e.document.call(ctx, result, function, append([]any{e.ID}, args...)...)
}

// locate finds a target. A selector gets until the deadline to match something visible.
func (t *tab) locate(ctx context.Context, target Target, deadline time.Time) (element, error) {
	if tracker := likeness.TrackerFrom(ctx); tracker != nil && target.Ref == "" {
		return t.resolveKnown(ctx, tracker, target, deadline)
	}
	e, err := t.resolve(ctx, target, deadline)
	if err == nil {
		t.session.call.noteElement(ctx, target, e)
	}
	return e, err
}

func (t *tab) resolve(ctx context.Context, target Target, deadline time.Time) (element, error) {
	name, err := target.ref()
	if err != nil {
		return element{}, err
	}
	if name != "" {
		return t.byRef(ctx, name)
	}
	var found matches
	err = t.poll(ctx, deadline, func() (_ bool, err error) {
		found, err = t.match(ctx, target.Selector)
		return found.visible > 0 || found.total == 1, err
	})
	switch {
	case err != nil:
		return element{}, err
	case found.total == 0:
		return element{}, fault.New(fault.NotFound, "Nothing matches %s. %s", snapshot.Quote(target.Selector),
			advice("Take a snapshot and use a ref.", "Correct the selector, or raise timeout_ms if the element comes late."))
	case found.visible == 1 || found.total == 1:
		return found.elements[0], nil
	}
	count, sort := found.visible, "visible"
	if count == 0 {
		count, sort = found.total, "hidden"
	}
	now, err := t.readView(ctx)
	if err != nil {
		return element{}, err
	}
	return element{}, fault.New(fault.Ambiguous, "%s matches %d %s elements. Use %s:\n%s",
		snapshot.Quote(target.Selector), count, sort, advice("a ref, or a narrower selector", "a narrower selector"), listed(found.elements, now.page))
}

// listed says where each element stands, since their names are often the same.
func listed(elements []element, page *snapshot.Page) string {
	lines := make([]string, len(elements))
	for i, e := range elements {
		lines[i] = e.String() + page.Whereabouts(e.Control)
	}
	return strings.Join(lines, "\n")
}

// matches are the first few of what a selector finds: the visible ones, if any are.
type matches struct {
	elements       []element
	total, visible int
}

func (t *tab) match(ctx context.Context, text string) (matches, error) {
	return t.matchUpTo(ctx, text, 10)
}

func (t *tab) matchUpTo(ctx context.Context, text string, limit int) (found matches, err error) {
	parsed, err := selector.Parse(text)
	if err != nil {
		return found, err
	}
	search := func(d *document) error { return found.add(ctx, d, parsed, limit) }
	if err := t.everyDocument(ctx, search); err != nil || found.total > 0 {
		return found, err
	}
	// It may be in a closed shadow root, which only a walk finds.
	if _, err := t.readView(ctx); err != nil {
		return found, err
	}
	err = t.everyDocument(ctx, search)
	return found, err
}

// add searches one document, and the frames of it that the selector leads into.
func (found *matches) add(ctx context.Context, d *document, parsed selector.Selector, limit int) error {
	var here struct {
		Total, Visible int
		Matches        []*snapshot.Control
		Handovers      []struct{ Frame, From int }
	}
	if err := d.call(ctx, &here, "find", parsed, limit); err != nil {
		return err
	}
	if here.Visible > 0 && found.visible == 0 {
		found.elements = nil
	}
	if here.Visible > 0 || found.visible == 0 {
		for _, c := range here.Matches {
			found.elements = append(found.elements, element{d.expose(c), d})
		}
	}
	found.total, found.visible = found.total+here.Total, found.visible+here.Visible
	for _, handover := range here.Handovers {
		child, err := d.child(ctx, handover.Frame)
		if err == nil {
			err = found.add(ctx, child, parsed[handover.From:], limit)
		}
		if err = ignoreElementOrPageGone(err); err != nil {
			return err
		}
	}
	return nil
}

func (t *tab) byRef(ctx context.Context, name string) (element, error) {
	e, known, err := t.describeRef(ctx, name)
	if fault.CodeOf(err) == fault.StaleRef {
		return e, t.staleRef(ctx, name)
	}
	if err != nil {
		return e, err
	}
	if was := known.Shown; e.document.refs.IsStale(known) {
		e.document.expose(e.Control)
		if was.Role == e.Role && was.Name == known.Now.Name {
			return e, fault.New(fault.StaleRef, "Nothing was done: the row around %s has changed. Check that it is still the one you mean.%s", e.Label(), t.recentChanges(ctx))
		}
		return e, fault.New(fault.StaleRef, "Nothing was done: %s was %s %s, and is now %s.%s", fault.Wording{Model: name, Script: "the element"}, snapshot.Escape(was.Role), snapshot.Quote(was.Name), e, t.recentChanges(ctx))
	}
	return e, nil
}

// describeRef reads a ref's element as it is now. It looks again if that is gone, since a re-render may have left a successor.
func (t *tab) describeRef(ctx context.Context, name string) (e element, known *refs.Ref, err error) {
	for _, d := range t.openDocuments() {
		if known = d.refs.Named(name); known == nil {
			continue
		}
		e = element{new(snapshot.Control), d}
		err = d.call(ctx, e.Control, "describeId", known.ID)
		if fault.CodeOf(err) == fault.StaleRef && !errors.Is(err, errPageReplaced) {
			if _, err = d.walkWithFrames(ctx, scope{}); err == nil {
				err = d.call(ctx, e.Control, "describeId", known.ID)
			}
		}
		if err == nil {
			t.session.secrets.Apply(e.Control)
			d.refs.Assign(e.Control)
		}
		return e, known, err
	}
	return e, nil, errPageReplaced
}

// successor is the element that took this one's place when the page was drawn anew. Without one, the error is a stale ref's.
func (e element) successor(ctx context.Context) (element, error) {
	next, _, err := e.document.tab.describeRef(ctx, e.Ref)
	if errors.Is(err, errPageReplaced) {
		err = fault.New(fault.StaleRef, "%s is no longer on the page.", e.Label())
	}
	if err != nil {
		return e, err
	}
	return next, nil
}

// isGone reports whether an error is of an element that has left a page which is still there.
func isGone(err error) bool {
	return fault.CodeOf(err) == fault.StaleRef && !errors.Is(err, errPageReplaced)
}

// ignoreElementOrPageGone is for a check on an element that the page replaced in its reaction, which the reply then shows.
func ignoreElementOrPageGone(err error) error {
	if fault.CodeOf(err) == fault.StaleRef {
		return nil
	}
	return err
}

// ignoreElementGone is ignoreStale for an action with more to do, which must stop if the whole page was replaced.
func ignoreElementGone(err error) error {
	if isGone(err) {
		return nil
	}
	return err
}

func (t *tab) staleRef(ctx context.Context, name string) error {
	if t.session.options.scripted {
		return fault.New(fault.StaleRef, "Nothing was done: the element has left the page. Wait until the page has stopped changing.")
	}
	now := t.recentChanges(ctx)
	if now == "" && t.shown.page != nil {
		start, _ := t.shown.page.Part(briefChars, "") // The size is a valid one.
		t.markShown(start.Controls)
		now = " The page shows:\n" + start.Text
	}
	return fault.New(fault.StaleRef, "Nothing was done: %s is not on the page in tab %s. It is gone, or is from another page, tab or session.%s", name, t.id, now)
}

// briefChars is how much of a page an error shows.
const briefChars = 2000

// recentChanges is what has changed since the last reply, as the end of an error.
func (t *tab) recentChanges(ctx context.Context) string {
	if t.session.options.scripted {
		return "" // A script was shown no page, and its failure keeps a snapshot.
	}
	v, err := t.readView(ctx)
	if err != nil {
		return ""
	}
	var outcome Outcome
	if t.renderAndRemember(&outcome, v, briefChars) != nil || outcome.Page == "" {
		return ""
	}
	return fmt.Sprintf(" Since the last reply:\n%s", outcome.Page)
}

// poll tries again whenever the page changes, until it succeeds or the deadline has passed.
func (t *tab) poll(ctx context.Context, deadline time.Time, try func() (done bool, err error)) error {
	// Frames, layout and scrolling change with no sign in the top document.
	const maxUnchecked = 100 * time.Millisecond
	for {
		done, err := try()
		if errors.Is(err, errPageReplaced) && time.Now().Before(deadline) {
			done, err = false, nil
		}
		if done || err != nil || !time.Now().Before(deadline) {
			return err
		}
		if _, err := t.nextChange(ctx, min(maxUnchecked, time.Until(deadline))); err != nil {
			return err
		}
	}
}

// nextChange waits for the top document to change, or to be replaced.
func (t *tab) nextChange(ctx context.Context, limit time.Duration) (changed bool, err error) {
	top, err := t.top(ctx)
	if err == nil {
		err = top.call(ctx, &changed, "nextChange", limit.Milliseconds())
	}
	if errors.Is(err, errPageReplaced) {
		return true, nil
	}
	return changed, err
}

package browser

import (
	"context"
	"strings"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// submit presses Enter in a field that was just filled or, where Enter can't send it, its button.
func (a *action) submit(ctx context.Context, f field) error {
	a.tab.session.call.filled = 1
	summary := a.summary
	a.begin("%s, and pressed Enter.", strings.TrimSuffix(a.summary, "."))
	// An editor may have swapped the block for one of another kind.
	var heir *snapshot.Control
	if err := f.call(ctx, nil, "isShowing"); isGone(err) {
		if err := f.document.call(ctx, &heir, "typedHeir"); err != nil {
			return err
		}
		if heir == nil {
			return fault.New(fault.StaleRef, "The text went in, but %s then left the page, so Enter was not pressed.%s", f.Label(), a.tab.recentChanges(ctx))
		}
		f.Control = f.document.expose(heir)
	}
	var needsButton bool
	if err := f.call(ctx, &needsButton, "needsButton"); err != nil {
		return err
	}
	if needsButton && f.Editor == fieldvalue.TextArea {
		// A chat takes Enter for itself. Left to the browser, it would only start a line.
		verdict, err := a.pressOn(ctx, f.element, key.Chord{Key: key.Enter}, probing)
		if err != nil || !verdict.Entered {
			return err
		}
		if now, err := a.settledState(ctx, &f); err != nil || now.Value == "" {
			return ignoreElementGone(err)
		}
	}
	if needsButton {
		a.summary = summary
		return a.submitForm(ctx, []element{f.element})
	}
	return a.pressEnter(ctx, f.element, []element{f.element})
}

// pressEnter presses Enter in a field. The browser then presses the form's first button, and where that is other fields', the right one is clicked in its place.
func (a *action) pressEnter(ctx context.Context, in element, filled []element) error {
	a.reactionTimeout = reactionTimeout
	verdict, err := a.pressOn(ctx, in, key.Chord{Key: key.Enter}, submitting)
	if err != nil || !verdict.Diverted {
		return err
	}
	buttons, err := submitButtons(ctx, filled)
	if err == nil && len(buttons) == 0 {
		if err = in.call(ctx, &buttons, "buttonsWith"); err == nil {
			return doubtfulButtons(in.document, buttons)
		}
	}
	if err != nil {
		return err
	}
	return a.clickSubmit(ctx, in.document, buttons)
}

// submitForm clicks the button that belongs to the filled fields or, without one, presses Enter in the last.
func (a *action) submitForm(ctx context.Context, filled []element) error {
	last := filled[len(filled)-1]
	buttons, err := submitButtons(ctx, filled)
	if err != nil {
		return err
	}
	if len(buttons) > 0 {
		return a.clickSubmit(ctx, last.document, buttons)
	}
	a.begin("%s, and pressed Enter.", strings.TrimSuffix(a.summary, "."))
	return a.pressEnter(ctx, last, filled)
}

func submitButtons(ctx context.Context, filled []element) (buttons []*snapshot.Control, err error) {
	d := filled[len(filled)-1].document
	var ids []int
	for _, e := range filled {
		if e.document == d {
			ids = append(ids, e.ID)
		}
	}
	err = d.call(ctx, &buttons, "submitButtons", ids)
	return buttons, err
}

func (a *action) clickSubmit(ctx context.Context, d *document, buttons []*snapshot.Control) error {
	if len(buttons) > 1 {
		return doubtfulButtons(d, buttons)
	}
	e := element{d.expose(buttons[0]), d}
	a.reactionTimeout = reactionTimeout
	return a.click(ctx, e, plainClick, strings.TrimSuffix(a.summary, ".")+", and clicked "+e.Label()+".")
}

func doubtfulButtons(d *document, buttons []*snapshot.Control) error {
	lines := make([]string, len(buttons))
	for i, c := range buttons {
		lines[i] = d.named(c).String()
	}
	return fault.New(fault.Ambiguous, "Nothing was submitted: it isn't clear which button sends what was filled in. Click the one that you mean:\n%s", strings.Join(lines, "\n"))
}

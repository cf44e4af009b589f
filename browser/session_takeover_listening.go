package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/page"
	"spyglass/browser/selector"
	"spyglass/browser/steplog"
)

const (
	// personBinding is the function through which page/person reports. It exists only in our world.
	personBinding = "personDid"
	// listenTimeout bounds how long a busy page can hold up a person's input, or a program's call, for the sake of the steps.
	listenTimeout = 5 * time.Second
	// glanceTimeout bounds what only makes a step better.
	glanceTimeout = 500 * time.Millisecond
)

func (t *tab) bindingCalledLocked(event *runtime.BindingCalledReply) {
	if event.Name == personBinding {
		t.personReportedLocked(event.Payload)
	} else {
		t.copiedLocked(event)
	}
}

// answersLocked reports whether a command would be answered now. A dialog, or a page on its way, holds it back.
func (t *tab) answersLocked() bool {
	return t.ctx.Err() == nil && t.loading.incoming == nil && t.session.tabWithDialogLocked() == nil
}

// listen has each of the tab's documents report what a person does. Unless it is thorough, it looks only after a new one has come.
func (t *tab) listen(ctx context.Context, thorough bool) {
	s, visit := t.session, 0
	s.update(func() {
		p := &s.personSteps
		if p.programActs {
			return
		}
		if !p.listening {
			p.listening, p.visit = true, p.visit+1
		}
		if t.answersLocked() && (thorough || t.watch.visit != p.visit) {
			visit, t.watch.visit = p.visit, p.visit
		}
		if t.watch.frames == nil {
			t.watch.frames = map[cdppage.FrameID]locatedFrame{}
		}
	})
	if visit == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, listenTimeout)
	defer cancel()
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error { return errors.Join(d.listen(ctx, visit), d.locateFrame(ctx)) })
}

func (d *watchedDocument) listen(ctx context.Context, visit int) error {
	if !d.loaded {
		d.cdp.Post("Runtime.addBinding", runtime.NewAddBindingArgs(personBinding).SetExecutionContextName(worldName(d.frame)))
		d.cdp.Post("Runtime.evaluate", runtime.NewEvaluateArgs(page.PersonScript()).SetContextID(d.world).SetSilent(true))
		d.loaded = true
	}
	if err := d.learnSecrets(ctx); err != nil {
		return err
	}
	for {
		var suspects bool
		if err := d.call(ctx, &suspects, "listenToPerson", d.frame, visit); err != nil || !suspects {
			return err
		}
		if found, err := d.discoverRoots(ctx); err != nil || !found {
			return err
		}
	}
}

// locateFrame works out how to find the document's frame, which may be gone by the time that a click in it is reported.
func (d *watchedDocument) locateFrame(ctx context.Context) error {
	t := d.tab
	parent := t.watch.documents[d.parentFrame]
	if parent == nil || d.located {
		return nil
	}
	defer parent.releaseScratch()
	owner, err := parent.cdp.DOM.GetFrameOwner(ctx, dom.NewGetFrameOwnerArgs(d.frame))
	if err != nil {
		return err
	}
	node, err := parent.cdp.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(owner.BackendNodeID).SetExecutionContextID(parent.world).SetObjectGroup(parent.scratchGroup()))
	if err != nil || node.Object.ObjectID == nil {
		return err
	}
	var frame steplog.Element
	if err := parent.call(ctx, &frame, "locateFrame", *node.Object.ObjectID); err != nil {
		return err
	}
	if at := slices.IndexFunc(frame.Locators, func(l steplog.Locator) bool { return !l.Unportable }); at >= 0 {
		d.located = true
		t.session.update(func() { t.watch.frames[d.frame] = locatedFrame{d.parentFrame, frame.Locators[at]} })
	}
	return nil
}

// readyForInput has the page listen before it gets an input.
func (t *tab) readyForInput(ctx context.Context, in Input) {
	t.listen(ctx, in.Type == "down" || (in.Type == "keydown" && in.Key == "Tab"))
	if in.Type != "down" || !locked(t.session, t.answersLocked) {
		return
	}
	// Only the browser knows which elements without a role take clicks.
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		if d.frame != t.mainFrame() {
			return nil
		}
		return d.discoverListeners(ctx)
	})
}

// checkHeard leaves an obstacle for a click, a key or a text that the page got, and didn't report. heard is the count before it.
func (t *tab) checkHeard(ctx context.Context, in Input, heard int) {
	if in.Type != "down" && in.Type != "keydown" && in.Type != "text" {
		return
	}
	s := t.session
	wasHeard := func() bool { return s.personSteps.heard != heard }
	inPicker := false
	if done, _ := s.until(ctx, 50*time.Millisecond, func() bool { return wasHeard() || !s.personSteps.listening }); !done {
		// Each document's answer comes after its reports.
		t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
			var here bool
			err := d.call(ctx, &here, "hasPickerFocus")
			inPicker = inPicker || here
			return err
		})
	}
	s.update(func() {
		switch {
		case wasHeard() || inPicker:
		case !s.personSteps.listening:
			t.noteObstacleLocked("the person acted while a program did")
		default:
			t.noteObstacleLocked("the page kept the person's input from being seen, or was still loading")
		}
	})
	t.dropTwinLocators(ctx)
}

// dropTwinLocators takes from the latest step's element, if that is in the top document, the locators that match in a frame too.
func (t *tab) dropTwinLocators(ctx context.Context) {
	s := t.session
	e := locked(s, func() *steplog.Element {
		if len(s.personSteps.latest) == 0 || len(t.frames) == 0 || !t.answersLocked() || s.steps.Last().Before.Tab != t.id {
			return nil
		}
		e, _ := s.steps.Last().Arguments["selector"].(*steplog.Element)
		if e == nil || e == t.watch.checked || len(e.Frames) > 0 {
			return nil
		}
		t.watch.checked = e
		return e
	})
	if e == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	alone := *e
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		if d.frame == t.mainFrame() {
			return nil
		}
		selectors, kept := []selector.Selector{}, []steplog.Locator{}
		for _, l := range alone.Locators {
			selectors = append(selectors, l.Selector)
		}
		var matched []bool
		err := d.call(ctx, &matched, "matchAny", selectors)
		for i := range matched {
			if !matched[i] {
				kept = append(kept, alone.Locators[i])
			}
		}
		if len(kept) > 0 {
			alone.Locators = kept
		}
		return err
	})
	s.update(func() {
		if step := s.steps.Last(); step != nil && step.Arguments["selector"] == e {
			step.Arguments, t.watch.checked = maps.Clone(step.Arguments), &alone
			step.Arguments["selector"] = &alone
		}
	})
}

// catchUpWithPerson has the pages report what is still open, such as a field that is being typed in. With stop, they then listen no more.
func (s *session) catchUpWithPerson(ctx context.Context, stop bool) {
	if locked(s, func() bool { return s.personSteps.listening }) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), listenTimeout)
		defer cancel()
		for _, t := range locked(s, func() []*tab { return slices.Clone(s.tabs) }) {
			if !locked(s, func() bool { return t.answersLocked() && (t == s.active || t.watch.frames != nil) }) {
				continue
			}
			t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
				if d.loaded {
					return d.call(ctx, nil, "catchUpWithPerson", stop)
				}
				return nil
			})
		}
		s.creditStatus(ctx)
	}
	if stop {
		s.update(func() { s.personSteps.listening = false })
	}
}

// creditStatus gives a person's last step the message on the page that it led to, which may not have been listened to yet.
func (s *session) creditStatus(ctx context.Context) {
	t := locked(s, func() *tab { return s.active })
	if t == nil || !locked(s, t.answersLocked) {
		return
	}
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		if d.loaded || d.frame != t.mainFrame() {
			return nil
		}
		var shown []string
		err := d.call(ctx, &shown, "statusTexts")
		s.update(func() { s.creditStatusLocked(shown) })
		return err
	})
}

// makeWayFor ends a person's steps before a program's call, and returns what to do after it.
func (s *session) makeWayFor(ctx context.Context, call Call) (done func()) {
	if call.Step == "" || call.Step == steplog.Unlisted {
		return func() {}
	}
	acts := !onlyLooks(call.Step)
	s.update(func() { s.personSteps.programActs = acts })
	s.catchUpWithPerson(ctx, acts)
	return func() { s.update(func() { s.personSteps.programActs = false }) }
}

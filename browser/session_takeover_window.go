package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/page"
)

// During a handoff a person may use the browser's own window, and then no input passes through Relay.

// windowPoll is how often the pages are looked at for frames and shadow roots that no event tells of.
const windowPoll = 500 * time.Millisecond

func (s *session) hasWindowLocked() bool { return s.handoff != "" && !s.unattended() }

// listenInWindow keeps every page of the session listening, until the function that it returns is called.
func (s *session) listenInWindow(ctx context.Context) (stop func()) {
	if s.unattended() {
		return func() {}
	}
	listen := func(ctx context.Context) {
		for _, t := range locked(s, func() []*tab { return slices.Clone(s.tabs) }) {
			t.listen(ctx, locked(s, func() bool { return t == s.active }))
			t.dropTwinLocators(ctx)
		}
	}
	listen(ctx)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		isDeaf := func(t *tab) bool { return t.watch.visit != s.personSteps.visit && t.answersLocked() }
		for {
			if _, err := s.until(ctx, windowPoll, func() bool { return slices.ContainsFunc(s.tabs, isDeaf) }); err != nil || ctx.Err() != nil {
				return
			}
			listen(ctx)
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// hideInWindowLocked follows the typing that notePerson didn't see, so that it is hidden in the same way.
func (t *tab) hideInWindowLocked(step *reportedStep) {
	s := t.session
	if !s.hasWindowLocked() {
		return
	}
	if latest := s.personSteps.latest; len(latest) > 0 && latest[len(latest)-1].ID != step.ID {
		s.hideTypingLocked()
	}
	if value, typed := step.Arguments["value"].(string); typed {
		s.person.typed, s.person.plain = []rune(value), step.Secret == ""
	}
}

// dialogAnsweredLocked makes a step of an answer in the window.
func (t *tab) dialogAnsweredLocked(event *page.JavascriptDialogClosedReply) {
	if s := t.session; s.hasWindowLocked() && t.dialog != nil {
		if event.UserInput != t.dialog.suggestion {
			s.hideTyped(event.UserInput, false)
		}
		t.noteAnswerLocked(event.Result, event.UserInput)
	}
}

type startedNavigating struct {
	FrameID             page.FrameID
	URL, NavigationType string
}

// navigationStartedLocked makes a step of a navigation that no page asked for: the address bar, a bookmark, Back or Reload.
func (t *tab) navigationStartedLocked(event *startedNavigating) {
	s := t.session
	asked := time.Now().Before(t.loading.intentUntil) || (t.opener != nil && t.url == blankPage) || event.NavigationType == "sameDocument"
	// A page's own history.back() is not announced.
	asked = asked || (strings.HasPrefix(event.NavigationType, "history") && time.Since(s.personSteps.heardAt) < personWriteWindow)
	if s.hasWindowLocked() && event.FrameID == t.mainFrame() && !asked && strings.HasPrefix(event.URL, "http") {
		t.addOwnStepLocked(reportedStep{Operation: "browser_navigate", Arguments: map[string]any{"url": event.URL}, navigates: true})
	}
}

package browser

import (
	"context"
	"fmt"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const (
	humanTimeout = 5 * time.Minute
	// Clients that hear nothing for a while give up.
	remindEvery = 5 * time.Second
	// A challenge may pass without a navigation, so no event tells of it.
	challengePoll = 500 * time.Millisecond
)

// WaitForHuman holds the session until a person says that they are done, or a
// challenge that the page showed has gone. It replies with the page as they left it.
func (h Handle) WaitForHuman(ctx context.Context, reason string, progress func(message string)) (outcome Outcome, err error) {
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		s := t.session
		challenged := s.challenged(ctx, false)
		// A sign-in often goes through a popup, which must come into view.
		s.update(func() {
			s.handoff, s.acting = reason, true
			s.setPersonInControlLocked(true)
		})
		defer s.catchUpWithPerson(ctx, true)
		stopListening := s.listenInWindow(ctx)
		s.publish(activity.HandoffStarted, "Waiting for a person in the dashboard", map[string]any{"reason": reason})
		summary, err := s.awaitHuman(ctx, challenged, h.timeout(humanTimeout), progress)
		stopListening()
		s.update(func() {
			s.handoff, s.acting = "", false
			s.hideTypingLocked()
		})
		s.publish(activity.HandoffEnded, "No longer waiting for a person", nil)
		if err != nil {
			return err
		}
		t.endTyping(ctx)
		a := h.newAction(t)
		a.wantsPage, a.onlyWaits = true, true
		a.beginPassive("%s", summary)
		outcome, err = a.finish(ctx)
		return err
	})
	return outcome, err
}

func (s *session) awaitHuman(ctx context.Context, challenged bool, limit time.Duration, progress func(string)) (summary string, err error) {
	began := time.Now()
	var reminded time.Time
	for left := limit; left > 0; left = limit - time.Since(began) {
		if time.Since(reminded) >= remindEvery {
			reminded = time.Now()
			progress(fmt.Sprintf("Waiting for a person, who can step in by running `spyglass dashboard`. %v left.", left.Round(time.Second)))
		}
		done, err := s.until(ctx, min(left, challengePoll), func() bool { return s.handoff == "" })
		switch {
		case err != nil:
			return "", err
		case done:
			return "A person pressed Done.", nil
		case locked(s, func() bool { return s.active == nil }):
			return "", errTabClosed
		case challenged && !s.challenged(ctx, true):
			return "The challenge is gone.", nil
		}
	}
	return "", fault.New(fault.Timeout, "Nobody pressed Done in %v. Ask the user to run `spyglass dashboard`, then call this again.", limit)
}

// challenged reports whether the active tab shows a challenge, or else unknown when it can't be told.
func (s *session) challenged(ctx context.Context, unknown bool) bool {
	t := locked(s, func() *tab {
		if s.active == nil || s.active.loading.incoming != nil || !s.active.loading.parsingUntil.IsZero() {
			return nil
		}
		return s.active
	})
	if t == nil {
		return unknown
	}
	vendor, err := readTab(ctx, t, func(ctx context.Context, t *tab) (string, error) { return t.challenge(ctx) })
	if err != nil {
		return unknown
	}
	return vendor != ""
}

// EndHandoff tells a waiting [Handle.WaitForHuman] that the person is done.
func (h Handle) EndHandoff() error {
	waiting := false
	if t := h.activeTab(); t != nil {
		s := t.session
		s.update(func() { waiting, s.handoff = s.handoff != "", "" })
	}
	if !waiting {
		return fault.New(fault.Conflict, "Nothing in this session waits for a person. Its caller may have stopped waiting.")
	}
	return nil
}

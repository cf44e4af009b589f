package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"spyglass/browser/netlog"
	"spyglass/browser/steplog"
)

const (
	// promptWriteWindow is how soon after input a write is the input's doing. A later one may be an autosave's, which the next run won't repeat there.
	promptWriteWindow = 150 * time.Millisecond
	// lateWriteWindow is how long after a step a page may still be saving its work.
	lateWriteWindow = 3 * time.Second
	// deferredWriteWindow is how long after an action a write that the page has put off is likely to come.
	deferredWriteWindow = time.Second
)

// stepHistory is a session's steps, with what tells one step's effects from those before it. The session's lock guards it.
type stepHistory struct {
	steplog.Log
	// began and ended bound the latest step's own writes. acted is when the latest one that did something was over.
	began, ended, acted time.Time
	// lastTab is the newest tab that a step has been credited with, and lastDownload when the newest such download began.
	lastTab      int
	lastDownload time.Time
	statuses     []string
}

func (s *session) placeLocked() steplog.Place {
	if s.active == nil {
		return steplog.Place{}
	}
	return steplog.Place{Tab: s.active.id, URL: s.active.url}
}

// addStepLocked logs a call that began at a moment. Its writes count as late from promptUntil on, unless that is zero.
func (s *session) addStepLocked(step steplog.Step, began, promptUntil time.Time) {
	history, now := &s.steps, time.Now()
	history.began, history.ended = later(began, s.lastAction), now
	if !promptUntil.IsZero() && promptUntil.Before(now) {
		history.ended = promptUntil
	}
	if writes := slices.DeleteFunc(s.writesBetweenLocked(history.began, history.ended), s.isPollLocked); len(writes) > 0 {
		step.Effects.Write = writes[0].Method
		step.Effects.PutOff = began.Sub(history.acted) < deferredWriteWindow && !slices.ContainsFunc(writes, s.isNewWriteLocked)
	}
	if s.lastAction.After(began) {
		history.acted = now
	}
	history.Add(step)
	s.personSteps.follow(step.Kind)
	s.closeStepLocked()
}

// isPollLocked tells a poll, which says what it said before, from a write to an address that the page uses for everything.
func (s *session) isPollLocked(write *netlog.Request) bool {
	return write.Repeated && slices.ContainsFunc(s.requests.Entries, func(r *netlog.Request) bool { return r.Number < write.Number && r.Resembles(write) })
}

// isNewWriteLocked reports whether a write is unlike all that the page has sent of its own accord. Nothing else tells a timer's from a click's.
func (s *session) isNewWriteLocked(write *netlog.Request) bool {
	return !slices.ContainsFunc(s.requests.Entries, func(r *netlog.Request) bool { return r.Unprompted && r.Resembles(write) })
}

// closeStepLocked credits the latest step with what has happened since it began, and returns where the session now is.
func (s *session) closeStepLocked() steplog.Place {
	history, here := &s.steps, s.placeLocked()
	step := history.Last()
	if step == nil {
		return here
	}
	step.After = here
	for ; history.lastTab < s.lastTab; history.lastTab++ {
		step.Effects.Tabs = append(slices.Clip(step.Effects.Tabs), "t"+strconv.Itoa(history.lastTab+1))
	}
	for _, d := range s.downloads {
		if d.began.After(history.lastDownload) {
			step.Effects.Downloads, history.lastDownload = step.Effects.Downloads+1, d.began
		}
	}
	if step.ByPerson { // It had no reply to end with.
		step.Effects.Write = cmp.Or(step.Effects.Write, s.writeBetweenLocked(history.began, history.ended))
	}
	step.Effects.LateWrite = s.writeBetweenLocked(history.ended, history.ended.Add(lateWriteWindow))
	entered := step.LastText()
	for _, r := range s.writesBetweenLocked(history.ended, time.Now()) {
		r.Unprompted = true
		if r.Started.Sub(history.ended) < lateWriteWindow && r.Carries(entered) {
			step.Effects.Autosave = r.Method
		}
	}
	return here
}

// writesBetweenLocked returns the requests that sent the site something, and were not refused.
func (s *session) writesBetweenLocked(from, to time.Time) (writes []*netlog.Request) {
	for _, r := range s.requests.Entries {
		if r.Started.After(from) && r.Started.Before(to) && s.isOwnWriteLocked(r) && r.Status < http.StatusBadRequest && (r.Failure == "" || r.Status > 0) {
			writes = append(writes, r)
		}
	}
	return writes
}

// writeBetweenLocked returns the method of the first of those that can't be a poll.
func (s *session) writeBetweenLocked(from, to time.Time) string {
	for _, r := range s.writesBetweenLocked(from, to) {
		if !r.Repeated {
			return r.Method
		}
	}
	return ""
}

func (s *session) isOwnWriteLocked(r *netlog.Request) bool {
	return s.active != nil && !r.Background && r.Method != http.MethodOptions && s.active.isWriteLocked(r)
}

// newStatus returns a message that the page shows, and didn't after the step before.
func (s *session) newStatus(ctx context.Context) (status string) {
	t := locked(s, func() *tab { return s.active })
	if t == nil || locked(s, func() bool { arrived, _ := t.loading.arrivedLocked(); return !arrived }) {
		return ""
	}
	var shown []string
	if t.runInterruptible(ctx, func(ctx context.Context) (err error) {
		shown, err = t.statuses(ctx)
		return err
	}) != nil {
		return "" // The step then has one check less.
	}
	return locked(s, func() string { return s.steps.newStatus(shown) })
}

func (t *tab) statuses(ctx context.Context) (shown []string, err error) {
	top, err := t.top(ctx)
	if err == nil {
		err = top.call(ctx, &shown, "statusTexts")
	}
	return shown, err
}

func (h *stepHistory) newStatus(shown []string) (status string) {
	if at := slices.IndexFunc(shown, func(text string) bool { return !slices.Contains(h.statuses, text) }); at >= 0 {
		status = shown[at]
	}
	h.statuses = shown
	return status
}

// noteDrift looks whether the page has changed since the last reply, in the time that its caller took to think.
func (s *session) noteDrift(ctx context.Context) {
	if t := locked(s, func() *tab { return s.active }); t != nil {
		v, err := readTab(ctx, t, func(ctx context.Context, t *tab) (*view, error) { return t.readView(ctx) })
		s.setDrifted(err == nil && (v.document != t.shown.document || len(v.changes()) > 0))
	}
}

func (s *session) setDrifted(drifted bool) {
	s.update(func() {
		if step := s.steps.Last(); step != nil && drifted {
			step.Effects.Drifted = true
		}
	})
}

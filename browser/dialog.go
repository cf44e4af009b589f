package browser

import (
	"context"
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// maxDismissals is how many dialogs in a row a page may open before its script is taken for a loop.
const maxDismissals = 5

// Dialog is an alert, a confirmation, a prompt, or a page's plea not to be left.
type Dialog struct {
	Tab     string `json:"tab"`
	Type    string `json:"type" enum:"alert,confirm,prompt,beforeunload"`
	Message string `json:"message" doc:"Untrusted text from the web."`

	url, suggestion string
	// repeated is set when the page has opened several before it.
	repeated bool
}

func (d *Dialog) prompt() string {
	says := snapshot.Quote(d.Message)
	if d.Type == string(page.DialogTypeBeforeunload) {
		says = "the page asks whether to leave it, since changes may be lost"
	}
	advice := "Answer it with browser_dialog."
	if d.repeated {
		advice += " If they never end, navigate away or close that tab."
	}
	return fmt.Sprintf("A dialog (%s) is open in tab %s: %s. %s", d.Type, d.Tab, says, advice)
}

func (t *tab) dialogOpened(event *page.JavascriptDialogOpeningReply) {
	t.dialog = &Dialog{Tab: t.id, Type: string(event.Type), Message: snapshot.Shorten(event.Message, 1000), url: event.URL}
	t.loading.dialogs++
	t.dialog.repeated = t.loading.dialogs > 2
	if event.DefaultPrompt != nil {
		t.dialog.suggestion = *event.DefaultPrompt
	}
	if t.dismissLocked() {
		return
	}
	// Tabs can share a process, so one tab's dialog may block any of them.
	for _, other := range t.session.tabs {
		if other.interrupt != nil {
			other.interrupt(t.session.dialogError())
		}
	}
}

func (t *tab) dialogClosed(event *page.JavascriptDialogClosedReply) {
	if t.dialog != nil && t.dialog.Type == string(page.DialogTypeBeforeunload) {
		if t.loading.intentUntil = (time.Time{}); event.Result {
			t.loading.expect()
		}
	}
	t.dialog = nil
}

// dismissal is a navigation's leave to dismiss a page's dialogs. The zero value dismisses none.
type dismissal struct {
	// since is when the navigation began. The dialogs of a page that arrives later are for the caller to answer.
	since time.Time
	// leaving is set for the tab that navigates. In the others only alerts are dismissed, which offer no choice.
	leaving bool
	count   int
}

// dismissDialogs keeps dialogs, open or still to come, from blocking a navigation, until stop is called.
func (s *session) dismissDialogs(leavesActive bool) (stop func()) {
	s.update(func() {
		for _, t := range s.tabs {
			t.dismissing = dismissal{since: time.Now(), leaving: leavesActive && t == s.active}
			t.dismissLocked()
		}
	})
	return func() {
		s.update(func() {
			for _, t := range s.tabs {
				t.dismissing = dismissal{}
			}
		})
	}
}

// dismissLocked dismisses the tab's dialog if a navigation allows that, and reports whether it did. Whether to lose changes is always the caller's to say.
func (t *tab) dismissLocked() bool {
	d, how := t.dialog, &t.dismissing
	if d == nil || !how.since.After(t.loading.arrivedAt) || d.Type == string(page.DialogTypeBeforeunload) || (!how.leaving && d.Type != string(page.DialogTypeAlert)) {
		return false
	}
	if how.count++; how.count == 1 {
		t.session.notice("A dialog (%s) in tab %s was dismissed, so as to navigate: %s.", d.Type, d.Tab, snapshot.Quote(d.Message))
	} else if how.count > maxDismissals {
		// A script that opens them in a loop would never let the page go. V8 heeds this only after some hundred turns of it.
		t.cdp.Post("Runtime.terminateExecution", nil)
		for _, frame := range t.remoteFrames {
			frame.Post("Runtime.terminateExecution", nil)
		}
	}
	t.dialog = nil
	t.cdp.Post("Page.handleJavaScriptDialog", page.NewHandleJavaScriptDialogArgs(false))
	return true
}

func (s *session) tabWithDialog() *tab {
	if s.active != nil && s.active.dialog != nil {
		return s.active
	}
	return s.tabWhere(func(t *tab) bool { return t.dialog != nil })
}

func (s *session) dialogError() error {
	if t := s.tabWithDialog(); t != nil {
		return fault.New(fault.DialogOpen, "%s", t.dialog.prompt())
	}
	return nil
}

// AnswerDialog accepts or dismisses the open dialog. The answer skips the queue, so that a blocked page can be unblocked.
func (h Session) AnswerDialog(ctx context.Context, accept bool, text *string) (outcome Outcome, err error) {
	var t *tab
	var dialog *Dialog
	s := h.browser.find(h.name)
	if s != nil {
		s.update(func() {
			if t = s.tabWithDialog(); t != nil {
				dialog = t.dialog
			}
		})
	}
	if dialog == nil {
		return outcome, fault.New(fault.NotFound, "No dialog is open. One that a page draws itself is in the snapshot: click its buttons.")
	}
	answer := dialog.suggestion
	if text != nil {
		if answer, _, err = h.browser.options.Secrets.Expand(*text, secret.Destination{Origin: dialog.url}); err != nil {
			return outcome, err
		}
	}
	answered := time.Now()
	if err := t.cdp.Page.HandleJavaScriptDialog(ctx, page.NewHandleJavaScriptDialogArgs(accept).SetPromptText(answer)); err != nil {
		return outcome, s.explain(ctx, err)
	}
	if _, err := s.until(ctx, answerTimeout, func() bool { return t.dialog != dialog || t.life.Err() != nil }); err != nil {
		return outcome, s.explain(ctx, err)
	}

	verb := "Dismissed"
	if accept {
		verb = "Accepted"
	}
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		a := h.newAction(t)
		a.began = answered
		a.commit("%s the %s.", verb, dialog.Type)
		s.update(func() { s.acting = true })
		defer s.update(func() { s.acting = false })
		outcome, err = a.finish(ctx)
		return err
	})
	return outcome, err
}

package browser

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

var asksForCredential = regexp.MustCompile(`(?i)pass ?(wor[dt]|code|phrase)|\b(pin|otp|secret|token|key|code)\b`)

// Dialog is an alert, a confirmation, a prompt, or a page's request to confirm leaving it.
type Dialog struct {
	Tab     string `json:"tab"`
	Type    string `json:"type" enum:"alert,confirm,prompt,beforeunload"`
	Message string `json:"message" doc:"Untrusted text from the web."`
	Default string `json:"default,omitempty" doc:"In the list of sessions: the answer that a prompt suggests. Untrusted text from the web."`

	url, suggestion string
	// repeated is set when the page has opened several before it.
	repeated bool
}

func (d *Dialog) prompt() fault.Wording {
	says := snapshot.Quote(d.Message)
	if d.Type == string(page.DialogTypeBeforeunload) {
		says = "the page asks whether to leave it, since changes may be lost"
	}
	open, endless := fmt.Sprintf("A dialog (%s) is open in tab %s: %s. ", d.Type, d.Tab, says), ""
	if d.repeated {
		endless = " If they never end, navigate away or close that tab."
	}
	return fault.Wording{Model: open + "Answer it with browser_dialog." + endless, Script: open + "Answer it with browser.dialog." + endless}
}

func (t *tab) dialogOpenedLocked(event *page.JavascriptDialogOpeningReply) {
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
			other.interrupt(t.session.dialogErrorLocked())
		}
	}
}

func (t *tab) dialogClosedLocked(event *page.JavascriptDialogClosedReply) {
	t.dialogAnsweredLocked(event)
	if t.dialog != nil && t.dialog.Type == string(page.DialogTypeBeforeunload) {
		if t.loading.intentUntil = (time.Time{}); event.Result {
			t.loading.expectLocked()
		}
	}
	t.dialog = nil
}

func (s *session) tabWithDialogLocked() *tab {
	if s.active != nil && s.active.dialog != nil {
		return s.active
	}
	return s.findTabLocked(func(t *tab) bool { return t.dialog != nil })
}

func (s *session) dialogErrorLocked() error {
	if t := s.tabWithDialogLocked(); t != nil {
		return fault.New(fault.DialogOpen, "%s", t.dialog.prompt())
	}
	return nil
}

// Dialog returns the dialog that blocks the session, if one does.
func (h Handle) Dialog() (dialog *Dialog) {
	h.observe(func(s *session) {
		if t := s.tabWithDialogLocked(); t != nil {
			dialog = new(*t.dialog)
		}
	})
	return dialog
}

// AnswerDialog accepts or dismisses the open dialog. The answer skips the queue, so that a blocked page can be unblocked.
func (h Handle) AnswerDialog(ctx context.Context, accept bool, text *string) (outcome Outcome, err error) {
	var t *tab
	var dialog *Dialog
	s := h.browser.find(h.name)
	if s != nil {
		s.update(func() {
			if t = s.tabWithDialogLocked(); t != nil {
				dialog = t.dialog
			}
		})
	}
	if dialog == nil {
		return outcome, fault.New(fault.NotFound, "No dialog is open. One that a page draws itself is %s: click its buttons.",
			fault.Wording{Model: "in the snapshot", Script: "a part of the page"})
	}
	answer := dialog.suggestion
	if text != nil {
		if answer, _, err = h.browser.options.Secrets.Expand(*text, secret.Destination{Origin: dialog.url}); err != nil {
			return outcome, err
		}
	}
	answered := time.Now()
	if err := t.cdp.Page.HandleJavaScriptDialog(ctx, page.NewHandleJavaScriptDialogArgs(accept).SetPromptText(answer)); err != nil {
		return outcome, s.explainError(ctx, err)
	}
	if _, err := s.until(ctx, answerTimeout, func() bool { return t.dialog != dialog || t.ctx.Err() != nil }); err != nil {
		return outcome, s.explainError(ctx, err)
	}

	verb := "Dismissed"
	if accept {
		verb = "Accepted"
	}
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		a := h.newAction(t)
		a.began = answered
		if asksForCredential.MatchString(dialog.Message) && text != nil && !secret.HasPlaceholder(*text) {
			s.call.noteCredential("answer")
		}
		a.begin("%s the %s.", verb, dialog.Type)
		s.update(func() { s.acting = true })
		defer s.update(func() { s.acting = false })
		outcome, err = a.finish(ctx)
		return err
	})
	return outcome, err
}

func (t *tab) suggestionLocked() string {
	if t.dialog == nil {
		return ""
	}
	return t.dialog.suggestion
}

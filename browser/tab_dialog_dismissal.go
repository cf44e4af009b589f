package browser

import (
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// maxDismissals is how many dialogs in a row a page may open before its script is taken for a loop.
const maxDismissals = 5

var errDialogLoop = fault.New(fault.NotActionable, "The page keeps opening dialogs. Close its tab.")

// departure is what a navigation does with the active tab.
type departure int

const (
	keepsPage departure = iota
	// leavesPage needs the tab's history.
	leavesPage
	// mayReplaceTab can do with a new tab, if this one is stuck.
	mayReplaceTab
)

// dismissal says which dialogs a navigation may dismiss. The zero value dismisses none.
type dismissal struct {
	// since is when the navigation began. The dialogs of a page that arrives later are for the caller to answer.
	since time.Time
	// departure is keepsPage for all but the active tab. There only alerts are dismissed, which offer no choice.
	departure departure
	told      bool
}

// dismissDialogs keeps dialogs, open or still to come, from blocking a navigation, until stop is called.
func (s *session) dismissDialogs(active departure) (stop func()) {
	s.update(func() {
		for _, t := range s.tabs {
			if t.dismissing = (dismissal{since: time.Now()}); t == s.active {
				t.dismissing.departure = active
			}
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
	if d == nil || !how.since.After(t.loading.arrivedAt) || d.Type == string(page.DialogTypeBeforeunload) ||
		(how.departure == keepsPage && d.Type != string(page.DialogTypeAlert)) {
		return false
	}
	if !how.told {
		how.told = true
		t.session.notifyLocked(NoticeDialogDismissed, "A dialog (%s) in tab %s was dismissed, so as to navigate: %s.", d.Type, d.Tab, snapshot.Quote(d.Message))
	}
	switch t.loading.dismissed++; {
	case t.loading.dismissed <= maxDismissals:
	case how.departure == mayReplaceTab && t.interrupt != nil:
		t.interrupt(errDialogLoop)
	default:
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

// heldByDialogsLocked reports whether the page's dialogs have defeated an earlier navigation.
func (t *tab) heldByDialogsLocked() bool {
	return t.loading.dismissed > maxDismissals || (t.loading.dismissed > 0 && t.loading.incoming != nil)
}

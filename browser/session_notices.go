package browser

import (
	"slices"

	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

// maxNotices bounds those that wait for a reply.
const maxNotices = 12

// Notice is something that happened beside what was asked for.
type Notice struct {
	Code NoticeCode `json:"code"`
	Text string     `json:"text"`
}

// NoticeCode is the kind of a notice.
type NoticeCode string

// These are problems, which a caller may allow by their codes. See [action.problem].
const (
	NoticeAlteredValue NoticeCode = "altered_value"
	NoticeInvalidForm  NoticeCode = "invalid_form"
	NoticeHTTPError    NoticeCode = "http_error"
	NoticeFailedWrite  NoticeCode = "failed_write"
)

// These only inform.
const (
	NoticeChallenge        NoticeCode = "challenge"
	NoticeClipboardEmptied NoticeCode = "clipboard_emptied"
	NoticeCopied           NoticeCode = "copied"
	NoticeCrashed          NoticeCode = "crashed"
	NoticeDialogDismissed  NoticeCode = "dialog_dismissed"
	NoticeDialogOpen       NoticeCode = "dialog_open"
	NoticeDownloadFailed   NoticeCode = "download_failed"
	NoticeDownloaded       NoticeCode = "downloaded"
	NoticeFileChooser      NoticeCode = "file_chooser"
	NoticeInterrupted      NoticeCode = "interrupted"
	NoticeLoginAtRisk      NoticeCode = "login_at_risk"
	NoticeLoginExpired     NoticeCode = "login_expired"
	NoticeLoginNeeded      NoticeCode = "login_needed"
	NoticeNeedsReload      NoticeCode = "needs_reload"
	NoticeNothingToPaste   NoticeCode = "nothing_to_paste"
	NoticePartial          NoticeCode = "partial"
	NoticePDF              NoticeCode = "pdf"
	NoticePrinted          NoticeCode = "printed"
	NoticeRequestFailed    NoticeCode = "request_failed"
	NoticeSeveralMatches   NoticeCode = "several_matches"
	NoticeStillDownloading NoticeCode = "still_downloading"
	NoticeStatusReworded   NoticeCode = "status_reworded"
	NoticeStillLoading     NoticeCode = "still_loading"
	NoticeTabClosed        NoticeCode = "tab_closed"
	NoticeTabOpened        NoticeCode = "tab_opened"
	NoticeUncaughtError    NoticeCode = "uncaught_error"
	NoticeValueFormatted   NoticeCode = "value_formatted"
	NoticeValueUsed        NoticeCode = "value_used"
)

// handledByRuns are no news to a script. Its run waits for downloads and lists them, and fails on a dialog that is left open.
var handledByRuns = []NoticeCode{NoticeDialogOpen, NoticeDownloaded, NoticeStillDownloading}

func textsOf(notices []Notice) (texts []string) {
	for _, n := range notices {
		texts = append(texts, n.Text)
	}
	return texts
}

// notify queues a notice for the session's next reply.
func (s *session) notify(code NoticeCode, format string, args ...any) {
	s.update(func() { s.notifyLocked(code, format, args...) })
}

func (s *session) notifyLocked(code NoticeCode, format string, args ...any) {
	if len(s.notices) < maxNotices && (!s.options.scripted || !slices.Contains(handledByRuns, code)) {
		s.notifyUncappedLocked(code, s.sprintf(format, args...))
	}
}

// notifyUncappedLocked queues a notice of a loss, which others must not crowd out. Such texts are few and fixed.
func (s *session) notifyUncappedLocked(code NoticeCode, text string) {
	if notice := (Notice{code, text}); !slices.Contains(s.notices, notice) {
		s.notices = append(s.notices, notice)
	}
}

func (s *session) takeNotices() []Notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	notices := s.notices
	s.notices = nil
	return notices
}

// dropNotices forgets the waiting notices of a kind, which events have overtaken.
func (s *session) dropNotices(code NoticeCode) {
	s.update(func() { s.notices = slices.DeleteFunc(s.notices, func(n Notice) bool { return n.Code == code }) })
}

// Notices takes the texts of those that wait, for a reply that is no action's.
func (h Handle) Notices() []string {
	if s := h.browser.find(h.name); s != nil {
		return textsOf(s.takeNotices())
	}
	return nil
}

var problemCodes = map[NoticeCode]fault.Code{
	NoticeAlteredValue: fault.NoEffect, NoticeInvalidForm: fault.NoEffect, NoticeHTTPError: fault.NavigationFailed, NoticeFailedWrite: fault.NoEffect,
}

// problem reports something that went wrong after an action's input was sent, as an error or else as a notice.
// A model reads notices and a script doesn't, so more of them are errors for a script.
func (a *action) problem(code NoticeCode, format string, args ...any) error {
	text := a.tab.session.sprintf(format, args...)
	switch {
	case slices.Contains(a.call.Allow, string(code)):
	case a.call.Style == replystyle.Quiet:
		return fault.New(problemCodes[code], "%s If that is expected, give the call { allow: ['%s'] }.", text, code)
	case code == NoticeAlteredValue:
		return fault.New(problemCodes[code], "%s", text)
	}
	a.tab.session.notify(code, "%s", text)
	return nil
}

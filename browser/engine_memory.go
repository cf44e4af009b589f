package browser

import (
	"fmt"
	"time"

	"github.com/mafredri/cdp/protocol/systeminfo"

	"spyglass/internal/fault"
)

// killReportWindow is how long after a kill a crash is put down to it. The browser doesn't say which pages a process had.
const killReportWindow = 5 * time.Second

// limitMemory ends each page's process that holds too much. V8's own limit leaves out buffers, the DOM and images.
func (e *engine) limitMemory(processes []systeminfo.ProcessInfo) {
	limit := e.browser.options.MaxPageMemoryMB
	for _, p := range processes {
		if p.Type != "renderer" {
			continue
		}
		if held := e.process.HelperMemory(p.ID) >> 20; held > int64(limit) {
			e.lastMemoryKill.Store(new(time.Now()))
			e.process.KillHelper(p.ID)
			e.browser.warn(fmt.Sprintf("A page's process held %d MB, over SPYGLASS_MAX_PAGE_MEMORY_MB (%d), and was ended", held, limit))
		}
	}
}

// overMemory reports whether a crash that has just happened was limitMemory's doing.
func (e *engine) overMemory() bool {
	killed := e.lastMemoryKill.Load()
	return killed != nil && time.Since(*killed) < killReportWindow
}

// pageCrashedLocked drops the tab, and says why.
func (t *tab) pageCrashedLocked() {
	s := t.session
	why, what := errTabCrashed, "crashed"
	if t.engine.overMemory() {
		what = fmt.Sprintf("held more memory than SPYGLASS_MAX_PAGE_MEMORY_MB (%d)", s.browser.options.MaxPageMemoryMB)
		why = fault.New(fault.BrowserCrashed, "The page %s, and its tab was closed. Navigate to open another.", what)
	}
	s.dropTabLocked(t, why)
	s.notifyLocked(NoticeCrashed, "The page in tab %s %s, and the tab was closed.%s", t.id, what, s.activeTabTextLocked())
	t.closeTarget()
}

// frameCrashedLocked tells of a frame that was ended for its memory.
func (t *tab) frameCrashedLocked() {
	if s := t.session; t.engine.overMemory() {
		s.notifyLocked(NoticeCrashed, "A frame in tab %s held more memory than SPYGLASS_MAX_PAGE_MEMORY_MB (%d), and was stopped.", t.id, s.browser.options.MaxPageMemoryMB)
	}
}

package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/words"
)

// The states of a download.
const (
	downloading = "downloading"
	completed   = "completed"
	failed      = "failed"
	tooLarge    = "too_large"
)

var unsafeInName = regexp.MustCompile(`[^\pL\pN._ ()+,@-]+`)

// Download is a file that a page handed over.
type Download struct {
	Name  string `json:"name" doc:"Untrusted text from the web, made safe for a file's name."`
	Bytes int64  `json:"size"`
	State string `json:"state" enum:"downloading,completed,failed,too_large"`
	Path  string `json:"path,omitempty" doc:"Where it is, once completed."`
}

type download struct {
	Download
	guid  string
	began time.Time
	// allowance is what it counts against, if anything, and charged how many bytes it has taken of that.
	allowance *allowance
	charged   int64
	// saving is set from the browser's last byte on.
	saving bool
	// claimed is set once a call has returned it, or its failure.
	claimed bool
}

// catchDownloads has a context save each download under an id of the browser's making, so that no page picks a path.
func (e *engine) catchDownloads(id cdpbrowser.ContextID) {
	if e.process == nil && id == "" {
		return // Somebody else's downloads go where they always did.
	}
	_ = os.MkdirAll(e.browser.options.Downloads, 0o700) // If this fails, so does each download, and that is reported.
	args := cdpbrowser.NewSetDownloadBehaviorArgs("allowAndName").SetDownloadPath(e.downloadFolder()).SetEventsEnabled(true)
	if id != "" {
		args.SetBrowserContextID(id)
	}
	e.conn.Root.Post("Browser.setDownloadBehavior", args)
}

// downloadBegan offers a download to every session, since the event names only a frame. One that none takes is cancelled.
func (e *engine) downloadBegan(event *cdpbrowser.DownloadWillBeginReply) {
	taken := e.hasWindow // A person's own downloads are left alone.
	e.each(func(s *session) { taken = s.downloadBegan(event) || taken })
	if !taken {
		e.each(func(s *session) { s.update(func() { s.cancelDownloadLocked(event.GUID) }) })
	}
}

func (e *engine) downloadProgressed(event *cdpbrowser.DownloadProgressReply) {
	wanted := e.hasWindow
	e.each(func(s *session) { wanted = s.downloadProgressed(event) || wanted })
	if !wanted && event.State == completed {
		e.removeDownload(event.GUID) // A small one can finish before it is cancelled.
	}
}

// downloadBegan reports whether the download is this session's, and may go on.
func (s *session) downloadBegan(event *cdpbrowser.DownloadWillBeginReply) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.findTabLocked(func(t *tab) bool { return t.hasFrameLocked(event.FrameID) })
	if t == nil {
		return false
	}
	defer s.wakeLocked()
	t.loading.intentUntil = time.Time{}
	t.frameSettledLocked(event.FrameID)
	d := &download{Download: Download{Name: safeName(event.SuggestedFilename), State: downloading}, guid: event.GUID, began: time.Now()}
	// What a person asks for in the browser's own window can't be seen from here.
	if !s.options.persistent || s.unattended() {
		if d.allowance = t.allowanceLocked(); d.allowance.files == 0 {
			s.notifyUncappedLocked(NoticeDownloadFailed, d.allowance.exceeded)
			return false
		}
		d.allowance.files--
	}
	if oldest := slices.IndexFunc(s.downloads, func(d *download) bool { return d.State != downloading }); oldest >= 0 && len(s.downloads) > netlog.RingSize && !s.options.scripted {
		s.downloads = slices.Delete(s.downloads, oldest, oldest+1)
	}
	s.downloads = append(s.downloads, d)
	return true
}

func (t *tab) hasFrameLocked(frame page.FrameID) bool {
	return frame == t.mainFrame() || t.frames[frame]
}

// downloadProgressed reports whether the download is this session's, and was still wanted.
func (s *session) downloadProgressed(event *cdpbrowser.DownloadProgressReply) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.downloads, func(d *download) bool { return d.guid == event.GUID && (d.State == downloading || d.saving) })
	if at < 0 || s.downloads[at].saving || s.engine == nil {
		return at >= 0
	}
	defer s.wakeLocked()
	d, limit := s.downloads[at], s.browser.options.MaxDownloadBytes
	d.Bytes = int64(event.ReceivedBytes)
	switch size := int64(max(event.TotalBytes, event.ReceivedBytes)); {
	case size > limit:
		s.dropDownloadLocked(d)
		s.notifyLocked(NoticeDownloadFailed, "The download %s was dropped: it is over SPYGLASS_MAX_DOWNLOAD_BYTES (%d).", snapshot.Quote(d.Name), limit)
	case !d.charge(size):
		s.dropDownloadLocked(d)
		s.notifyUncappedLocked(NoticeDownloadFailed, d.allowance.exceeded)
	case event.State == "canceled":
		d.State = failed
		d.charge(0)
		s.notifyLocked(NoticeDownloadFailed, "The download %s failed. Try it again.", snapshot.Quote(d.Name))
	case event.State == completed:
		d.saving = true
		// A slow disk must not hold up the reader, which the browser's sessions share.
		go s.saveDownload(d, filepath.Join(s.engine.downloadFolder(), d.guid), d.Name)
	}
	return true
}

// charge makes size the bytes that the download takes of its allowance, and reports whether they fit.
func (d *download) charge(size int64) bool {
	if d.allowance == nil {
		return true
	}
	d.allowance.bytes -= size - d.charged
	d.charged = size
	return d.allowance.bytes >= 0
}

func (s *session) dropDownloadLocked(d *download) {
	d.State = tooLarge
	d.charge(0)
	s.cancelDownloadLocked(d.guid)
	s.engine.removeDownload(d.guid)
}

// cancelDownloadLocked does nothing to a download of another context.
func (s *session) cancelDownloadLocked(guid string) {
	if s.engine == nil || (s.engine.process == nil && s.contextID == "") {
		return
	}
	args := cdpbrowser.NewCancelDownloadArgs(guid)
	if s.contextID != "" {
		args.SetBrowserContextID(s.contextID)
	}
	s.engine.conn.Root.Post("Browser.cancelDownload", args)
}

// removeDownload doesn't wait for the disk. The file is there only if the download had finished.
func (e *engine) removeDownload(guid string) {
	go func() { _ = os.Remove(filepath.Join(e.downloadFolder(), guid)) }()
}

func (s *session) saveDownload(d *download, from, name string) {
	path, err := claimName(s.fileFolder(), name)
	if err == nil {
		err = moveFile(from, path)
	}
	s.update(func() {
		if err != nil {
			d.State = failed
			s.notifyLocked(NoticeDownloadFailed, "The download %s could not be saved: %s.", snapshot.Quote(d.Name), err)
			return
		}
		d.Name, d.Path, d.State = filepath.Base(path), path, completed
		s.notifyLocked(NoticeDownloaded, "Downloaded %s, %s, to %s", snapshot.Quote(d.Name), words.Count(int(d.Bytes), "byte"), d.Path)
	})
}

// claimName makes an empty file of the wanted name, or of the first numbered one that is free.
func claimName(folder, wanted string) (path string, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	extension := filepath.Ext(wanted)
	for n, name := 2, wanted; ; n++ {
		path = filepath.Join(folder, name)
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			name = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(wanted, extension), n, extension)
			continue
		}
		if err == nil {
			err = claim.Close()
		}
		return path, err
	}
}

func safeName(suggested string) string {
	const maxName = 60 // In characters of up to four bytes each.
	runes := []rune(unsafeInName.ReplaceAllString(suggested, "_"))
	name := strings.Trim(string(runes[max(0, len(runes)-maxName):]), "._ ")
	if !filepath.IsLocal(name) {
		return "download"
	}
	return name
}

// Downloads lists the session's downloads, oldest first.
func (h Handle) Downloads() []Download {
	list := []Download{}
	h.observe(func(s *session) {
		for _, d := range s.downloads {
			list = append(list, d.Download)
		}
	})
	return list
}

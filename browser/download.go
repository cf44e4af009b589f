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

// downloadBegan and downloadProgressed get every session's events, since those name only a frame.
func (s *session) downloadBegan(event *cdpbrowser.DownloadWillBeginReply) {
	s.update(func() {
		t := s.tabWhere(func(t *tab) bool { return t.hasFrame(event.FrameID) })
		if t == nil {
			return
		}
		t.loading.intentUntil = time.Time{}
		t.frameSettled(event.FrameID)
		d := &download{Download: Download{Name: safeName(event.SuggestedFilename), State: downloading}, guid: event.GUID, began: time.Now()}
		s.downloads = append(s.downloads[max(0, len(s.downloads)-ringSize):], d)
	})
}

func (t *tab) hasFrame(frame page.FrameID) bool { return frame == t.mainFrame() || t.frames[frame] }

func (s *session) downloadProgressed(event *cdpbrowser.DownloadProgressReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.downloads, func(d *download) bool { return d.guid == event.GUID && d.State == downloading })
	if at < 0 || s.engine == nil {
		return
	}
	defer s.wake()
	d, options := s.downloads[at], s.browser.options
	d.Bytes = int64(event.ReceivedBytes)
	switch {
	case int64(max(event.TotalBytes, event.ReceivedBytes)) > options.MaxDownloadBytes:
		d.State = tooLarge
		s.cancelDownload(d)
		s.notice("The download %s was dropped: it is over SPYGLASS_MAX_DOWNLOAD_BYTES (%d).", snapshot.Quote(d.Name), options.MaxDownloadBytes)
	case event.State == "canceled":
		d.State = failed
		s.notice("The download %s failed. Try it again.", snapshot.Quote(d.Name))
	case event.State == completed:
		if err := d.keep(s.engine.downloadFolder(), options.Downloads); err != nil {
			d.State = failed
			s.notice("The download %s could not be saved: %s.", snapshot.Quote(d.Name), err)
			return
		}
		s.notice("Downloaded %s, %s, to %s", snapshot.Quote(d.Name), words.Count(int(d.Bytes), "byte"), d.Path)
	}
}

func (s *session) cancelDownload(d *download) {
	args := cdpbrowser.NewCancelDownloadArgs(d.guid)
	if s.contextID != "" {
		args.SetBrowserContextID(s.contextID)
	}
	s.engine.conn.Root.Post("Browser.cancelDownload", args)
	_ = os.Remove(filepath.Join(s.engine.downloadFolder(), d.guid)) // It is there only if it had finished already.
}

// keep gives a finished download its name, or the first numbered one that is free.
func (d *download) keep(from, folder string) error {
	extension := filepath.Ext(d.Name)
	for n, name := 2, d.Name; ; n++ {
		path := filepath.Join(folder, name)
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			name = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(d.Name, extension), n, extension)
			continue
		}
		if err == nil {
			err = errors.Join(claim.Close(), moveFile(filepath.Join(from, d.guid), path))
		}
		if err == nil {
			d.Name, d.Path, d.State = name, path, completed
		}
		return err
	}
}

func safeName(suggested string) string {
	const longestName = 60 // In characters of up to four bytes each.
	runes := []rune(unsafeInName.ReplaceAllString(suggested, "_"))
	name := strings.Trim(string(runes[max(0, len(runes)-longestName):]), "._ ")
	if !filepath.IsLocal(name) {
		return "download"
	}
	return name
}

// Downloads lists the session's downloads, oldest first.
func (h Session) Downloads() []Download {
	list := []Download{}
	h.observe(func(s *session) {
		for _, d := range s.downloads {
			list = append(list, d.Download)
		}
	})
	return list
}

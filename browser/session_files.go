package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
)

// fileFolder is where the session's downloads are kept. A script's run has its own, so that each file keeps its name.
func (s *session) fileFolder() string {
	if s.options.scripted {
		return filepath.Join(s.browser.options.Downloads, s.name)
	}
	return s.browser.options.Downloads
}

// AwaitDownload clicks an element, and waits until the download that this starts has finished.
// Without a target, it waits for the oldest download that no earlier call has returned.
func (h Handle) AwaitDownload(ctx context.Context, target Target) (file Download, outcome Outcome, err error) {
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		var since time.Time
		if target.isSet() {
			since = time.Now()
			outcome, err = h.Click(ctx, Click{Place: Place{Target: target}})
		} else {
			outcome, err = h.Wait(ctx, 0)
		}
		if err != nil {
			return err
		}
		// What happened meanwhile goes with the reply, or explains the error.
		s.update(func() { s.notices = append(outcome.Step.Notices, s.notices...) })
		timeout := h.timeout(h.browser.options.NavigationTimeout)
		d, err := s.claimDownload(ctx, since, timeout)
		if err == nil {
			file, err = s.finishDownload(ctx, d, timeout)
		}
		if err == nil {
			s.dropNotices(NoticeStillDownloading)
			s.addSessionState(&outcome)
		}
		return err
	})
	return file, outcome, err
}

// claimDownload waits for a download that began after a moment, and that no caller has had.
func (s *session) claimDownload(ctx context.Context, since time.Time, timeout time.Duration) (d *download, err error) {
	var dialog error
	_, err = s.until(ctx, timeout, func() bool {
		if at := slices.IndexFunc(s.downloads, func(d *download) bool { return !d.claimed && !d.began.Before(since) }); at >= 0 {
			d = s.downloads[at]
			d.claimed = true
		}
		dialog = s.dialogErrorLocked()
		return d != nil || dialog != nil
	})
	switch {
	case err != nil || d != nil:
		return d, err
	case dialog != nil:
		s.dropNotices(NoticeDialogOpen)
		return nil, fault.New(fault.DialogOpen, "No download has started. %w Then wait for the download, with no selector.", dialog)
	}
	return nil, fault.New(fault.NoEffect, "No download started within %s. Check that this step gives a file, or raise timeout_ms.", timeout)
}

// finishDownload waits for as long as bytes keep coming.
func (s *session) finishDownload(ctx context.Context, d *download, timeout time.Duration) (Download, error) {
	for {
		now := locked(s, func() Download { return d.Download })
		switch now.State {
		case completed:
			return now, nil
		case tooLarge:
			return now, fault.New(fault.TooLarge, "The download %s is too large to keep. Raise SPYGLASS_MAX_DOWNLOAD_BYTES.", snapshot.Quote(now.Name))
		case failed:
			return now, fault.New(fault.FetchFailed, "The download %s failed before it was complete. Try it again.", snapshot.Quote(now.Name))
		}
		moved, err := s.until(ctx, timeout, func() bool { return d.Download != now })
		if err != nil {
			return now, err
		}
		if !moved {
			return now, fault.New(fault.Timeout, "The download %s stopped at %d bytes, and no more came for %s. Try it again.", snapshot.Quote(now.Name), now.Bytes, timeout)
		}
	}
}

// AwaitDownloads waits, for the call's timeout in all, until the session's downloads have finished. It returns its files,
// and why each download that no call has waited for is missing from them.
func (h Handle) AwaitDownloads(ctx context.Context) (files []Download, unfinished []string) {
	s := h.browser.find(h.name)
	if s == nil {
		return h.earlierFiles(nil), nil
	}
	stall := h.browser.options.NavigationTimeout
	ctx, cancel := context.WithTimeout(ctx, h.timeout(stall))
	defer cancel()
	for _, d := range locked(s, func() []*download { return slices.Clone(s.downloads) }) {
		if locked(s, func() bool { return d.claimed && d.State != completed }) {
			continue
		}
		switch file, err := s.finishDownload(ctx, d, stall); {
		case err == nil:
			files = append(files, file)
		case errors.Is(err, ctx.Err()):
			unfinished = append(unfinished, fmt.Sprintf("The download %s had %d bytes when the time was up.", snapshot.Quote(file.Name), file.Bytes))
		default:
			unfinished = append(unfinished, err.Error())
		}
	}
	return append(h.earlierFiles(files), files...), unfinished
}

// earlierFiles are those that a script made before it closed its session, and with it the record of them.
func (h Handle) earlierFiles(recorded []Download) (files []Download) {
	if h.call.Style != replystyle.Quiet {
		return nil
	}
	known := map[string]bool{}
	for _, file := range recorded {
		known[file.Name] = true
	}
	folder := filepath.Join(h.browser.options.Downloads, h.name)
	entries, _ := os.ReadDir(folder) // A run that made no file has no folder.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !known[entry.Name()] {
			files = append(files, Download{Name: entry.Name(), Bytes: info.Size(), State: completed, Path: filepath.Join(folder, entry.Name())})
		}
	}
	return files
}

// SavePDF keeps the page as a PDF beside the session's downloads.
func (h Handle) SavePDF(ctx context.Context, name, paper string, landscape bool) (Download, error) {
	return h.save(ctx, name, ".pdf", func(ctx context.Context) ([]byte, error) {
		data, _, err := h.printPage(ctx, paper, landscape)
		return data, err
	})
}

// SaveScreenshot keeps a picture beside the session's downloads.
func (h Handle) SaveScreenshot(ctx context.Context, name string, shot Shot) (Download, error) {
	extension := strings.ToLower(filepath.Ext(name))
	if named := map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}[extension]; named != "" && (shot.Format == "" || shot.Format == named) {
		shot.Format = named
	} else if shot.Format == "jpeg" {
		extension = ".jpg"
	} else {
		shot.Format, extension = "png", ".png"
	}
	return h.save(ctx, name, extension, func(ctx context.Context) ([]byte, error) {
		picture, err := h.Screenshot(ctx, shot)
		if s := h.browser.find(h.name); s != nil && picture.Cut {
			s.notify(NoticePartial, "The page is too large for one picture, so this is its start.")
		} else if s != nil && picture.Loading {
			s.notify(NoticeStillLoading, "Some of the page was still loading, and may be missing from the picture.")
		}
		return picture.Data, err
	})
}

// save never replaces a file: a name that is taken gets a number.
func (h Handle) save(ctx context.Context, name, extension string, render func(context.Context) ([]byte, error)) (file Download, err error) {
	if strings.ContainsAny(name, `/\`) {
		return file, fault.New(fault.InvalidArgument, "%.80q is a path. Give only a file's name, such as page%s. The reply says where it is.", name, extension)
	}
	if name == "" {
		name = "page"
	}
	if !strings.EqualFold(filepath.Ext(name), extension) {
		name += extension
	}
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		data, err := render(ctx)
		if err == nil {
			file, err = t.session.keepFile(safeName(name), data)
		}
		return err
	})
	return file, err
}

func (s *session) keepFile(name string, data []byte) (Download, error) {
	size, limit := int64(len(data)), askedSizeFactor*s.browser.options.MaxDownloadBytes
	if locked(s, func() int64 { s.savedBytes += size; return s.savedBytes }) > limit {
		return Download{}, fault.New(fault.TooLarge, "Nothing was saved: a session's PDFs and pictures may have %d bytes in all. Save fewer, or raise SPYGLASS_MAX_DOWNLOAD_BYTES.", limit)
	}
	path, err := claimName(s.fileFolder(), name)
	if err == nil {
		if err = os.WriteFile(path, data, 0o600); err != nil {
			_ = os.Remove(path)
		}
	}
	if err != nil {
		return Download{}, fault.New(fault.Unavailable, "The file could not be saved: %w. Make room in the data folder.", err)
	}
	file := Download{Name: filepath.Base(path), Bytes: size, State: completed, Path: path}
	s.update(func() { s.downloads = append(s.downloads, &download{Download: file, claimed: true}) })
	return file, nil
}

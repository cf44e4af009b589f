package browser

import (
	"context"
	"time"

	"github.com/mafredri/cdp/protocol/storage"

	"spyglass/browser/devtools"
)

const (
	flushMethod = "Storage.clearDataForOrigin"
	// flushOrigin can have no cookies: the name is reserved, and never resolves.
	flushOrigin = "https://spyglass.invalid"
	// flushTimeout bounds how long a frozen browser can delay its session's close.
	flushTimeout = 4 * time.Second
)

// keepsCookies reports whether the session's cookies go to a profile of ours.
func (s *session) keepsCookies() bool {
	return s.options.persistent && s.browser.options.ConnectURL == ""
}

// flushCookies has the profile's cookies written now. Left alone, Chromium writes them every 30 s, and drops the rest at a SIGTERM.
// No command asks for a write, but each deletion ends in one, even a deletion of nothing. Only a tab takes the command; without one it returns nil.
func (s *session) flushCookies() *devtools.Pending {
	t := locked(s, func() *tab { return s.findTabLocked(func(*tab) bool { return s.keepsCookies() }) })
	if t == nil {
		return nil
	}
	return t.cdp.Post(flushMethod, storage.NewClearDataForOriginArgs(flushOrigin, "cookies"))
}

// awaitFlush waits until the cookies are on disk.
func (s *session) awaitFlush(ctx context.Context) {
	if flush := s.flushCookies(); flush != nil {
		ctx, cancel := context.WithTimeout(ctx, settleTimeout)
		defer cancel()
		_ = flush.Wait(ctx, nil) // The operation has succeeded all the same, and the probe tries again.
	}
}

// savingLogins runs an operation, and then waits until its cookies are on disk. One that made no request doesn't wait for the disk.
func (s *session) savingLogins(ctx context.Context, run func() error) error {
	if login := s.login(); login != nil {
		return s.watchingLogin(ctx, login, run)
	}
	if !s.keepsCookies() {
		return run()
	}
	running := func() *engine { return s.engine }
	if e := locked(s, running); e != nil {
		s.warnOfFullDisk(e)
	}
	requests := func() int { return s.requests.Total }
	before := locked(s, requests)
	err := run()
	if locked(s, requests) != before {
		s.awaitFlush(ctx)
	}
	if e := locked(s, running); e != nil && (e.checkDisk() || e.diskWasFull.Load()) {
		s.reserveCookies(ctx, e)
	}
	return err
}

// saveCookies is awaitFlush for cookies that a caller has set, perhaps before any tab is open.
func (s *session) saveCookies(ctx context.Context) error {
	if s.keepsCookies() && locked(s, func() bool { return len(s.tabs) == 0 }) {
		return s.withHiddenTab(ctx, func(ctx context.Context, _ *tab) error {
			s.awaitFlush(ctx)
			return nil
		})
	}
	s.awaitFlush(ctx)
	return nil
}

// flushLocalStorage closes the profile's tabs, and waits until their local storage is on disk. A browser that exits ends its
// storage process without waiting for it. That process writes a site's items when its last page goes, and a deletion queues behind the write.
func (e *engine) flushLocalStorage(tabs []*tab) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	e.keepWindow()
	closeTabs(ctx, tabs)
	select {
	case placeholder := <-e.placeholderTab:
		_ = placeholder.Post(flushMethod, storage.NewClearDataForOriginArgs(flushOrigin, "local_storage")).Wait(ctx, nil) // The browser stops either way.
	case <-e.conn.Done():
	case <-ctx.Done():
	}
}

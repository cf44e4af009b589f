package browser

import (
	"context"
	"encoding/json"
)

// minFreeBytes leaves room for the journals of the profile's databases.
const minFreeBytes = 4 << 20

// checkDisk reports whether the profile's disk is full. After one failed write Chromium writes
// no cookie until it restarts, and says nothing, so from then on they go to the profile's reserve.
func (e *engine) checkDisk() bool {
	free, err := e.process.FreeSpace()
	full := err == nil && free < minFreeBytes
	if full && !e.diskWasFull.Swap(true) {
		e.browser.warn("The disk that holds the browser's profile is full, so what sites store may be lost")
	}
	return full
}

// warnOfFullDisk has the next reply say so, while the profile's disk is full.
func (s *session) warnOfFullDisk(e *engine) {
	if e.checkDisk() {
		s.update(func() {
			s.notifyUncappedLocked(NoticeLoginAtRisk, "The disk that holds the browser's profile is full. Cookies are kept in a reserve, but a login in local storage may be lost. Free some space.")
		})
	}
}

// reserveCookies copies the cookies to the reserve.
func (s *session) reserveCookies(ctx context.Context, e *engine) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	var cookies json.RawMessage
	if e.conn.Root.Post("Storage.getCookies", nil).Wait(ctx, &cookies) != nil {
		return // The next operation tries again.
	}
	if e.process.WriteReserve(cookies) != nil {
		s.update(func() {
			s.notifyUncappedLocked(NoticeLoginAtRisk, "Cookies can't be saved, so a new login is lost when the browser stops. Free some space on the profile's disk, and reload the page.")
		})
	}
}

// restoreCookies gives a new browser the cookies that the last one couldn't write.
func (s *session) restoreCookies(ctx context.Context, e *engine) {
	s.warnOfFullDisk(e)
	cookies := json.RawMessage(e.process.ReadReserve())
	if len(cookies) == 0 {
		return
	}
	// Left half done by a caller that hangs up, this would bring old cookies back at the next start.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	err := e.conn.Root.Post("Storage.setCookies", cookies).Wait(ctx, nil)
	if err == nil {
		err = s.saveCookies(ctx)
	}
	if err != nil {
		s.browser.warn("Restoring the cookies of a time when the disk was full: " + err.Error())
	}
	if !e.diskWasFull.Load() && !e.dead() && s.ctx.Err() == nil {
		_ = e.process.WriteReserve(nil) // It needs no room.
	}
}

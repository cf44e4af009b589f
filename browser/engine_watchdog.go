package browser

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/mafredri/cdp/protocol/systeminfo"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const (
	probeMethod   = "SystemInfo.getProcessInfo"
	probeInterval = time.Second
	// Silence is counted in ticks, so that the time for which this process was itself suspended doesn't count.
	unhealthyTicks = 5
	frozenTicks    = 20
)

// Health returns an error while a browser has stopped answering.
func (b *Browser) Health() error {
	if b.unresponsive.Load() > 0 {
		return fault.New(fault.Unavailable, "The browser has stopped answering. It is replaced after %s of that; try again then.", frozenTicks*probeInterval)
	}
	return nil
}

// probe keeps a sound browser talking, and does what is due at intervals, until the connection ends.
func (e *engine) probe(ctx context.Context) {
	for e.tick() {
		var reply systeminfo.GetProcessInfoReply
		if e.conn.Root.Post(probeMethod, nil).Wait(ctx, &reply) == nil && e.process != nil {
			e.limitMemory(reply.ProcessInfo)
			e.each(func(s *session) {
				if s.flushCookies() != nil {
					e.checkDisk()
				}
			})
		}
	}
}

// watch ends a browser that has gone silent. It sends nothing itself, since writing to a frozen browser can block.
func (e *engine) watch() {
	var received uint64
	for e.tick() {
		if now := e.conn.Received(); now != received {
			received = now
		} else if e.staysSilent(received) {
			e.browser.warn(fmt.Sprintf("The browser has not answered for %s, and is given up", frozenTicks*probeInterval))
			if e.process != nil {
				e.process.Kill()
			}
			e.stop()
		}
	}
}

func (e *engine) staysSilent(received uint64) bool {
	silentFor := func(ticks int) bool {
		for range ticks {
			if !e.tick() || e.conn.Received() != received {
				return false
			}
		}
		return true
	}
	if !silentFor(unhealthyTicks - 1) {
		return false
	}
	e.browser.unresponsive.Add(1)
	defer e.browser.unresponsive.Add(-1)
	return silentFor(frozenTicks - unhealthyTicks)
}

// tick waits for an interval, and reports whether the connection is still open.
func (e *engine) tick() bool {
	select {
	case <-time.After(probeInterval):
		return true
	case <-e.conn.Done():
		return false
	}
}

func (b *Browser) warn(message string) {
	b.options.Stream.Publish(activity.Event{Level: slog.LevelWarn, Component: activity.Browser, Message: message})
}

package browser

import (
	"context"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/internal/activity"
)

const (
	frameQuality = 75
	maxFrame     = 1920
	// frameGap holds a viewer to 25 frames a second.
	frameGap       = 40 * time.Millisecond
	lastFramesKept = 16
)

// LiveFrame is a picture of a session's active tab. The zero one says that there is none.
type LiveFrame struct {
	JPEG []byte `json:"jpeg,omitempty"`
	// Width and Height are the page's, in CSS pixels. The picture may be smaller.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Ended is set on the last frame of a tab that is gone.
	Ended bool `json:"ended,omitempty"`
}

// screencast is a tab's frames, which are captured only while it has viewers. The session's lock guards it.
type screencast struct {
	viewers []viewer
	latest  LiveFrame
}

// viewer holds the newest frame that its reader has yet to take.
type viewer chan LiveFrame

type lastFrame struct {
	session string
	frame   LiveFrame
}

// Watch shows the session's active tab, whichever that is, until ctx ends. It opens
// no session and keeps none alive. A slow reader misses frames, but never the latest.
func (h Handle) Watch(ctx context.Context) <-chan LiveFrame {
	newest, paced := make(viewer, 1), make(chan LiveFrame)
	go h.follow(ctx, newest)
	go func() {
		for ctx.Err() == nil {
			select {
			case frame := <-newest:
				select {
				case paced <- frame:
					time.Sleep(frameGap)
				case <-ctx.Done():
				}
			case <-ctx.Done():
			}
		}
	}()
	return paced
}

func (h Handle) follow(ctx context.Context, v viewer) {
	opened, stop := h.browser.options.Stream.Subscribe(1, func(event activity.Event) bool {
		return event.Kind == activity.TabOpened && event.Session == h.name
	})
	defer stop()
	for ctx.Err() == nil {
		if t := h.activeTab(); t != nil {
			t.cast(ctx, v)
			continue
		}
		v.offer(h.browser.lastFrameOf(h.name))
		select {
		case <-opened:
		case <-ctx.Done():
		}
	}
}

func (h Handle) activeTab() (t *tab) {
	h.observe(func(s *session) { t = s.active })
	return t
}

// cast sends the tab's frames to a viewer for as long as it is the active one.
func (t *tab) cast(ctx context.Context, v viewer) {
	s, cast := t.session, &t.screencast
	s.update(func() {
		if cast.viewers = append(cast.viewers, v); len(cast.viewers) == 1 {
			t.cdp.Post("Page.startScreencast", page.NewStartScreencastArgs().
				SetFormat("jpeg").SetQuality(frameQuality).SetMaxWidth(maxFrame).SetMaxHeight(maxFrame))
		} else if cast.latest.JPEG != nil {
			v.offer(cast.latest)
		}
	})
	_, _ = s.until(ctx, 24*time.Hour, func() bool { return s.active != t }) // However it ends, the viewer leaves.

	var last LiveFrame
	s.update(func() {
		last = cast.latest
		if cast.viewers = slices.DeleteFunc(cast.viewers, func(other viewer) bool { return other == v }); len(cast.viewers) > 0 {
			return
		}
		if t.ctx.Err() == nil {
			cast.latest = LiveFrame{}
			t.cdp.Post("Page.stopScreencast", nil)
		}
	})
	if t.ctx.Err() != nil && last.JPEG != nil {
		s.browser.keepLastFrame(s.name, last)
	}
}

func (t *tab) frameCapturedLocked(event *page.ScreencastFrameReply) {
	// The browser drops frames while it waits for this, and the last one might be among them.
	t.cdp.Post("Page.screencastFrameAck", page.NewScreencastFrameAckArgs(event.SessionID))
	cast := &t.screencast
	for _, v := range cast.viewers {
		cast.latest = LiveFrame{JPEG: event.Data, Width: event.Metadata.DeviceWidth, Height: event.Metadata.DeviceHeight}
		v.offer(cast.latest)
	}
}

// offer replaces the frame that waits. A viewer has one sender at a time, so it never blocks.
func (v viewer) offer(frame LiveFrame) {
	select {
	case <-v:
	default:
	}
	v <- frame
}

func (b *Browser) keepLastFrame(session string, frame LiveFrame) {
	frame.Ended = true
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastFrames = slices.DeleteFunc(b.lastFrames, func(kept lastFrame) bool { return kept.session == session })
	b.lastFrames = append(b.lastFrames[max(0, len(b.lastFrames)+1-lastFramesKept):], lastFrame{session, frame})
}

// LastFrames names the sessions whose last frame is kept.
func (b *Browser) LastFrames() (sessions []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, kept := range b.lastFrames {
		sessions = append(sessions, kept.session)
	}
	return sessions
}

func (b *Browser) lastFrameOf(session string) LiveFrame {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.IndexFunc(b.lastFrames, func(kept lastFrame) bool { return kept.session == session }); at >= 0 {
		return b.lastFrames[at].frame
	}
	return LiveFrame{}
}

// causedByWatching reports whether a protocol message is only the dashboard's doing, which would drown the log that it shows.
func causedByWatching(method string) bool {
	return method == "Page.screencastFrame" || method == "Page.screencastFrameAck" || method == "Target.getTargets"
}

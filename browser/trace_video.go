package browser

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/video"
)

// videoFrameGap holds a video to ten frames a second.
const videoFrameGap = 100 * time.Millisecond

// filming records the session's active tab, whichever that is. Only in a screenshot can a secret be drawn as dots, so near one it takes those.
type filming struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu    sync.Mutex
	film  *video.Film
	ended time.Time
	// failure is why frames were dropped, and hasStills is set once there has been a still in place of them.
	failure   error
	hasStills bool
}

func startFilming(ctx context.Context, h Handle, s *session, film *video.Film) *filming {
	ctx, cancel := context.WithCancel(ctx)
	f := &filming{cancel: cancel, done: make(chan struct{}), film: film}
	frames := h.Watch(ctx)
	go func() {
		defer close(f.done)
		for ctx.Err() == nil {
			select {
			case frame := <-frames:
				if frame.JPEG != nil && !frame.Ended && !locked(s, func() bool { return s.person.inControl || s.metSecretSite }) {
					f.add(frame.JPEG, false)
					_ = pause(ctx, videoFrameGap) // The loop sees a cancellation.
				}
			case <-ctx.Done():
			}
		}
	}()
	return f
}

func (f *filming) add(picture []byte, isStill bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended.IsZero() && f.failure == nil {
		f.failure, f.hasStills = f.film.Add(picture), f.hasStills || isStill
	}
}

// filmOutcome adds the page after an action to a video that can't follow it live. always has it do so for any video, which may be behind.
func (s *session) filmOutcome(ctx context.Context, always bool) {
	var f *filming
	var t *tab
	var hidden bool
	s.mu.Lock()
	if s.trace != nil && !s.person.inControl {
		f, t, hidden = s.trace.video, s.active, s.metSecretSite
	}
	s.mu.Unlock()
	if f == nil || t == nil || !hidden && !always {
		return
	}
	picture, err := readTab(ctx, t, func(ctx context.Context, t *tab) ([]byte, error) {
		return t.takePicture(ctx, page.NewCaptureScreenshotArgs().SetFormat("jpeg").SetQuality(frameQuality))
	})
	if err == nil {
		f.add(picture, hidden)
	}
}

func (f *filming) stop() {
	f.cancel()
	<-f.done
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = time.Now()
}

func (f *filming) finish(ctx context.Context, _ *session) (file []byte, gap string, err error) {
	defer f.film.Discard()
	switch {
	case errors.Is(f.failure, video.ErrFull):
		gap = "The video reached its limit of frames, and lacks its end. Trace less at a time."
	case f.failure != nil:
		gap = "The video lacks its end: " + f.failure.Error() + "."
	case f.hasStills:
		gap = "From the first site that has a secret, the video has one picture for each action, with secrets drawn as dots."
	}
	file, err = f.film.Encode(ctx, f.ended)
	return file, gap, err
}

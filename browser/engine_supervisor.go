package browser

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"spyglass/browser/chromium"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const (
	// The browser of a server that was killed holds the profile while it writes it.
	profileRetries    = 10
	profileRetryPause = 300 * time.Millisecond
)

// supervisor keeps one engine running while sessions use it, and starts another after a crash.
type supervisor struct {
	browser *Browser
	launch  chromium.Options
	// linger is how long an unused engine waits for the next session.
	linger time.Duration

	mu     sync.Mutex
	engine *engine
	users  int
	idle   *time.Timer
}

// acquire returns the running engine. Each success is paired with a release.
func (v *supervisor) acquire(ctx context.Context) (*engine, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.engine != nil && v.engine.dead() {
		v.engine.stop()
		v.engine = nil
		v.browser.options.Stream.Publish(activity.Event{
			Level: slog.LevelWarn, Component: activity.Browser, Kind: activity.BrowserRestarted, Message: "The browser stopped, and is being restarted",
		})
	}
	if v.engine == nil {
		e, err := v.start(ctx)
		if err != nil {
			return nil, err
		}
		v.engine = e
	}
	if v.idle != nil {
		v.idle.Stop()
	}
	v.users++
	return v.engine, nil
}

func (v *supervisor) start(ctx context.Context) (*engine, error) {
	if v.browser.options.ConnectURL != "" {
		return connectEngine(ctx, v.browser)
	}
	for retries := profileRetries; ; retries-- {
		e, err := launchEngine(ctx, v.browser, v.launch)
		if retries == 0 || fault.CodeOf(err) != fault.ProfileInUse {
			return e, err
		}
		if err := pause(ctx, profileRetryPause); err != nil {
			return nil, err
		}
	}
}

func (v *supervisor) release() {
	v.mu.Lock()
	v.users--
	if v.users == 0 && v.linger > 0 {
		v.idle = time.AfterFunc(v.linger, v.stopIfUnused)
	}
	v.mu.Unlock()
	if v.linger == 0 {
		v.stopIfUnused()
	}
}

func (v *supervisor) stopIfUnused() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.users > 0 || v.engine == nil {
		return
	}
	crashed := v.engine.dead()
	v.engine.stop()
	if !crashed { // A crashed one stays, so that the next start counts as a restart.
		v.engine = nil
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
